import json
import textwrap

import pytest
import yaml

from envgen import matrix
from envgen.diagnosis import System
from envgen.scaffold import with_ci_entries
from support import write_files

DRAFT = "version: 1\nmatrix:\n  provider: any\n"
WORKFLOW = ".github/workflows/ci.yml"
BUILD = "cmake -B build && cmake --build build"


@pytest.fixture
def added(tmp_path):
    """The text with live entries, which must load with none rejected."""

    def of(files, draft=DRAFT, system="cmake", file="CMakeLists.txt"):
        write_files(tmp_path, {file: "", **files})
        text, _ = with_ci_entries(draft, tmp_path, system, System(), live=True)
        (tmp_path / "envgen.yaml").write_text(text)
        assert not matrix.load(tmp_path / "envgen.yaml").rejected
        return text

    return of


def entries(text):
    listed = yaml.load(text, Loader=yaml.BaseLoader).get("include", [])
    return [{key: value for key, value in each.items() if key != "name"} for each in listed]


def job(*steps, **keys):
    steps = [step if isinstance(step, dict) else {"run": step} for step in steps]
    written = {"runs-on": "ubuntu-24.04", "steps": steps, **keys}
    return {WORKFLOW: json.dumps({"on": "push", "jobs": {"test": written}})}


def test_a_matrix_of_containers_and_its_commented_form(added, tmp_path):
    files = job(
        "cmake -B build -DGPU=ON -DCMAKE_INSTALL_PREFIX=/usr && cmake --build build",
        strategy={"matrix": {"cuda": ["11.8.0", "12.8.1"]}},
        container="nvidia/cuda:${{ matrix.cuda }}-devel-ubuntu22.04",
    )
    same = {"base": "ubuntu:22.04", "compiler": "gcc-11", "project": {"options": ["-DGPU=ON"]}}
    assert entries(added(files)) == [same | {"cuda": "11.8"}, same | {"cuda": "12.8"}]
    text, notes = with_ci_entries(DRAFT, tmp_path, "cmake", System(), live=False)
    assert not entries(text) and "2 Linux configurations" in notes[0]
    block = text[text.index("# include:") :]
    uncommented = "\n".join(line.removeprefix("# ") for line in block.splitlines())
    assert entries(DRAFT + uncommented) == entries(added(files))


def test_reusable_workflows_composite_actions_and_scripts(added):
    files = {
        WORKFLOW: """
            on: push
            jobs:
              call:
                needs: plan
                strategy: {matrix: "${{ fromJSON(needs.plan.outputs.matrix) }}"}
                uses: ./.github/workflows/build.yml
                with: {cxx: "${{ matrix.cxx }}"}
              plan:
                outputs: {matrix: "${{ steps.list.outputs.matrix }}"}
                steps:
                  - id: list
                    run: echo 'matrix={"cxx":["g++-14","clang++-18"]}' >> "$GITHUB_OUTPUT"
        """,
        ".github/workflows/build.yml": """
            on: {workflow_call: {inputs: {cxx: {type: string}, type: {default: Debug}}}}
            env: {CXXFLAGS: -Wall}
            jobs:
              build:
                runs-on: ubuntu-latest
                steps:
                  - {uses: actions/setup-python@v5, with: {python-version: "3.10"}}
                  - run: echo "CXX=${{ inputs.cxx }}" >> $GITHUB_ENV
                  - if: startsWith(inputs.cxx, 'clang')
                    run: echo "CXXFLAGS=$CXXFLAGS -stdlib=libc++" | tee -a $GITHUB_ENV
                  - {uses: ./.github/build, with: {type: "${{ inputs.type }}"}}
        """,
        ".github/build/action.yml": """
            runs: {using: composite, steps: [{run: "bash ci/build.sh ${{ inputs.type }}"}]}
        """,
        "ci/build.sh": "mkdir b; cd b; cmake .. -DCMAKE_BUILD_TYPE=$1; ninja",
    }
    same = {
        "base": "ubuntu:24.04",
        "python": "3.10",
        "env": {"CXXFLAGS": "-Wall"},
        "project": {"options": ["-DCMAKE_BUILD_TYPE=Debug"]},
    }
    assert entries(added(files)) == [
        same | {"compiler": "gcc-14"},
        same | {"compiler": "clang-18", "stdlib": "libc++"},
    ]


