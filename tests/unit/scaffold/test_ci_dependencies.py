"""What a job fetches and builds before the project, and what its entry makes of that."""

import shlex
import subprocess
import tarfile
import zipfile

import pytest

from envgen.layout import PREFIX
from support import write_files
from support.servers import serving

BUILD = "cmake -B build && cmake --build build"
CLONE = "git clone -b v1.2 https://a.invalid/mesh.git"
INSTALL = "cmake -S mesh -B b && cmake --build b && sudo cmake --install b"


def setup_of(entry):
    """The commands, with P for the prefix, and less the making of directories."""
    text = " && ".join(entry["project"]["setup"]).replace('"$ENVGEN_PREFIX"', "P")
    return [each for each in text.split(" && ") if not each.startswith(("mkdir", "rm"))]


def test_a_clone_is_installed_into_the_prefix_and_the_project_is_sent_there(entries):
    script = f"""
        {CLONE} && mkdir mesh/out && cd mesh/out
        cmake .. -D CMAKE_INSTALL_PREFIX=$GITHUB_WORKSPACE/../deps -D FAST=ON -D Z=/opt/z
        make -j 4 && make test && make install
    """
    project = "cmake . -DMESH_DIR=../deps/lib '-DCMAKE_C_FLAGS=-I'$PWD/mesh/include; make"
    (entry,) = entries(script, project)
    assert setup_of(entry) == [
        "git clone --branch=v1.2 https://a.invalid/mesh.git P/src/mesh",
        "cd P/src/mesh/out",
        "cmake .. -DCMAKE_INSTALL_PREFIX=P -DFAST=ON",
        'make -j "$ENVGEN_JOBS"',
        "make install",
    ]
    options = [f"-DMESH_DIR={PREFIX}/lib", f"-DCMAKE_C_FLAGS=-I{PREFIX}/src/mesh/include"]
    assert entry["project"]["options"] == options


@pytest.mark.parametrize(
    ("script", "last"),
    [
        ("cd mesh; ./configure; sudo make install", ["./configure --prefix=P", "make install"]),
        ("cd mesh; make install A=1", ["make install A=1 PREFIX=P prefix=P"]),
        ("meson setup b mesh; ninja -C b install", ["ninja -C P/src/mesh-build1 install"]),
        (INSTALL, ["cmake --install P/src/mesh-build1"]),
        ("sudo cp -r mesh/api /usr/local/include", ["cp -r P/src/mesh/api P/include"]),
        (
            "cd mesh; CC=mpicc ./configure CXX=g++-9; make",
            ['CC=mpicc ./configure CXX="$CXX"', "make"],
        ),
        ("pip install ./mesh", ["pip install P/src/mesh"]),
    ],
)
def test_an_installation_for_the_whole_machine_goes_to_the_prefix(entries, script, last):
    (entry,) = entries(CLONE, script, BUILD)
    assert setup_of(entry)[-len(last) :] == last


def test_another_repository_that_an_action_checks_out(entries):
    given = {"repository": "own/mesh", "ref": "0123abcd", "path": "mesh"}
    (entry,) = entries({"uses": "actions/checkout@v4", "with": given}, INSTALL, BUILD)
    assert setup_of(entry)[1] == "git -C P/src/mesh checkout 0123abcd"


@pytest.mark.parametrize(
    ("file", "unpack"), [("mesh-1.2.tar.gz", "tar xf *.tar.gz"), ("v1.2.zip", "unzip v1.2.zip")]
)
def test_the_commands_for_an_archive_run_and_keep_text_as_text(entries, tmp_path, file, unpack):
    script = '#!/bin/sh\nprintf "%s\\n" "$@" "flags=$CFLAGS" >"${2#*=}/told"\n'
    served = write_files(tmp_path / "served", {"Mesh-1.2/configure": script, "mesh/archive/a": ""})
    (served / "Mesh-1.2/configure").chmod(0o755)
    with tarfile.open(served / "mesh/archive/mesh-1.2.tar.gz", "w:gz") as tar:
        tar.add(served / "Mesh-1.2", "Mesh-1.2")
    with zipfile.ZipFile(served / "mesh/archive/v1.2.zip", "w") as archive:
        archive.write(served / "Mesh-1.2/configure", "Mesh-1.2/configure")
    text = "--name=$(touch ran); 'a\""
    with serving(served) as server:
        (entry,) = entries(
            f"wget {server.url}/mesh/archive/{file}; {unpack}; cd Mesh-*\n"
            f"./configure {shlex.quote(text)} --prefix ~/mesh; make -f /dev/null -q install",
            f"export CFLAGS=-Werror MESH_HOME=$HOME/mesh; {BUILD}",
        )
        env = {"ENVGEN_PREFIX": str(tmp_path / "a prefix"), "PATH": "/usr/bin:/bin", **entry["env"]}
        for command in entry["project"]["setup"] * 2:
            command = command.partition(" && CFLAGS='' make")[0]
            subprocess.run(["bash", "-ec", command], cwd=tmp_path, env=env, check=True)
    told = (tmp_path / "a prefix/told").read_text().splitlines()
    assert told == [text, f"--prefix={tmp_path}/a prefix", "flags="]
    assert entry["env"] == {"CFLAGS": "-Werror", "MESH_HOME": PREFIX}


