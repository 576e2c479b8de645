"""Where a job's settings come from, beside its build command."""

import json

import pytest

from envgen.scaffold.ci.files import Budget, PastLimit
from envgen.scaffold.ci.shell import jq

BUILD = "cmake -B build && cmake --build build"
OPTIONS = {"CMakeLists.txt": "option(WIDGET_WITH_MPI x)\noption(WIDGET_FAST x)"}
DOCKERFILE = "ARG V=11.8.0\nFROM nvidia/cuda:$V-devel-ubuntu22.04\nENV CXX=g++-10\n"


@pytest.mark.parametrize(
    ("steps", "keys", "axes"),
    [
        ([BUILD], {"env": {"CXX": "mpiicpc", "I_MPI_CXX": "icpx"}}, {"compiler": "icx"}),
        ([BUILD], {"env": {"CC": "mpicc", "OMPI_CC": "clang-17"}}, {"compiler": "clang-17"}),
        ([BUILD], {"env": {"CXX": "nvcc"}}, {"cuda": "any"}),
        ([BUILD], {"container": "own/widget-intel"}, {"compiler": "icx"}),
        ([BUILD], {"container": "intel/tools:ubuntu24.04"}, {"compiler": "gcc-13"}),
        ([BUILD], {"container": "archlinux:latest"}, {"base": "ubuntu:26.04"}),
        ([BUILD], {"container": "own/ci:2", "name": "Old, gcc 11"}, {"compiler": "gcc-11"}),
        ([BUILD], {"container": "own/ci:gcc15-cuda12.4"}, {"compiler": "gcc-15", "cuda": None}),
        ([BUILD], {"container": "own/ci:gnu11-llvm12"}, {"compiler": "gcc-11"}),
        ([BUILD], {"runs-on": "own-c7g.2xlarge"}, {"platform": "linux/arm64"}),
        ([BUILD], {"runs-on": "own-g4dn.xlarge"}, {"platform": None}),
        ([BUILD], {"runs-on": "own", "name": "Linux arm64"}, {"platform": "linux/arm64"}),
        ([BUILD], {"name": "Linux arm64"}, {"platform": None}),
        (
            ["apt install cuda-12-3", BUILD],
            {"env": {"CXX": "clang++-19"}},
            {"cuda_compiler": "clang"},
        ),
        (
            ["apt install cuda-11-8", BUILD],
            {"env": {"CXX": "clang++-15", "CUDACXX": "clang++-15", "LDFLAGS": "-stdlib=libc++"}},
            {"cuda_compiler": "clang", "stdlib": "libc++"},
        ),
        (["module load openmpi/4.1.8", BUILD], {}, {"mpi": "openmpi-4.1"}),
        (["$PYTHON312/bin/python -m venv v", BUILD], {}, {"python": "3.12"}),
        (
            [BUILD],
            {"runs-on": "ubuntu-24.04-arm", "env": {"CXX": "arm-linux-gnueabihf-g++"}},
            {"platform": "linux/arm64", "target": "armv7"},
        ),
        (["wget https://a.invalid/openmpi-4.0.7.tar.gz", BUILD], {}, {"mpi": "openmpi-4.0"}),
        (["git clone -b v2.12.0 https://a.invalid/pybind11", BUILD], {}, {"pybind11": "2.12"}),
        (
            ["export CXX=g++-12; printenv | grep -v X_ >>$GITHUB_ENV", BUILD],
            {},
            {"compiler": "gcc-12"},
        ),
        (
            ["declare -A a=([x]=12); a[y]=11; k=y; export CXX=g++-${a[$k]}; " + BUILD],
            {},
            {"compiler": "gcc-11"},
        ),
        (
            ["CXX=g++-14 cmake -DUSE_CUDA=1 -DNVCC_FLAGS=-allow-unsupported-compiler .; make"],
            {"container": "cuda:12.4.1-ubuntu22.04"},
            {"compiler": "gcc-14", "cuda": "12.4"},
        ),
    ],
)
def test_the_toolchain(entries, steps, keys, axes):
    (entry,) = entries(*steps, **keys)
    assert {axis: entry.get(axis) for axis in axes} == axes