def test_gitlab(added):
    files = {
        ".gitlab-ci.yml": textwrap.dedent("""
            spec: {inputs: {release: {default: "12"}}}
            ---
            include: [{local: /ci/*.yml}]
            variables: {MODE: release, TYPE: $MODE}
            test:
              extends: .base
              image: debian:$[[ inputs.release ]]
              parallel: {matrix: [{CXX: [g++-11, clang++]}]}
              script:
                - !reference [.base, script]
                - meson setup build --buildtype $TYPE -Dtests=true
                - meson test -C build
        """),
        "ci/base.yml": ".base: {variables: {MODE: debug}, script: [apt install -y libpng-dev]}",
    }
    same = {
        "base": "debian:12",
        "packages": {"apt": ["libpng-dev"]},
        "project": {"options": ["--buildtype=debug", "-Dtests=true"]},
    }
    assert entries(added(files, system="meson", file="meson.build")) == [
        same | {"compiler": "gcc-11"},
        same | {"compiler": "clang-14"},
    ]


@pytest.mark.parametrize(
    "files",
    [
        job(BUILD, **{"runs-on": "macos-14"}),
        job(BUILD, **{"if": "false"}),
        job("git clone https://git.invalid/dep && cd dep", "cd dep && " + BUILD),
        job("cmake -B build && cmake --build build --target docs"),
        job("cmake -B build && run-clang-tidy -p build"),
        job("echo cmake ."),
    ],
)
def test_a_job_that_does_not_build_it_on_linux_adds_nothing(added, files):
    assert added(files) == DRAFT


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (job(BUILD, env={"CXX": "nvc++"}), "no compiler like nvc++"),
        (job(BUILD, env={"CXX": "g++-4.9"}), "gcc-4 is older"),
        (job("cmake -DBACKEND=hip . && make"), "BACKEND needs a toolkit"),
        (job("apt install nvhpc-25-1", BUILD), "builds with nvhpc"),
        (job(BUILD, container="rocm/dev:6"), "builds with rocm"),
        (job("cmake -DCMAKE_CXX_COMPILER=$(which icpc) . && make"), "no compiler like icpc"),
        (job("tar xf dep.tgz; cmake -S $(find_it) && make"), "known only when it runs"),
        (job("make -C src/tool") | {"src/a.c": ""}, "src/tool/Makefile, which the checkout lacks"),
        (
            job("uv venv -p 3.12; pip install .", container="i386/debian:12") | {"setup.py": ""},
            "no Python for i686",
        ),
        (job("cargo build"), "builds with cargo build"),
        (job("bash sub/build_all.sh"), "runs sub/build_all.sh, which the checkout lacks"),
        (job("cmake --toolchain android-arm64.cmake . && make"), "comes from android-arm64"),
        (job("docker compose run tests"), "Docker Compose"),
        (job("cmake --toolchain arm.cmake . && make"), "comes from arm.cmake"),
        (job(BUILD, strategy={"matrix": "${{ fromJSON(vars.ALL) }}"}), "matrix is computed"),
        (job("make -C build"), "not seen to configure"),
        (job("python tools/go.py"), "runs go.py, which is not followed"),
        (job("$(pick) all"), "runs a computed command"),
        (job({"uses": "actions/checkout@v4"}, {"uses": "a/b@v1"}), "uses a/b, which is not"),
    ],
)
def test_a_job_that_cannot_be_expressed_is_listed(added, files, reason):
    text = added(files)
    assert not entries(text) and reason in text.partition("# - test in ci.yml: ")[2]


def test_the_nearest_base_stands_in_for_a_container(added):
    script = "docker run --rm -v $PWD:/src -w /src cuda:12.4.1-rockylinux9 sh -c 'cmake /src; make'"
    text = added(job(script))
    assert entries(text) == [
        {"base": "ubuntu:22.04", "compiler": "gcc-11", "cuda": "12.4", "cmake": "3.31"}
    ]
    assert "rockylinux9 is no base of envgen's, so ubuntu:22.04 stands in" in text


