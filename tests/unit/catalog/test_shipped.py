"""What real projects need of the shipped matrices."""

import pytest

from envgen import matrix, paths
from support.toolchains import parts

CL_HPP = "/usr/local/include/CL/cl.hpp"


def shipped(name):
    path = paths.BUILTIN_MATRICES / f"{name}.yaml"
    loaded = matrix.load(path, platform="linux/amd64", renew=True)
    return loaded.environments


def part(name, toolchain):
    return parts(toolchain)[name]


def test_the_distributions_mkl_has_a_root_in_intels_layout():
    mkl = part("mkl", "blas=mkl provider=apt")
    assert mkl.env == {"MKLROOT": "/opt/intel/mkl"}
    assert mkl.paths["CMAKE_INCLUDE_PATH"] == ("/usr/include/mkl",)
    assert "ln -s /usr/include/mkl /opt/intel/mkl/include" in mkl.setup
    assert "ln -s . /opt/intel/mkl/lib/intel64" in mkl.setup


def test_conda_forges_mkl_has_lib_intel64():
    mkl = part("mkl", "blas=mkl provider=conda")
    assert mkl.env == {"MKLROOT": "/opt/conda"}
    assert mkl.setup == ("test -e /opt/conda/lib/intel64 || ln -s . /opt/conda/lib/intel64",)


@pytest.mark.parametrize("provider", ["apt", "conda"])
def test_mkls_check_tries_the_root_and_cmakes_search(provider):
    check = part("mkl", f"blas=mkl provider={provider}").check
    assert '"$MKLROOT"/lib{,/intel64}' in check
    assert "find_path(HEADERS mkl_cblas.h)" in check
    assert "expect_version" in check


@pytest.mark.parametrize("provider", ["apt", "conda"])
def test_opencl_has_the_retired_header(provider):
    pocl = part("pocl", f"opencl=pocl provider={provider}")
    assert CL_HPP in pocl.files
    assert "#include <CL/cl.hpp>" in pocl.check


def test_bazel_has_patch():
    environments = shipped("larq-compute-engine")
    assert ["patch" in each.recipe.packages.apt for each in environments] == [True] * 2


def test_the_cmake_of_onnxruntime():
    versions = [
        each.version
        for environment in shipped("onnxruntime")
        for each in environment.recipe.parts
        if each.name == "cmake"
    ]
    assert versions == ["3.31"] * 10


def test_the_python_packages_of_chainer_compiler():
    environments = shipped("chainer-compiler")
    assert len(environments) == 8
    for each in environments:
        assert each.toolchain["python"] == "3.7"
        bounded = {"numpy<1.20", "onnx<1.7", "protobuf<3.21", "setuptools<60"}
        assert bounded <= set(each.recipe.packages.pip)
