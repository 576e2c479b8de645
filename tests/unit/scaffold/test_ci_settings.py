"""The settings that tell one job's entry from another's, and what stands in for unseen ones."""

import pytest

DRAFT = "version: 1\nmatrix:\n  provider: any\n"
BUILD = "cmake -B build && cmake --build build"


def row(**values):
    return {"matrix": {"include": [values]}}


@pytest.mark.parametrize(
    ("script", "packages"),
    [
        ("pip install --root-user-action ignore --user six", ["six"]),
        ("pip install --cache-dir cache --no-deps six", ["six"]),
        ("pip install torch==2.4.1+cpu own -f https://wheels.invalid", ["torch==2.4.1"]),
        ("pip install torch==2.4.1 --index-url $(pick_index)", ["torch==2.4.1"]),
        ("pip install numpy; pip install numpy==1.26.4; pip install numpy", ["numpy==1.26.4"]),
    ],
)
def test_pip_packages(entries, script, packages):
    (entry,) = entries(script, BUILD)
    assert entry["packages"] == {"pip": packages}


def test_a_frameworks_version_in_the_matrix(entries):
    found = entries("./install_it", BUILD, strategy={"matrix": {"torch": ["2.4", "2.5.1"]}})
    assert [each["packages"]["pip"] for each in found] == [["torch==2.4.*"], ["torch==2.5.1"]]


@pytest.mark.parametrize(
    ("script", "axes"),
    [
        (f"apt install libopenblas-dev intel-oneapi-mkl-devel; {BUILD}", {"blas": "mkl"}),
        (f"dnf install openblas-devel mpich-devel; {BUILD}", {"blas": "openblas", "mpi": "mpich"}),
        ("cmake -DBLA_VENDOR=Intel10_64lp . && make", {"blas": "mkl"}),
        ("cmake -DUSE_MKL=OFF . && make", {"blas": None}),
        ("cmake '-DGPU=cuda;openmp' . && make", {"cuda": "any"}),
        (
            "OMPI_CXX=clang++-17 cmake -DCMAKE_CXX_COMPILER=mpicxx . && make",
            {"compiler": "clang-17"},
        ),
        ("CXX=$(pick) cmake . && make", {"compiler": "gcc-13"}),
        ("cmake --preset made-by-a-step && make", {"project": None}),
        (
            "CXX=clang++-17 cmake --toolchain riscv64.cmake . && make",
            {"compiler": "clang-17", "target": "riscv64"},
        ),
        ("CXX=clang++ CXXFLAGS=--target=s390x-linux-gnu cmake . && make", {"target": "s390x"}),
        (
            "apt install libmkl-dev; CXX=s390x-linux-gnu-g++ cmake . && make",
            {"target": "s390x", "blas": None},
        ),
    ],
)
def test_axes(entries, script, axes):
    (entry,) = entries(script)
    assert {axis: entry.get(axis) for axis in axes} == axes


@pytest.mark.parametrize(("label", "compiler"), [("GCC9-Debug", "gcc-9"), ("Clang15", "clang-15")])
def test_a_label_names_the_compiler_of_a_projects_own_image(entries, label, compiler):
    (entry,) = entries(BUILD, container="own/ubuntu22:1", strategy=row(label=label))
    assert entry["compiler"] == compiler


def test_the_matrix_gives_the_options_of_a_script_that_is_not_followed(entries):
    values = row(compiler="clang", version=17, mode="debug", std=20, extra="-DFAST=ON")
    (entry,) = entries("python build.py", strategy=values)
    options = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_STANDARD=20", "-DFAST=ON"]
    assert (entry["compiler"], entry["project"]) == ("clang-17", {"options": options})