def test_no_entry_holds_a_secret_or_needs_consent(added):
    text = added(
        job(
            "pip install own --index-url https://me:s3cret@own.invalid/simple",
            "conda install -c acme kernels",
            "cmake -DA=${{ secrets.A }} -DB=https://me:s3cret@b.invalid -DC=/opt/c -DD='#: [d' .",
            "make",
        )
    )
    (entry,) = entries(text)
    assert entry["project"] == {"options": ["-DD=#: [d"]} and "packages" not in entry
    assert "left out: kernels, A, B, C, own" in text and "s3cret" not in text


def test_a_job_with_no_cuda_turns_off_the_drafts(added):
    draft = "matrix: {cuda: 12.4}\nproject: {options: [-DUSE_CUDA=ON, -DTESTS=ON]}\n"
    (entry,) = entries(added(job("cmake -DTESTS=ON . && make", env={"CC": "gcc-14"}), draft))
    assert (entry["cuda"], entry["project"]) == ("none", {"options": ["-DUSE_CUDA=OFF"]})


def test_a_preset_gives_its_compiler_and_gets_a_cmake_that_reads_it(added):
    presets = {
        "version": 12,
        "configurePresets": [{"name": "a", "cacheVariables": {"CMAKE_CXX_COMPILER": "clang++-17"}}],
        "workflowPresets": [{"name": "all", "steps": [{"type": "configure", "name": "a"}]}],
    }
    files = job("cmake --workflow --preset all") | {"CMakePresets.json": json.dumps(presets)}
    assert entries(added(files)) == [
        {"base": "ubuntu:24.04", "compiler": "clang-17", "cmake": "4.4", "project": {"preset": "a"}}
    ]


def test_cibuildwheel_gives_each_python_that_it_names(added):
    files = job({"uses": "pypa/cibuildwheel@v3", "env": {"CIBW_BUILD": "cp3{10,13}-*"}})
    found = entries(added(files, system="python", file="setup.py"))
    assert [(each["compiler"], each["python"]) for each in found] == [
        ("gcc-14", "3.10"),
        ("gcc-14", "3.13"),
    ]


def test_a_job_with_another_build_system_names_it_unless_the_options_would_clash(added):
    files = job("meson setup build -Dall=true && ninja -C build") | {"meson.build": ""}
    (entry,) = entries(added(files))
    assert entry["project"] == {"system": "meson", "options": ["-Dall=true"]}
    text = added(files, DRAFT + "project: {options: [-DTESTS=ON]}\n")
    assert not entries(text) and "--system meson" in text