def test_what_compiler_drivers_add_is_kept(entries):
    (entry,) = entries(BUILD, env={"CXX": "dpcpp", "CXXFLAGS": "-O1"})
    assert (entry["compiler"], entry["env"]) == ("icx", {"CXXFLAGS": "-fsycl -O1"})
    (entry,) = entries(BUILD, env={"CXX": "h5pcc"})
    assert (entry["compiler"], entry["env"]) == ("gcc-13", {"CXX": "h5pcc"})


@pytest.mark.parametrize(("name", "package"), [("gfortran-9", "gfortran-9"), ("ifx", "gfortran")])
def test_a_fortran_compiler(entries, name, package):
    (entry,) = entries(f"cmake . -DCMAKE_Fortran_COMPILER=$(which {name}); make")
    assert entry["packages"] == {"apt": [package]}
    assert ("project" in entry) == (name == package)


def test_a_base_that_stands_in_for_a_projects_image_is_named(entries, checkout):
    entries(BUILD, container="own/tools:jammy")
    assert "ubuntu:22.04 stands in for the container" in (checkout / "envgen.yaml").read_text()


def test_a_pin_holds_for_the_python_that_installs_it(entries):
    steps = [f"python3.{n} -m pip wheel .; python3.{n} -m pip install six==1.{n}" for n in (11, 12)]
    found = entries(*steps, system="python")
    assert [each["packages"]["pip"] for each in found] == [["six==1.11"], ["six==1.12"]]


def test_an_image_that_a_later_job_publishes(entries):
    publish = {"steps": [{"run": "docker build -f a --build-arg V=12.4.1 -t host/own/ci:gpu ."}]}
    keys = {"container": "host/own/ci:gpu", "others": {"publish": publish}}
    (entry,) = entries(BUILD, files={"a": DOCKERFILE + "RUN cmake -DA=1 . && make"}, **keys)[:1]
    assert (entry["cuda"], entry["compiler"], entry.get("project")) == ("12.4", "gcc-10", None)


def test_an_image_that_is_named_like_a_dockerfile(entries):
    files = {"docker/Dockerfile.gpu": DOCKERFILE, "docker/Dockerfile.cpu": "FROM debian:11"}
    (entry,) = entries(BUILD, files=files, container="own/widget-gpu")
    assert (entry["base"], entry["cuda"]) == ("ubuntu:22.04", "11.8")


def test_onbuild(entries):
    text = "FROM debian:12 AS a\nONBUILD COPY . /s\nONBUILD RUN cmake /s -DA=1 && make\nFROM a"
    (entry,) = entries("docker build .", files={"Dockerfile": text})
    assert entry["project"] == {"options": ["-DA=1"]}


def test_a_docker_action_of_the_checkout(entries):
    files = {
        "a/action.yml": "runs: {using: docker, image: Dockerfile}",
        "a/Dockerfile": 'FROM debian:12\nCOPY go.sh /go.sh\nENTRYPOINT ["/go.sh"]',
        "a/go.sh": 'echo "words=-DA=$INPUT_N" >> $GITHUB_OUTPUT',
    }
    action = {"id": "a", "uses": "./a", "with": {"n": 1}}
    (entry,) = entries(action, "cmake . ${{ steps.a.outputs.words }}; make", files=files)
    assert entry["project"] == {"options": ["-DA=1"]}


def test_another_repository_in_the_workspace_is_not_the_project(entries):
    other = {"uses": "actions/checkout@v4", "with": {"repository": "own/dep"}}
    steps = (other, "cmake -DDEP=1 . && make", {"uses": "actions/checkout@v4"}, BUILD)
    assert [each.get("project") for each in entries(*steps)] == [None]


@pytest.mark.parametrize(
    "script",
    [
        "spack install widget+mpi~fast build_type=Debug %clang@17.0.1 ^dep+fast",
        "echo 'spack: {specs: [widget+mpi~fast build_type=Debug], "
        'packages: {all: {require: "%clang@17"}}}\' > spack.yaml; spack -e . install',
        "conan create . -pr ci/profile -o with_mpi=True -o 'widget/*:fast=False'",
    ],
)
def test_spack_and_conan(entries, script):
    profile = "[settings]\ncompiler=clang\ncompiler.version=17\nbuild_type=Debug\n"
    (entry,) = entries(script, files=OPTIONS | {"ci/profile": profile})
    options = {"-DWIDGET_WITH_MPI=ON", "-DWIDGET_FAST=OFF", "-DCMAKE_BUILD_TYPE=Debug"}
    assert (entry["compiler"], set(entry["project"]["options"])) == ("clang-17", options)


