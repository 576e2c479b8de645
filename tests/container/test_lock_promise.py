"""The core promise: a lock gives the same files, moves when asked, and is all that prune keeps."""

import json
import os
import shutil
from pathlib import Path

from envgen.engine import images
from support import ROOT, envgen, envgen_json
from support.projects import WIDE, lay_out, result_of, volumes_under

CUDA = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.18)
        project(kernel CUDA)
        add_executable(kernel kernel.cu)
        enable_testing()
        add_test(NAME kernel COMMAND kernel)
        add_test(NAME python COMMAND python -c "import pytest")
    """,
    "kernel.cu": "__global__ void fill(int *to) { *to = 1; }\nint main() {}\n",
}


def test_an_image_of_apt_conda_pip_and_cuda_packages_works_and_verifies(wide_folder):
    lay_out(wide_folder, CUDA, **WIDE)
    assert result_of(wide_folder, "--locked")["tests"]["passed"] == 2
    assert result_of(wide_folder, "--no-cache")["compile_cache"] == {"hits": 1, "misses": 0}
    (found,) = envgen_json("verify", "--locked", "--offline", cwd=wide_folder)["images"]
    assert found["differences"] == [] and found["files"] > 10_000


def test_only_an_update_moves_a_version(empty_folder):
    def relock(six, *arguments):
        envgen("lock", *arguments, cwd=lay_out(empty_folder, packages={"pip": [six]}))
        lock = json.loads((empty_folder / "envgen.lock").read_bytes())
        (version,) = (file["version"] for file in lock["files"] if file["name"] == "six")
        return version

    assert relock("six==1.15.0") == relock("six") == "1.15.0"
    assert relock("six", "--update") > "1.15.0"


def test_a_lock_of_version_1_builds_and_keeps_its_packages(tmp_path):
    folder = shutil.copytree(ROOT / "tests/golden/version-1-d22de08/real", tmp_path / "real")
    old = (folder / "envgen.lock").read_bytes()
    (first,) = envgen_json("build", "real-std-17", "--locked", cwd=folder)["images"]
    envgen("test", "real-std-17", cwd=folder)
    assert (folder / "envgen.lock").read_bytes() == old

    envgen("lock", cwd=folder)
    new = json.loads((folder / "envgen.lock").read_bytes())
    assert (new["version"], new["files"]) == (2, json.loads(old)["files"])
    (second,) = envgen_json("build", "real-std-17", "--locked", cwd=folder)["images"]
    assert (second["image"], second["status"]) == (first["image"], "cached")


def test_a_lock_of_version_2_builds_and_stays_as_it_is(tmp_path):
    folder = shutil.copytree(ROOT / "tests/golden/version-2/real", tmp_path / "real")
    old = (folder / "envgen.lock").read_bytes()
    assert result_of(folder, "real-std-17", "--locked")["tests"]["passed"] == 1
    assert (folder / "envgen.lock").read_bytes() == old


def test_prune_frees_what_no_lock_needs_and_nothing_else(folder, engine, tmp_path):
    envgen("build", cwd=lay_out(folder))
    home = tmp_path / "home"  # prune needs one to itself
    for name in ("store", "seeds", "tools"):
        if (kept := Path(os.environ["ENVGEN_HOME"], name)).exists():
            shutil.copytree(kept, home / name, symlinks=True, copy_function=os.link)
    own = {"env": {"ENVGEN_HOME": home}}
    envgen("build", cwd=folder, **own)
    doomed = shutil.copytree(folder, tmp_path / "doomed")
    result_of(lay_out(doomed, packages={"apt": ["hello"]}, test="hello"), **own)
    (row,) = envgen_json("build", cwd=doomed, **own)["images"]
    assert len(volumes_under(engine, doomed)) == 2  # its build tree and its compile cache

    shutil.rmtree(doomed)
    envgen("prune", **own)

    assert not images.inspect(engine, row["image"]) and not volumes_under(engine, doomed)
    locked = {file["sha256"] for file in json.loads((folder / "envgen.lock").read_bytes())["files"]}
    assert locked <= {path.name for path in home.glob("store/*/*/*")}
    assert len(list(home.glob("known-locks/*"))) == len(list(home.glob("checked/*"))) == 1
    (row,) = envgen_json("build", "--locked", "--offline", cwd=folder, **own)["images"]
    assert row["status"] == "cached"