@pytest.mark.parametrize(
    ("files", "axes"),
    [
        (job("module load gcc/12.3.0 cuda/12.4.1", BUILD), {"compiler": "gcc-12", "cuda": "12.4"}),
        (job(BUILD, "module load gcc/12"), {"compiler": "gcc-13"}),
        (job("uv venv --python 3.13t", BUILD), {"python": "3.13t"}),
        (job("pyenv global 3.9.1", BUILD), {"python": "3.9"}),
        (
            job("v=$(echo 12.6 | tr . -); $(as_root) apt install cuda-nvcc-$v", BUILD),
            {"cuda": "12.6"},
        ),
        (
            job("apt install cuda-12-6", f"export CUDA_HOME=/usr/local/cuda-12.4; {BUILD}"),
            {"cuda": "12.6"},
        ),
        (job("cmake -DUSE_CUDA=OFF -DCUDA_ROOT=/usr/local/cuda-12.4 . && make"), {"cuda": None}),
        (job("python build.py --use_cuda --cuda_version 12.6"), {"cuda": "12.6"}),
        (job(BUILD, container="nvidia/pytorch:25.01-py3"), {"cuda": "any"}),
        (job("conda install -c nvidia/label/cuda-12.6.0 cuda-toolkit", BUILD), {"cuda": "12.6"}),
        (
            job(
                "if command -v yum; then yum install cuda-12-4; fi", BUILD, container="almalinux:9"
            ),
            {"cuda": "12.4"},
        ),
        (job("conda install cxx-compiler", BUILD), {"compiler": "gcc@conda"}),
        (job(BUILD, container="i386/debian:12"), {"base": "debian:12", "target": "i686"}),
        (
            job({"uses": "a/setup-fortran@v1", "with": {"version": 12}}, BUILD),
            {"compiler": "gcc-12"},
        ),
        (job({"uses": "a/setup-mpi@v1", "with": {"mpi": "openmpi"}}, BUILD), {"mpi": "openmpi"}),
        (
            job(BUILD, **{"runs-on": "${{ vars.RUNNER || 'ubuntu-22.04' }}"}),
            {"base": "ubuntu:22.04"},
        ),
        (job("sh cuda_12.8.0_570.1_linux.run --silent", BUILD), {"cuda": "12.8"}),
        (job("apt install nvidia-cuda-toolkit", BUILD), {"cuda": "12.0", "base": "ubuntu:22.04"}),
        (
            job("echo /usr/lib/llvm-17/bin >>$GITHUB_PATH", f"export CC=clang; {BUILD}"),
            {"compiler": "clang-17"},
        ),
        (
            job("source /opt/rh/gcc-toolset-12/enable", BUILD, container="rockylinux:8"),
            {"compiler": "gcc-12"},
        ),
        (job(BUILD, container="own/rocm:gnu11"), {"compiler": "gcc-11"}),
        (job(BUILD, container="own/tools:2"), {"base": "debian:12"}),
        (job(BUILD, strategy={"matrix": {"cuda-version": ["12.6.3"]}}), {"cuda": "12.6"}),
        (job(BUILD, env={"CUDA_VERSION": "12.6"}), {"cuda": None}),
        (job("CXX=icpx cmake -DUSE_SYCL=ON . && make"), {"compiler": "icx"}),
        (job("./configure --compiler clang && make") | {"configure": ""}, {"compiler": "clang-18"}),
        (
            job("cmake --toolchain t.cmake . && make")
            | {"t.cmake": "set(CMAKE_CXX_COMPILER g++-12)"},
            {"compiler": "gcc-12"},
        ),
        (
            job("cmake --toolchain t.cmake . && make")
            | {"t.cmake": 'set(V 17)\n  find_program(CMAKE_CXX_COMPILER NAMES "clang++-${V}")'},
            {"compiler": "clang-17"},
        ),
        (
            job("cmake --toolchain t.cmake . && make") | {"t.cmake": "set(CMAKE_CXX_STANDARD 20)"},
            {"compiler": "gcc-13"},
        ),
        (
            job(
                BUILD,
                container="cuda:12.2.2-ubuntu22.04",
                env={"CXX": "clang++-18", "CUDACXX": "clang++-18"},
            ),
            {"compiler": "clang-18", "cuda": "12.2", "cuda_compiler": "clang"},
        ),
        (
            job("conda env create -f e.yml", BUILD) | {"e.yml": "dependencies: [python =3.10]"},
            {"python": "3.10"},
        ),
    ],
)
def test_what_chooses_the_toolchain(added, files, axes):
    (entry,) = entries(added(files))
    assert {axis: entry.get(axis) for axis in axes} == axes


def test_a_matrix_from_a_file_or_by_the_event(added):
    plan = {"id": "a", "run": 'echo "m=$(jq -c .linux ci/all.json)" >> $GITHUB_OUTPUT'}
    written = "${{ fromJSON(github.event_name == 'push' && needs.plan.outputs.m || '[11]') }}"
    jobs = {
        "test": {
            "needs": "plan",
            "strategy": {"matrix": {"v": written}},
            "steps": [{"run": "export CXX=g++-${{ matrix.v }}; " + BUILD}],
        },
        "plan": {"outputs": {"m": "${{ steps.a.outputs.m }}"}, "steps": [plan]},
    }
    files = {WORKFLOW: json.dumps({"on": "push", "jobs": jobs}), "ci/all.json": '{"linux": [13]}'}
    assert [each["compiler"] for each in entries(added(files))] == ["gcc-13", "gcc-11"]