def test_a_ctest_script_and_the_variables_named_as_options(entries):
    script = 'set(ENV{CXX} g++-12)\nset(cache "\nA:BOOL=ON\nB:PATH=${X}\n")'
    files = OPTIONS | {"a.cmake": script}
    (entry,) = entries("ctest -S a.cmake", files=files, env={"WIDGET_FAST": "ON"})
    assert entry["compiler"] == "gcc-12"
    assert entry["project"] == {"options": ["-DA=ON", "-DWIDGET_FAST=ON"]}


def test_an_option_keeps_what_it_can(entries):
    script = "cmake . '-DCMAKE_C_FLAGS=-O1 -I /opt/a' -DA=$PWD/a.h -DB=$PWD/b -DUSE_TOKENS=ON; make"
    (entry,) = entries(script, files={"a.h": ""})
    options = ["-DCMAKE_C_FLAGS=-O1", "-DA=/work/source/a.h", "-DUSE_TOKENS=ON"]
    assert entry["project"] == {"options": options}


def test_a_child_pipeline_that_a_job_writes(entries):
    pipeline = """
        write: {script: cat ci/a.yml ci/absent.yml > jobs.yml}
        start: {trigger: {include: [{artifact: jobs.yml, job: write}]}}
    """
    files = {".gitlab-ci.yml": pipeline, "ci/a.yml": "a: {script: cmake -DA=1 . && make}"}
    assert [each["project"] for each in entries(files=files)] == [{"options": ["-DA=1"]}]


def test_only_a_step_that_computes_a_matrix_is_run_and_with_no_secret(entries):
    step = {"id": "a", "run": "python plan.py ${{ secrets.A }} >> $GITHUB_OUTPUT"}
    plan = {"outputs": {"n": "${{ steps.a.outputs.n }}"}, "steps": [step]}
    scripts = []
    found = entries(
        "cmake -DN=${{ matrix.n }} . && make",
        needs="plan",
        strategy={"matrix": {"n": "${{ fromJSON(needs.plan.outputs.n) }}"}},
        others={"plan": plan, "other": plan | {"steps": [step | {"run": "python b.py"}]}},
        run_step=lambda script: scripts.append(script) or "n=[1, 2]\n",
    )
    assert [each["project"]["options"] for each in found] == [["-DN=1"], ["-DN=2"]]
    assert len(scripts) == 1 and "plan.py  >>" in scripts[0]


ROWS = [{"os": "a", "n": 1}, {"os": "b", "n": 2}, {"os": "a", "n": 3}]


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (['[.[] | select(.os == "a" and .n > 1) | del(.n)]'], '[{"os": "a"}]'),
        (["--arg", "x", "b", "map(select(.os == $x) | .n)"], "[2]"),
        (["group_by(.os) | map({(.[0].os): length}) | add"], '{"a": 2, "b": 1}'),
        (
            ['.[0] | {os, all: .x // "c" | split(",")} + {n: 0}'],
            '{"os": "a", "all": ["c"], "n": 0}',
        ),
        (['.[1] as $r | if $r.n == 1 then "x" elif $r.n == 2 then "y" else "z" end'], "y"),
        (["-r", '[.[].os] | unique | join("-")'], "a-b"),
        (["reduce .[] as $x (0; 1)"], None),
        ([".[0"], None),
    ],
)
def test_jq(arguments, printed):
    output = jq.output_of(arguments, json.dumps(ROWS), str, Budget())
    assert output == (printed and f"{printed}\n")


@pytest.mark.parametrize("query", ["[., .] | " * 60 + ".", "(., .) | " * 60 + ".", "(" * 500])
def test_a_query_that_grows_meets_a_limit(query):
    with pytest.raises(PastLimit):
        jq.output_of([query], "1", str, Budget())
