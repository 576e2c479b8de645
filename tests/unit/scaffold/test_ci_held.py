"""Builds that are split among jobs, reached indirectly, or held only in part."""

import pytest

from envgen.diagnosis import System
from envgen.scaffold import with_ci_entries

BUILD = "cmake -B build && cmake --build build"
CUDA = "nvidia/cuda:11.8.0-devel-ubuntu22.04"


def options(found):
    return [entry.get("project", {}).get("options", []) for entry in found]


def draft_in(checkout):
    return (checkout / "envgen.yaml").read_text()


def test_a_job_that_only_configures_has_no_entry(entries):
    assert entries("cmake -B b -DA=1 > log; grep found log") == []


def test_a_program_that_is_not_followed_may_compile_what_was_configured(entries, checkout):
    assert options(entries("cmake -B b -DA=1; python3 ci/go.py")) == [["-DA=1"]]
    assert "only seen to configure" in draft_in(checkout)


def test_a_job_compiles_what_the_job_that_it_needs_configures(entries, checkout):
    pipeline = """
        prepare: {image: "ubuntu:22.04", script: CXX=g++-12 cmake -B b -DA=1}
        compile: {needs: [{job: prepare}], script: cmake --build b}
        prepare-docs: {script: cmake -B b -DB=1}
        docs: {dependencies: [prepare-docs], script: cmake --build b --target docs}
    """
    found = entries(files={".gitlab-ci.yml": pipeline})
    assert [(each["name"], each["project"]) for each in found] == [
        ("compile-gcc12", {"options": ["-DA=1"]})
    ]
    assert "have no entry" not in draft_in(checkout)


@pytest.mark.parametrize(
    "script",
    [
        "if [ -x /opt/cmake ]; then C=/opt/cmake; else C=$(command -v cmake); fi; $C -DA=1 .; make",
        "$(find_it) -S . -B b -DA=1; $(find_it) --build b",
        "$FROM_THE_IMAGE -B b -DA=1; $FROM_THE_IMAGE --build b",
        'c="cmake -B b -DA=1"; if probe; then c="time $c"; fi; eval "$c"; make -C b',
        "echo -B b -DA=1 | xargs cmake; make -C b",
        "echo 1 | xargs -I % cmake -B b -DA=%; make -C b",
        "uv tool run --with ninja cmake -B b -DA=1; make -C b",
        "ssh builder 'cmake -B b -DA=1; make -C b'",
        "cd $RUNNER_WORKSPACE/widget; sh ci/go.sh",
        "sh widget/ci/go.sh",
        "docker run -v $PWD:/home/me/src debian:12 sh -c 'sh $HOME/src/ci/go.sh'",
    ],
)
def test_a_command_that_is_reached_indirectly(entries, script):
    assert options(entries(script, files={"ci/go.sh": "cmake -B b -DA=1; make -C b"})) == [
        ["-DA=1"]
    ]


def test_an_unknown_program_with_the_options_of_cmake_or_pip(entries):
    given = ["-DCMAKE_BUILD_TYPE=Debug", "-DA=1"]
    assert options(entries(f"site-builder {' '.join(given)}")) == [given]
    found = entries("$(find_it) install . -Ca=1", system="python")
    assert options(found) == [["--config-settings=a=1"]]


@pytest.mark.parametrize("loop", ["while [ $# -gt 0 ]", 'for each in "$@"'])
def test_a_computed_argument_hides_no_other(entries, checkout, loop):
    script = f"""
        {loop}; do
          case ${{each-$1}} in
            --fast) type=Release ;;
            --debug) type=Debug ;;
            *=*) more="$more -D${{each-$1}}" ;;
          esac
          shift
        done
        cmake -B b -DCMAKE_BUILD_TYPE=$type $more && make -C b
    """
    found = entries("sh go.sh --debug $(more) N=$(nproc) A=1", files={"go.sh": script})
    assert options(found) == [["-DCMAKE_BUILD_TYPE=Debug", "-DA=1"]]
    assert "words that it computes" in draft_in(checkout)


@pytest.mark.parametrize("copy", ["cp -R lib /tmp/s", "rsync -a --exclude x lib/ /tmp/s"])
def test_a_staged_copy(entries, copy):
    (entry,) = entries(f"{copy}; cmake -S /tmp/s -DA=1; make", files={"lib/CMakeLists.txt": ""})
    assert (entry["project"]["directory"], *options([entry])) == ("lib", ["-DA=1"])


def test_a_package_that_is_put_together_around_the_native_build(entries):
    script = "cp -R py stage; cp CMakeLists.txt stage; pip wheel ./stage -Ccmake.define.A=1"
    (entry,) = entries(script, files={"py/pyproject.toml": ""})
    assert entry["project"] == {"options": ["-DA=1"]}


def test_wheels_from_the_source_distribution(entries):
    assert entries("cibuildwheel --only cp312-manylinux_x86_64 *.tar.gz", system="python")


@pytest.mark.parametrize(
    "given",
    ["-DBUILD_METAL=OFF", "'-DBUILD_METAL=OFF '", "-DSKIP_BACKEND=hip", "-DHIP=0 -DARCH=gfx90a"],
)
def test_a_switch_that_is_off_refuses_no_job(entries, given):
    assert entries(f"cmake {given} .; make")