def test_a_dockerfile_and_the_container_that_it_gives(added):
    dockerfile = """ARG CUDA=11.8.0
        FROM nvidia/cuda:${CUDA}-devel-ubuntu22.04 AS tools
        RUN --mount=type=cache,target=/c apt-get install -y \\
            # for the tests
            libpng-dev
        ENV CXX=g++-12
        COPY . /src
        WORKDIR /src
        RUN cmake -DA=1 . && make
        FROM tools
        RUN cmake -DLATER=1 . && make
    """
    files = job(
        "docker build -f ci/Dockerfile --build-arg CUDA=12.4.1 --target tools -t own .",
        "docker run -d --name box own sleep 100",
        "docker exec -i box bash <<END\ncmake -DB=1 . && make\nEND",
    )
    found = entries(added(files | {"ci/Dockerfile": dockerfile}))
    assert [each.pop("project")["options"] for each in found] == [["-DA=1"], ["-DA=1", "-DB=1"]]
    same = {"base": "ubuntu:22.04", "compiler": "gcc-12", "cuda": "12.4"}
    assert found == [same | {"packages": {"apt": ["libpng-dev"]}}] * 2


def test_a_pixi_task_in_its_locked_environment(added):
    manifest = """
        [tasks]
        configure = {cmd = "cmake -DA=$A .", env = {A = "1"}}
        build = {cmd = ["cmake", "--build", "."], depends-on = ["configure"]}
        [feature.old.dependencies]
        python = "3.10.*"
        [environments]
        old = ["old"]
    """
    lock = "environments:\n  old:\n    packages:\n      linux-64:\n"
    lock += "      - conda: c/gxx_linux-64-12.4.0-h"
    (entry,) = entries(
        added(job("pixi run -e old build") | {"pixi.toml": manifest, "pixi.lock": lock})
    )
    assert (entry["compiler"], entry["python"]) == ("gcc-12", "3.10")
    assert entry["project"] == {"options": ["-DA=1"]}


def test_cibuildwheels_settings_in_pyproject(added):
    pyproject = """
        project = {name = "a", requires-python = ">=3.12"}
        [tool.cibuildwheel]
        skip = ["cp314*", "cp312-*aarch64"]
        linux = {archs = ["auto", "aarch64"], environment = {USE_FAST = "1"}}
        overrides = [{select = "cp312-*", before-all = "dnf install gcc-toolset-12"}]
    """
    text = added(
        job("pipx run cibuildwheel") | {"pyproject.toml": pyproject},
        system="python",
        file="setup.py",
    )
    assert [(e["python"], e["compiler"], e.get("platform"), e["env"]) for e in entries(text)] == [
        ("3.12", "gcc-12", None, {"USE_FAST": "1"}),
        ("3.13", "gcc-14", None, {"USE_FAST": "1"}),
        ("3.13", "gcc-14", "linux/arm64", {"USE_FAST": "1"}),
    ]
    assert "is for musl" in text


def test_a_subdirectory_gets_an_entry_unless_the_job_also_builds_the_top(added):
    files = {"tool/Makefile": ""}
    (entry,) = entries(added(job("make -C tool -j 4 DIM=2 fast") | files))
    project = {
        "system": "make",
        "directory": "tool",
        "options": ["DIM=2"],
        "build_targets": ["fast"],
    }
    assert entry["project"] == project
    text = added(job(BUILD, "make -C tool") | files)
    assert len(entries(text)) == 1 and "left out: its build of tool" in text


def test_a_build_inside_a_script_keeps_its_toolchain_and_says_so(added):
    text = added(job("python tools/build.py -DA=1", env={"CXX": "g++-12"}))
    (entry,) = entries(text)
    assert (entry["compiler"], entry["project"]) == ("gcc-12", {"options": ["-DA=1"]})
    assert "left out: what build.py sets" in text


def test_variables_that_the_build_files_read_are_kept(added):
    env = {"OWN_MODE": "2", "OTHER": "1", "CXXFLAGS": "-Wall -I/opt/own"}
    text = added(job(BUILD, env=env) | {"CMakeLists.txt": "set(MODE $ENV{OWN_MODE})"})
    assert entries(text)[0]["env"] == {"OWN_MODE": "2", "CXXFLAGS": "-Wall"}
    assert "left out: a part of CXXFLAGS" in text


