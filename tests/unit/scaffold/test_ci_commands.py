"""The commands that an entry takes from its job: to prepare the checkout, to build and to test."""

import json
import subprocess

import pytest

from envgen import matrix
from envgen.errors import InputError
from envgen.progress import NullProgress
from envgen.repair.first_draft import write_draft
from envgen.workflow import Query
from support import write_files

BUILD = "cmake -B out && cmake --build out"


def run_setup(entry, checkout):
    for command in entry["project"]["setup"]:
        env = {"ENVGEN_BUILD_DIR": "build", "PATH": "/usr/bin:/bin"}
        subprocess.run(["bash", "-ec", command], cwd=checkout, env=env, check=True)


def test_changes_to_the_checkout_and_the_build_directory_are_repeated(entries, checkout):
    script = """
        mkdir out && cp configs/small.h out/config.h && cp configs/large.h out/config.h
        sed -i -e 's/large/huge/' out/config.h
        echo 'X = $(touch ran) `touch ran` "a'"'"'b' >> local.mk
    """
    files = {"configs/small.h": "small\n", "configs/large.h": "large\n"}
    (entry,) = entries(script, BUILD, "cp configs/small.h later.h", files=files)
    assert len(entry["project"]["setup"]) == 3
    run_setup(entry, checkout)
    assert (checkout / "build/config.h").read_text() == "huge\n"
    assert (checkout / "local.mk").read_text() == "X = $(touch ran) `touch ran` \"a'b\n"
    assert not (checkout / "ran").exists()


@pytest.mark.parametrize(
    "script",
    [
        "cp downloaded.h config.h",
        "cp a.h /usr/include/a.h",
        "cp a.h ../a.h",
        "echo done > report.txt",
        "sed -i s/a/b/ README.md",
        "sed s/a/b/ a.h",
        "sed -i s/a/${{ secrets.A }}/ a.h",
        "echo 'token = abc' > site.cfg",
        "echo 'url = https://me:pw@a.invalid' > site.cfg",
        "if git diff --quiet; then cp a.h config.h; fi",
        "git clone https://a.invalid/dep && cd dep && git apply ../a.patch",
    ],
)
def test_other_changes_are_not(entries, script):
    (entry,) = entries(script, BUILD, files={"a.h": "a", "README.md": "", "a.patch": ""})
    assert "project" not in entry


def test_a_patch(entries):
    (entry,) = entries("patch -p0 < a.patch", BUILD, files={"a.patch": ""})
    assert entry["project"]["setup"] == ["git -C /work/source apply -p0 /work/source/a.patch"]


def test_presets_that_a_job_links_in_are_read(entries):
    variables = {"CMAKE_CXX_COMPILER": "clang++-$env{N}"}
    presets = {"version": 3, "configurePresets": [{"name": "a", "cacheVariables": variables}]}
    script = "ln -s ci/all.json CMakeUserPresets.json; cmake --preset a; ninja -C out"
    (entry,) = entries(script, files={"ci/all.json": json.dumps(presets)}, env={"N": "17"})
    assert entry["compiler"] == "clang-17"
    setup = ["cp -RT ci/all.json CMakeUserPresets.json"]
    assert entry["project"] == {"preset": "a", "setup": setup}


def test_a_script_that_a_job_writes_is_followed(entries):
    (entry,) = entries("cat >go.sh <<END\ncmake -DA=1 . && make\nEND\nbash go.sh")
    assert entry["project"] == {"options": ["-DA=1"]}


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ("mkdir b; cd b; cmake .. -DA=1; make; cmake . -DB=1; make", ["-DA=1", "-DA=1 -DB=1"]),
        ("cmake -B b -DA=1 -DB=1; cmake -B b -DA=2; make -C b", ["-DB=1 -DA=2"]),
        ("cmake -B b -DA=1; make -C b; rm -rf b/*; cmake -B b -DB=1; ninja", ["-DA=1", "-DB=1"]),
        ("cmake -B b -DA=1; make -C b; cmake --fresh -B b -DB=1; ninja", ["-DA=1", "-DB=1"]),
        ("meson setup b -Da=1; meson configure b -Db=1; ninja -C b", ["-Da=1 -Db=1"]),
    ],
)
def test_a_build_directory_that_is_configured_again(entries, script, options):
    found = entries(script, files={"meson.build": ""})
    assert [" ".join(each["project"]["options"]) for each in found] == options