def test_a_vendors_image_with_gcc(entries):
    assert entries(BUILD, container="rocm/dev:6", env={"CXX": "g++-12"})


def test_a_rejected_version_falls_back(entries, checkout):
    (entry,) = entries("CXX=g++-14 cmake -DUSE_CUDA=1 .; make", container=CUDA)
    assert (entry["compiler"], entry["cuda"]) == ("gcc-11", "11.8")
    assert "it lacks gcc-14, since" in draft_in(checkout)


def test_a_cross_build_moves_to_a_base_with_the_drafts_libraries(entries):
    draft = "version: 1\nmatrix:\n  googletest: any\n"
    (entry,) = entries(BUILD, env={"CXX": "s390x-linux-gnu-g++-12"}, draft=draft)
    assert (entry["compiler"], entry["target"]) == ("gcc-12", "s390x")


def test_a_ctest_script_with_a_cache_text_and_macros_for_a_python_draft(entries):
    script = """
        set(initial [=[
        A:BOOL=ON
        SITE:STRING=here
        ]=])
        foreach(name B C)
          string(APPEND initial "${name}=1\\n")
        endforeach()
        macro(write text)
          file(WRITE b/CMakeCache.txt "${text}")
        endmacro()
        if(stage STREQUAL configure)
          write("${initial}")
          ctest_configure()
        endif()
    """
    runs = "for s in update configure test; do $(command -v ctest) -S a.cmake -Dstage=$s; done"
    (entry,) = entries(runs, files={"a.cmake": script, "CMakeLists.txt": ""}, system="python")
    assert entry["project"] == {"system": "cmake", "options": ["-DA=ON", "-DB=1", "-DC=1"]}


def test_the_variables_of_a_projects_own_backend(entries):
    files = {
        "pyproject.toml": '[build-system]\nbuild-backend = "own.api"\nbackend-path = ["."]',
        "own/api.py": 'os.environ.get("VARIANT")',
    }
    env = {"VARIANT": "cuda", "WIDGET_MODE": "fast"}
    (entry,) = entries("pip install .", system="python", files=files, env=env | {"OTHER": "1"})
    assert (entry["env"], entry["cuda"]) == (env, "any")


def test_the_variables_of_a_wheel(entries):
    env = {"CIBW_BUILD": "cp312-manylinux*", "CIBW_ENVIRONMENT": "KIND=small"}
    (entry,) = entries("cibuildwheel", system="python", env=env)
    assert entry["env"] == {"KIND": "small"}


@pytest.mark.parametrize(
    "script",
    [
        "cmake -B a -DA=1; make -C a; if probe; then cmake -B b -DB=1; make -C b; fi",
        "ctest -S run.cmake -DN=A; ctest -S run.cmake -DN=B",
        "cmake -B a -DA=1; make -C a; ctest -S run.cmake -DN=B",
    ],
)
def test_a_jobs_second_build(entries, script):
    found = entries(script, files={"run.cmake": "ctest_configure(OPTIONS -D${N}=1)"})
    assert options(found) == [["-DA=1"], ["-DB=1"]]


def test_a_python_package_after_the_library(entries):
    _, second = entries(BUILD, "pip install ./py", files={"py/setup.py": ""})
    assert second["project"]["directory"] == "py"


def test_a_template_that_is_handed_a_dockerfile(entries):
    pipeline = """
        stages: [base, build]
        base: {extends: .remote, variables: {DOCKERFILE: ci/base}}
        build:
          extends: .remote
          needs: [base]
          variables: {DOCKERFILE: ci/own, N: 1, DOCKER_BUILD_ARGS: '["BASE_IMAGE", "A=$N"]'}
    """
    files = {
        "ci/site.yml": pipeline,
        "ci/base": "FROM ubuntu:22.04",
        "ci/own": "ARG BASE_IMAGE\nFROM $BASE_IMAGE\nARG A\nCOPY . /s\nRUN cmake -DA=$A /s && make",
    }
    (entry,) = entries(files=files)
    assert (entry["base"], entry["project"]) == ("ubuntu:22.04", {"options": ["-DA=1"]})


def test_only_the_spack_environment_that_is_installed_is_built(entries):
    lines = [f"spack -e {e} add widget+{e}; spack -e {e} install --only=dependencies" for e in "ab"]
    files = {"CMakeLists.txt": "option(WITH_A x)\noption(WITH_B x)"}
    assert options(entries(*lines, "spack -e b install", files=files)) == [["-DWITH_B=ON"]]


def test_the_compiler_in_a_large_lock_of_pixis(entries):
    lock = "environments:\n  default:\n    packages:\n      linux-64:\n"
    lock += "      - conda: a/gxx_linux-64-12.4.0\n" + "packages:\n" * 200_000
    (entry,) = entries("pixi run sh -c 'cmake .; make'", files={"pixi.lock": lock})
    assert entry["compiler"] == "gcc-12"


def test_another_service_is_named(entries, checkout):
    entries(files={"Jenkinsfile": ""})
    _, notes = with_ci_entries(
        "version: 1\nmatrix: {base: any}\n", checkout, "cmake", System(), live=False
    )
    assert "Jenkinsfile" in notes[0]