@pytest.mark.parametrize(
    "files",
    [
        job("docker build .") | {"Dockerfile": "FROM a\nCOPY . /s\nWORKDIR /s\nRUN docker build ."},
        job("docker compose up a")
        | {"compose.yml": "services: {a: {command: docker compose up a}}"},
        {".gitlab-ci.yml": "a: {trigger: {include: .gitlab-ci.yml}}"},
        job("pixi run a") | {"pixi.toml": 'tasks.a.depends-on = ["a", "a"]'},
        job("pixi run a") | {"pixi.toml": "a" + ".a" * 100_000 + " = 1"},
    ],
)
def test_endless_files_end_with_a_note(tmp_path, files):
    write_files(tmp_path, {"CMakeLists.txt": "", **files})
    _, notes = with_ci_entries(DRAFT, tmp_path, "cmake", System(), live=False)
    assert "passed over" in notes[0]


IN_JAMMY = "ubuntu:22.04 sh ci/all.sh"


@pytest.mark.parametrize(
    "script",
    [
        "srun -N 1 --gpus=1 bash ci/all.sh",
        "uv run --with ninja ci/all.sh",
        "cmake -DA=1 . && ctest -D ExperimentalBuild",
        "cmake -DA=1 . && cpack -G TGZ",
        "su builder -c ci/all.sh",
        "scl enable own 'bash ci/all.sh'",
        "export PATH=$PWD/ci:$PATH; all.sh",
        "cd /__w/own/own && ci/all.sh",
        "mkdir b-$RANDOM; cd b-$RANDOM; command cmake .. -DA=1; bear -- make",
        'case "$SET_BY_AN_ACTION" in a) ;; *) exit 1;; esac; ci/all.sh',
        "set -a; N=1; set +a; sh -c 'cmake -DA=$N . && make'",
        ". /etc/os-release; [ $ID = ubuntu ] && command -v apt && N=1; cmake -DA=$N . && make",
        f"docker run $(gpu_flags) -v$PWD:/s -w /s {IN_JAMMY}",
        f"docker run --mount type=bind,src=$PWD,dst=/s -w /s {IN_JAMMY}",
        "docker run -d --name c ubuntu; docker cp . c:/s; docker exec -w /s c ci/all.sh",
        "ci/retry 3 bash ci/all.sh",
        "script -e -c 'bash ci/all.sh'",
        "python ci/in_docker.py --image own/ubuntu:22.04 -- bash -c ci/all.sh",
        "git clone $CI_REPOSITORY_URL /copy && /copy/ci/all.sh",
        "cd $(mktemp -d) && cmake -DA=1 $(find_it) && make",
        f"apptainer exec --nv docker://{IN_JAMMY}",
    ],
)
def test_the_ways_to_a_build(added, script):
    (entry,) = entries(added(job(script) | {"ci/all.sh": "cmake -DA=1 . && make"}))
    assert entry["project"] == {"options": ["-DA=1"]}


def test_a_compose_service(added):
    files = {
        "ci/compose.yaml": """
            services:
              tests:
                build: {context: ., args: {RELEASE: "${RELEASE}"}}
                environment: {CXX: "g++-${GCC:-11}"}
                volumes: ["..:/s"]
                command: sh -c "cmake /s -DA=$$N && make"
        """,
        "ci/.env": "RELEASE=22.04\nGCC=10\n",
        "ci/Dockerfile": "ARG RELEASE\nFROM ubuntu:$RELEASE\n",
    }
    script = "GCC=12 docker compose -f ci/compose.yaml run --rm -e N=1 tests"
    assert entries(added(job(script) | files)) == [
        {"base": "ubuntu:22.04", "compiler": "gcc-12", "project": {"options": ["-DA=1"]}}
    ]


@pytest.mark.parametrize(
    ("script", "project"),
    [
        ("python -m build --sdist && pip install dist/*.tar.gz", None),
        ("uvx --from build pyproject-build --wheel", None),
        ("pip install -e bindings", {"system": "python", "directory": "bindings"}),
        ("python setup.py bdist_wheel -- -DA=1", {"options": ["-DA=1"]}),
        ("spin build -- -Da=1", {"options": ["--config-settings=setup-args=-Da=1"]}),
    ],
)
def test_the_ways_to_build_a_python_package(added, script, project):
    files = job(script) | {"bindings/setup.py": ""}
    (entry,) = entries(added(files, system="python", file="setup.py"))
    assert entry.get("project") == project