def test_another_directory_is_installed_first_if_the_job_does_so(entries):
    files = {"extra/setup.py": ""}
    (entry,) = entries("pip install ./extra -Ca=1; pip install .", system="python", files=files)
    assert entry["project"] == {"setup": ["pip install ./extra --config-settings=a=1"]}


def test_a_later_directory_gets_entries_only_if_it_tells_jobs_apart(entries):
    script = f"{BUILD} --target install; cmake -S tests -B t -DN=${{{{ matrix.n }}}}; ninja -C t"
    files = {"tests/CMakeLists.txt": ""}
    assert len(entries(script, files=files, strategy={"matrix": {"n": [1]}})) == 1
    _, *later = entries(script, files=files, strategy={"matrix": {"n": [1, 2]}})
    assert [each["project"]["options"] for each in later] == [["-DN=1"], ["-DN=2"]]
    assert later[0]["project"]["setup"][0].startswith("cmake -S .. ")


@pytest.mark.parametrize(
    ("script", "build", "test"),
    [
        (
            "python3 `which scons` -j$(nproc) a='b; c' CXX=g++-13 lib=/opt/a; scons test",
            ['scons -j"$ENVGEN_JOBS" \'a=b; c\' CXX="$CXX"'],
            ["scons test"],
        ),
        ("xmake f -m debug; xmake; xmake install", ["xmake f -m debug", "xmake"], []),
        (
            "python build.py --token abc --out $PWD/o --build_dir /b; python -m pytest t",
            ['python build.py --out /work/source/o --build_dir "$ENVGEN_BUILD_DIR"'],
            ["python -m pytest t"],
        ),
        ("./Configure fast; make; make test", ["./Configure fast", "make"], ["make test"]),
        ("g++ -std=c++20 src/*.cpp", ['"$CXX" -std=c++20 src/*.cpp'], []),
        ("scons 'a;b=g++-13'", ["scons 'a;b='\"$CXX\""], []),
        ("./make.sh --fast", ["./make.sh --fast"], []),
    ],
)
def test_a_build_by_the_jobs_own_commands(entries, script, build, test):
    files = {"build.py": "", "Configure": "#!/bin/perl", "make.sh": "cmake . $(flags $1); make"}
    (entry,) = entries(script, files=files)
    project = entry["project"]
    assert (project["system"], project["build"], project.get("test", [])) == ("none", build, test)


def test_a_script_before_the_build_goes_in_setup_with_its_variables(entries):
    files = {"ci/native.py": 'run(["cmake", "-DA=" + os.environ.get("FAST")])'}
    steps = ("python ci/native.py", "pip install .")
    (entry,) = entries(*steps, system="python", files=files, env={"FAST": "y", "OTHER": "1"})
    assert (entry["project"], entry["env"]) == ({"setup": ["python ci/native.py"]}, {"FAST": "y"})


def test_a_project_with_no_known_build_file_gets_a_file_only_from_its_ci(checkout):
    write_files(checkout, {"SConstruct": "", ".gitlab-ci.yml": "default: {script: scons fast=y}"})
    path = checkout / "envgen.yaml"
    settings = Query(file=path).settings(offline=True)
    with pytest.raises(InputError, match="has none of"):
        write_draft(path, None, settings, NullProgress())
    write_draft(path, None, settings, NullProgress(), from_ci=True)
    (environment,) = matrix.load(path).environments
    assert environment.project.commands_of("build") == ("scons fast=y",)
    assert "scons" in environment.recipe.packages.pip
