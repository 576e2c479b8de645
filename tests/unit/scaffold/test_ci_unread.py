"""Builds behind broken scripts, containers, Spack, and programs that cannot be read."""

import pytest

BUILD = "cmake -B b -DA=1 && cmake --build b"


def options(found):
    return [entry.get("project", {}).get("options", []) for entry in found]


@pytest.mark.parametrize(
    "broken",
    ["echo it's", "echo $(a", "a=(1 2", "echo a (b)", "fi", "[[ a", "f() {\nif a; then b\n}"],
)
def test_a_part_that_cannot_be_parsed_loses_only_itself(entries, checkout, broken):
    script = f"{broken}\n{BUILD}\n" + "f\n" * broken.startswith("f(")
    assert options(entries("sh go.sh", files={"go.sh": script})) == [["-DA=1"]]
    assert "a part of go.sh that cannot be parsed" in (checkout / "envgen.yaml").read_text()


def test_images_that_hide_their_compilers_do_not_share_an_entry(entries):
    matrix = {"matrix": {"year": [2024, 2025], "shard": [1, 2]}}
    assert len(entries(BUILD, container="team/ci:${{ matrix.year }}", strategy=matrix)) == 2


def test_any_key_of_the_matrix_may_name_an_images_compiler(entries):
    rows = [{"year": 2024, "about": "gcc11"}, {"year": 2025, "about": "clang15"}]
    strategy = {"matrix": {"include": rows}}
    found = entries(BUILD, container="team/ci:${{ matrix.year }}", strategy=strategy)
    assert [each["compiler"] for each in found] == ["gcc-11", "clang-15"]


def test_a_spack_environment_that_develops_the_checkout(entries):
    files = {
        "ci/gpu.yaml": """
            spack:
              specs: ['other-name@main +cuda cxxflags="-O1 -g" ^cuda@12.4']
              packages: {all: {variants: [build_type=Debug]}}
        """,
        "Dockerfile": """
            FROM ubuntu:24.04
            COPY ci/gpu.yaml /env/spack.yaml
            COPY README /env/
            COPY . /src
            RUN spack config add "packages:cxx:require:'gcc@12'"
            RUN spack env create --with-view /view ci /env/spack.yaml
            RUN spack -e ci install --only=dependencies
            RUN spack -e ci develop --path /src other-name@main
            RUN spack -e ci --config a:b install --jobs 2
        """,
        "README": "",
    }
    [entry] = entries("docker build .", files=files)
    assert (entry["compiler"], entry["cuda"]) == ("gcc-12", "12.4")
    assert options([entry]) == [["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS=-O1 -g"]]


def test_a_dockerfile_that_clones_the_project(entries):
    text = f"FROM debian:12\nARG URL\nRUN git clone $URL\nWORKDIR /home/me/widget\nRUN {BUILD}"
    step = "docker build --build-arg URL=${{ github.server_url }}/${{ github.repository }} ci"
    assert options(entries(step, files={"ci/Dockerfile": text})) == [["-DA=1"]]


def test_a_container_runs_when_it_is_started(entries):
    script = "docker create --name c -w /s debian:12 sh /s/go.sh; docker cp -a . c:/s"
    assert entries(script, files={"go.sh": BUILD}) == []
    assert options(entries(f"{script}; docker start -a c")) == [["-DA=1"]]


def test_a_driver_in_another_language(entries, checkout):
    files = {"tools/drive.py": "import steps"}
    [entry] = entries("python3 tools/drive.py build -t debug", files=files, container="t/ci:gcc-11")
    assert (entry["compiler"], options([entry])) == ("gcc-11", [["-DCMAKE_BUILD_TYPE=Debug"]])
    assert "its options are not known" in (checkout / "envgen.yaml").read_text()
    assert entries("python3 tools/drive.py upload -o build/out") == []


@pytest.mark.parametrize(("language", "count"), [("c-cpp", 1), ("python", 0)])
def test_codeql_builds_c_and_cpp(entries, language, count):
    checkout = {"uses": "actions/checkout@v4"}
    init = {"uses": "github/codeql-action/init@v4", "with": {"languages": language}}
    autobuild = {"uses": "github/codeql-action/autobuild@v4"}
    assert len(entries(checkout, init, autobuild)) == count
    assert options(entries("cmake -B b -DA=1", init, autobuild)) == [["-DA=1"]] * count
    init["with"]["build-mode"] = "autobuild"
    assert len(entries(checkout, init)) == count


def test_the_command_that_an_unknown_action_is_given(entries):
    scan = {"uses": "someone/scan@v1", "with": {"command": "cmake --build b"}}
    assert options(entries("cmake -B b -DA=1", scan)) == [["-DA=1"]]


def test_tests_of_a_built_wheel_have_no_entry(entries):
    download = {"uses": "actions/download-artifact@v4", "with": {"path": "dist"}}
    assert len(entries("nox -s tests", system="python")) == 1
    assert entries(download, "nox -s tests", system="python") == []


def test_a_linters_script_is_no_build(entries):
    lint = {"runs-on": "ubuntu-24.04", "steps": [{"run": "python3 build_lists.py"}]}
    assert entries(others={"lint": lint}, files={"build_lists.py": ""}) == []


def test_a_long_hook_is_read_to_its_end(entries, checkout):
    hook = f"echo '{'x' * 3000}'; apt-get install zlib1g-dev"
    env = {"CIBW_BUILD": "cp312-manylinux_x86_64", "CIBW_BEFORE_ALL": hook}
    assert entries({"run": "cibuildwheel", "env": env}, system="python")
    assert "cannot be parsed" not in (checkout / "envgen.yaml").read_text()
