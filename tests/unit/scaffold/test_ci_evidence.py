"""What a job shows only indirectly: its matrix, its compiler, and whether it builds at all."""

import pytest

BUILD = "cmake -B build && cmake --build build"
BUILD_N = "cmake -B build -DN=${{ matrix.n }} && cmake --build build"
IS_FULL = "contains(github.event.head_commit.message, 'full')"
FORTRAN = {"CMakeLists.txt": "project(widget C)\nenable_language(Fortran)"}


def options_of(entries):
    return sorted(" ".join(entry["project"]["options"]) for entry in entries)


@pytest.mark.parametrize(
    "choice",
    [
        f"{IS_FULL} && '[1, 2]' || '[2, 3]'",
        f"!{IS_FULL} && '[1]' || '[2, 3]'",
        "case(needs.plan.outputs.all, '[1, 2]', '[3]')",
    ],
)
def test_a_chosen_matrix_has_the_rows_of_both_outcomes(entries, checkout, choice):
    found = entries(BUILD_N, strategy={"matrix": {"n": f"${{{{ fromJson({choice}) }}}}"}})
    assert options_of(found) == ["-DN=1", "-DN=2", "-DN=3"]
    assert "computed" not in (checkout / "envgen.yaml").read_text()


def test_an_unknown_string_costs_a_matrix_nothing_else(entries):
    rows = """${{ fromJson(format('[{{"n": 1, "id": "{0}"}}]', github.sha)) }}"""
    assert options_of(entries(BUILD_N, strategy={"matrix": {"include": rows}})) == ["-DN=1"]


def test_conditions_choose_among_the_steps_that_give_a_matrix(entries):
    config = "matrix: {n: [1]}\nmore: [{matrix: {n: [2]}}]"
    steps = [
        {"id": "a", "if": IS_FULL, "uses": "some/make-matrix@v1", "with": {"config": config}},
        {"id": "b", "if": f"!{IS_FULL}", "run": """echo 'matrix={"n": [3]}' >>$GITHUB_OUTPUT"""},
    ]
    outputs = {"rows": "${{ steps.a.outputs.matrix || steps.b.outputs.matrix }}"}
    found = entries(
        BUILD_N,
        needs="plan",
        strategy={"matrix": "${{ fromJson(needs.plan.outputs.rows) }}"},
        others={"plan": {"runs-on": "ubuntu-24.04", "steps": steps, "outputs": outputs}},
    )
    assert options_of(found) == ["-DN=1", "-DN=2", "-DN=3"]


def test_a_launcher_that_an_image_prints_runs_in_that_image(entries):
    images = ["manylinux2014-x86", "manylinux_2_28-aarch64", "windows-x64"]
    found = entries(
        "docker run --rm some/${{ matrix.image }} > box",
        "./box cmake -B build && ./box --args '-e A=1' -- cmake --build build",
        strategy={"matrix": {"image": images}},
    )
    machines = [(each["compiler"], each.get("target") or each["platform"]) for each in found]
    assert machines == [("gcc-10", "i686"), ("gcc-14", "linux/arm64")]


def test_one_jobs_flags_show_an_images_compiler_to_all(entries, checkout):
    flags = "-DCMAKE_CXX_FLAGS=-fcolor-diagnostics -DCMAKE_CXX_CLANG_TIDY=clang-tidy-16"

    def job(image, script):
        return {"runs-on": "ubuntu-24.04", "container": image, "steps": [{"run": script}]}

    others = {
        "colored": job("some/env:1", f"cmake {flags} . && make"),
        "named": job("some/env:2", f"CXX=clang++-15 cmake {flags} . && make"),
        "open": job("some/env:2", BUILD),
    }
    found = entries(BUILD, container="some/env:1", others=others)
    assert [each["compiler"] for each in found] == ["clang-16", "clang-16", "clang-15", "gcc-12"]
    lines = (checkout / "envgen.yaml").read_text().splitlines()
    (unknown,) = [line for line in lines if "its compiler is not known" in line]
    assert "open in ci.yml" in unknown