def test_what_is_only_unpacked_is_carried_if_the_build_is_pointed_at_it(entries):
    fetch = "curl -L https://a.invalid/mesh-1.2-linux.tgz | tar xz"
    path = "export LD_LIBRARY_PATH=$PWD/mesh-1.2-linux/lib:/opt/lib"
    (entry,) = entries(fetch, f"{path}; {BUILD}")
    assert entry["env"] == {"LD_LIBRARY_PATH": f"{PREFIX}/src/mesh/lib:$LD_LIBRARY_PATH"}
    (entry,) = entries(fetch, "ls mesh-1.2-linux", BUILD)
    assert "project" not in entry


def test_vcpkg_comes_with_its_toolchain_file(entries):
    script = "git clone https://a.invalid/vcpkg; vcpkg/bootstrap-vcpkg.sh"
    (entry,) = entries(script, "cmake . --toolchain vcpkg/vcpkg.cmake -DVCPKG_A=1; make")
    toolchain = f"-DCMAKE_TOOLCHAIN_FILE={PREFIX}/src/vcpkg/vcpkg.cmake"
    assert entry["project"]["options"] == [toolchain, "-DVCPKG_A=1"]


@pytest.mark.parametrize(("version", "axis"), [("4.1.6", "openmpi-4.1"), ("1.10.7", None)])
def test_an_axis_stands_for_a_release_that_it_lists(entries, version, axis):
    script = f"wget https://a.invalid/openmpi-{version}.tgz; tar xf *.tgz; cd openmpi-{version}"
    (entry,) = entries(f"{script}; ./configure; make install", BUILD)
    assert (entry.get("mpi"), "project" in entry) == (axis, axis is None)


@pytest.mark.parametrize(
    "step",
    [
        "git clone https://me:s3cret@a.invalid/mesh",
        "git clone https://${{ secrets.A }}@a.invalid/mesh",
        "git clone git@a.invalid:own/mesh",
        "git clone -b $(newest) https://a.invalid/mesh",
        "git clone https://a.invalid/mesh; git -C mesh checkout $(newest)",
        "curl -H 'A: s3cret' https://a.invalid/mesh.tgz | tar xz",
        "curl 'https://a.invalid/mesh.tgz?key=s3cret' | tar xz",
        {
            "uses": "actions/checkout@v4",
            "with": {"repository": "own/mesh", "path": "mesh", "token": "${{ secrets.A }}"},
        },
    ],
)
def test_what_needs_a_login_or_is_computed_is_only_named(entries, checkout, step):
    (entry,) = entries(step, INSTALL, BUILD)
    text = (checkout / "envgen.yaml").read_text()
    assert "project" not in entry and "left out: mesh" in text and "s3cret" not in text


def test_a_secret_in_a_dependencys_options_is_left_out(entries, checkout):
    entries(CLONE, "cd mesh; API_KEY=s3cret ./configure --token s3cret --fast; make", BUILD)
    text = (checkout / "envgen.yaml").read_text()
    assert "./configure --fast" in text and "mesh's --token" in text and "s3cret" not in text


@pytest.mark.parametrize(
    "script", ["curl -LO https://a.invalid/mesh-$V.tar.gz; cmake .", "cmake . -DMESH=/opt/$V"]
)
def test_jobs_whose_left_out_parts_differ_are_not_merged(entries, script):
    keys = {"strategy": {"matrix": {"v": ["1.2", "2.0"]}}, "env": {"V": "${{ matrix.v }}"}}
    assert len(entries(f"{script}; make", **keys)) == 2


@pytest.mark.parametrize(
    ("file", "hook", "part"),
    [
        ("CMakeLists.txt", "mkdir b; cd b; cmake -DUSE_CUDA=1 ..; make install", " -DUSE_CUDA=1 "),
        ("configure", "./configure --with-cuda; make install", "--with-cuda --prefix=P"),
    ],
)
def test_the_library_that_a_hook_builds_is_in_each_wheels_setup(entries, file, hook, part):
    env = {"CIBW_BUILD": "cp31[23]-manylinux*", "CIBW_BEFORE_ALL": hook}
    found = entries("cibuildwheel", system="python", files={file: ""}, env=env)
    assert [(each["python"], each["cuda"]) for each in found] == [("3.12", "any"), ("3.13", "any")]
    assert all(part in " ".join(setup_of(each)) for each in found)


def test_another_project_that_is_given_the_checkout_is_listed(entries, checkout):
    assert not entries(CLONE, "cmake -S mesh -B b -DMESH_WIDGET_SRC=$PWD; make -C b")
    assert "gets the checkout as MESH_WIDGET_SRC" in (checkout / "envgen.yaml").read_text()