@pytest.mark.parametrize(
    ("script", "projects"),
    [
        ("make V=1 all bench; make check", [{"build_targets": ["all", "bench"]}]),
        ("make fetch; make A=1; make install", [{"options": ["A=1"]}]),
        ("make a; make clean; make b", [{"build_targets": ["a"]}, {"build_targets": ["b"]}]),
        ("make asan_test", [{"build_targets": ["asan_test"]}]),
        ("make -f gpu.mk 'FC=ccache flang'", [{"options": ["--file=gpu.mk", "FC=flang"]}]),
        ("make -C images", []),
    ],
)
def test_runs_of_make(entries, script, projects):
    found = entries(script, system="make", files={"images/Makefile": "all:\n\tdocker build ."})
    assert [each["project"] for each in found] == projects


def test_variables_of_the_command_and_of_included_files(entries):
    files = {"build_tools/options.py": 'os.getenv("BACKEND")'}
    env = {"BACKEND": "jax", "SHARD": "1"}
    (entry,) = entries("FLAVOUR=a pip install .", system="python", files=files, env=env)
    assert entry["env"] == {"BACKEND": "jax", "FLAVOUR": "a"}


def test_cache_and_toolchain_files(entries):
    files = {"a.cmake": 'set(A ON CACHE BOOL "")', "t.cmake": 'set(CMAKE_CXX_FLAGS "-m32 -O1")'}
    (entry,) = entries(
        "mkdir b; cd b; cmake -C ../a.cmake --toolchain ../t.cmake ..; make", files=files
    )
    assert entry["target"] == "i686"
    assert entry["project"] == {"options": ["-Ca.cmake", "-DCMAKE_CXX_FLAGS=-O1"]}


@pytest.mark.parametrize(("option", "count"), [("OWN_FAST", 1), ("OTHERS_FAST", 0)])
def test_a_source_outside_the_checkout_is_known_by_its_options(entries, option, count):
    files = {"CMakeLists.txt": 'option(OWN_FAST "")'}
    assert len(entries(f"cmake /src -D{option}=ON && make", files=files)) == count


def test_a_script_in_a_second_checkout(entries):
    checkouts = [{"uses": "actions/checkout@v4", "with": {"path": path}} for path in (".", "ci")]
    assert entries(*checkouts, "bash ci/all.sh", files={"all.sh": BUILD})


def test_builds_that_differ_only_in_order_share_an_entry(entries):
    assert len(entries("cmake -DA=1 -DB=1 .; cmake -DB=1 -DA=1 .; make")) == 1


def test_only_the_stages_that_an_image_needs(entries):
    stages = [f"FROM ubuntu:22.04 AS {n}\nCOPY . /s\nRUN cmake /s -DN={n} && make" for n in "ab"]
    dockerfile = "\n".join([*stages, "FROM ubuntu:22.04\nCOPY --from=b /s /s"])
    (entry,) = entries("docker build .", files={"Dockerfile": dockerfile})
    assert entry["project"] == {"options": ["-DN=b"]}


def test_a_pixi_task_finds_its_environment_and_takes_arguments(entries):
    manifest = """
        environments = {old = ["old"]}
        feature.old.dependencies.python = "3.10.*"
        feature.old.tasks.build = {cmd = "cmake -DA={{ a }} . && make", args = ["a"]}
        tasks.test.depends-on = [{task = "build", args = ["1"]}]
    """
    (entry,) = entries("pixi run test", files={"pixi.toml": manifest})
    assert (entry["python"], entry["project"]) == ("3.10", {"options": ["-DA=1"]})


def test_a_gitlab_job_whose_template_is_in_another_project(entries):
    files = {
        ".gitlab-ci.yml": "a: {variables: {AT: one}, trigger: {include: 'ci/${AT}.yml'}}",
        "ci/one.yml": "test: {extends: .shared, variables: {SPEC: '%clang@16.0.6 +mpi'}}",
    }
    assert [each["compiler"] for each in entries(files=files)] == ["clang-16"]


def test_the_drafts_conda_packages_move_if_they_keep_a_build_out(entries):
    draft = DRAFT + "packages:\n  conda:\n    - zlib\n"
    own, cross = entries(BUILD, draft=draft, env={"CXX": "s390x-linux-gnu-g++"})
    assert (own["packages"], cross["target"]) == ({"conda": ["zlib"]}, "s390x")