def test_the_build_that_generates_a_wheels_package_stands_for_it(entries):
    hook = "cmake -B out -DBINDINGS=ON && cmake --build out"
    env = {"CIBW_BEFORE_ALL": hook, "CIBW_BUILD": "cp31[12]-manylinux*"}
    found = entries({"run": "cibuildwheel out/python", "env": env})
    assert options_of(found) == ["-DBINDINGS=ON"]


def test_a_missing_package_with_no_hook_is_listed(entries, checkout):
    assert not entries("cibuildwheel out/python")
    assert "which the checkout lacks" in (checkout / "envgen.yaml").read_text()


def test_make_configure_gives_its_settings_to_one_entry(entries):
    script = "make configure OPT=-O1; make info; make clean; make -j2; make report ONLY=a"
    (entry,) = entries(script, system="make")
    assert entry["project"] == {"options": ["OPT=-O1"]}


@pytest.mark.parametrize(
    "detour",
    ["cd .. && { [ -d dep ] || mkdir dep; } && cd widget", "cd $(mktemp -d); cd ../widget"],
)
def test_a_job_comes_back_to_its_checkout(entries, detour):
    assert options_of(entries(detour, "make A=1", system="make")) == ["A=1"]


def test_a_toolchain_file_for_the_hosts_system(entries):
    text = "set(CMAKE_SYSTEM_NAME ${CMAKE_HOST_SYSTEM_NAME})\n"
    text += "set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)"
    (entry,) = entries("cmake --toolchain arm.cmake . && make", files={"arm.cmake": text})
    assert entry["target"] == "aarch64"


@pytest.mark.parametrize("option", ["--command='make A=1'", "--build-cmd 'make A=1'"])
def test_a_build_command_in_an_options_value(entries, option):
    assert options_of(entries(f"analyzer create db {option}", system="make")) == ["A=1"]


@pytest.mark.parametrize(
    ("path", "step", "count"),
    [
        ("widget", "pip install .", 0),
        ("out", "cp out/* widget/ && python -m build -w .", 0),
        ("out", "WIDGET_SKIP_CMAKE=1 pip install .", 0),
        ("out", "pip install .", 1),
    ],
)
def test_packaging_another_jobs_binaries_is_no_build(entries, path, step, count):
    download = {"uses": "actions/download-artifact@v4", "with": {"path": path}}
    found = entries(download, step, system="python", files={"widget/__init__.py": ""})
    assert len(found) == count


def test_a_matrix_tells_the_system_of_an_unknown_runner(entries):
    matrix = {"platform": ["linux-x64", "windows", "macos"]}
    script = "cmake -DON=${{ matrix.platform }} . && make"
    found = entries(script, strategy={"matrix": matrix}, **{"runs-on": "${{ vars.RUNNER }}"})
    assert options_of(found) == ["-DON=linux-x64"]


@pytest.mark.parametrize("target", ["python_source", "generate-headers", "docs", "info"])
def test_a_target_that_compiles_nothing_gives_no_entry(entries, target):
    script = f"mkdir build.cmake; cd build.cmake; cmake ..; cmake --build . --target {target}"
    assert not entries(script)


def test_a_frameworks_version_counts_only_where_it_can_be_installed(entries):
    assert len(entries(BUILD, strategy={"matrix": {"torch": ["2.4.1", "2.5.1"]}})) == 1


def test_a_fortran_project_gets_the_runners_gfortran_and_its_flags(entries):
    (entry,) = entries(BUILD, files=FORTRAN, env={"FFLAGS": "-fopenmp"})
    assert (entry["packages"], entry["env"]) == ({"apt": ["gfortran"]}, {"FFLAGS": "-fopenmp"})


def test_a_job_that_removes_gfortran_gets_none(entries):
    (entry,) = entries("sudo apt purge gfortran", BUILD, files=FORTRAN)
    assert "packages" not in entry


def test_the_bases_gfortran_stands_in_for_one_that_it_lacks(entries):
    (entry,) = entries(BUILD, env={"FC": "gfortran-17"})
    assert (entry["packages"], entry["env"]) == ({"apt": ["gfortran"]}, {"FC": "gfortran"})