def test_bazels_own_flags_and_compiler(added):
    files = job("bazelisk coverage --repo_env=CC=clang-17 --//lib:fast -c opt //...")
    (entry,) = entries(added(files, system="bazel", file="MODULE.bazel"))
    assert entry["compiler"] == "clang-17"
    assert entry["project"] == {"options": ["--//lib:fast", "--compilation_mode=opt"]}


@pytest.mark.parametrize(
    "steps",
    [
        ["cmake -DA=${{ github.event_name == 'push' && 1 || 2 }} . && make"],
        ["cmake -DA=${{ github.repository != 'own/own' && 2 || 1 }} . && make"],
        [
            {"id": "a", "run": 'echo "::set-output name=n::1"'},
            "cmake -DA=${{ steps.a.outputs.n }} .; make",
        ],
        [{"run": "cmake `\n -DA=1 .\ncmake --build .", "shell": "pwsh"}],
        [{"uses": "own/actions/build-it@v1", "with": {"config-options": "-DA=1"}}],
        [{"uses": "a/run-cmake@v10", "with": {"configurePresetAdditionalArgs": "['-DA=1']"}}],
        [
            {
                "uses": "a/run-on-arch-action@v3",
                "with": {"arch": "aarch64", "run": "cmake -DA=1 .; make"},
            }
        ],
        ["cmake --preset conan-release -DA=1 && cmake --build --preset conan-release"],
    ],
)
def test_the_steps_that_build(added, steps):
    (entry,) = entries(added(job(*steps)))
    assert entry["project"] == {"options": ["-DA=1"]}


def test_the_known_part_of_a_computed_matrix(added):
    written = {"cxx": ["g++-12", "g++-14"], "n": "${{ fromJSON(needs.plan.outputs.n) }}"}
    script = "CXX=${{ matrix.cxx }} cmake -DN=${{ matrix.n }} . && make"
    text = added(job(script, strategy={"matrix": written}))
    assert [each["compiler"] for each in entries(text)] == ["gcc-12", "gcc-14"]
    assert "left out: the computed part of its matrix, N" in text


def test_a_script_that_another_repositorys_workflow_runs(added):
    inputs = {"script": BUILD, "container_image": "cuda:12.6.3-ubuntu22.04"}
    jobs = {
        name: {"uses": f"own/shared/{name}.yml@v1", "with": inputs} for name in ("any", "macos")
    }
    text = added({WORKFLOW: json.dumps({"on": "push", "jobs": jobs})})
    assert entries(text) == [{"base": "ubuntu:22.04", "compiler": "gcc-11", "cuda": "12.6"}]
    assert "left out: what any.yml sets" in text


def test_a_child_pipeline_gets_the_variables_of_its_trigger(added):
    files = {
        ".gitlab-ci.yml": "start: {variables: {CXX: g++-11}, trigger: {include: ci/child.yml}}",
        "ci/child.yml": f"variables: {{CXX: g++}}\ntest: {{image: 'debian:12', script: {BUILD}}}",
    }
    assert entries(added(files)) == [{"base": "debian:12", "compiler": "gcc-11"}]


def test_the_drafts_options_move_to_an_entry_of_its_own_if_they_clash(added, tmp_path):
    draft = DRAFT + "project:\n  options:\n    - -DTESTS=ON  # why\n"
    text = added(job("meson setup build && ninja -C build") | {"meson.build": ""}, draft)
    own, other = matrix.load(tmp_path / "envgen.yaml").environments
    assert (list(own.project.options), list(other.project.options)) == (["-DTESTS=ON"], [])
    assert other.project.system == "meson" and "# why" in text


def test_a_job_that_waits_for_an_unknown_decision_is_taken_to_run(added):
    script = "if git diff | grep src; then echo go=true; else echo go=false; fi >> $GITHUB_OUTPUT"
    jobs = {
        "plan": {
            "outputs": {"go": "${{ steps.a.outputs.go }}"},
            "steps": [{"id": "a", "run": script}],
        },
        "test": {
            "needs": "plan",
            "if": "needs.plan.outputs.go == 'true'",
            "steps": [{"run": BUILD}],
        },
    }
    assert entries(added({WORKFLOW: json.dumps({"on": "push", "jobs": jobs})}))
