"""The core promise: a lock of any version gives an image that works."""

import json
import shutil

from support import ROOT, envgen, envgen_json
from support.projects import WIDE, lay_out, result_of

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


def test_an_image_of_apt_conda_pip_and_cuda_packages_works(wide_folder):
    lay_out(wide_folder, CUDA, **WIDE)
    assert result_of(wide_folder, "--locked")["tests"]["passed"] == 2
    assert result_of(wide_folder, "--no-cache")["compile_cache"] == {"hits": 1, "misses": 0}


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
