"""CUDA 10's recipes. tests/heavy/compilers/test_nvidia_repository.py builds their layout."""

import pytest

from envgen import matrix, paths
from support import envgen
from support.toolchains import parts, refusal, resolved

BIONIC = "base=ubuntu:18.04"


def test_the_shipped_matrix_has_a_cmake_that_links_cublas():
    path = paths.BUILTIN_MATRICES / "cuda10.yaml"
    stub, host = matrix.load(path, platform="linux/amd64", renew=True).environments
    for each in (stub, host):
        assert [part.version for part in each.recipe.parts if part.name == "cmake"] == ["3.31"]
        assert not each.warnings


@pytest.mark.parametrize("cuda", ["10.0", "10.1"])
def test_cupti_is_linked_into_the_toolkit(cuda):
    assert "extras/CUPTI" in " ".join(parts(f"{BIONIC} cuda={cuda}")["cuda"].setup)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("cuda=10.0", "base=ubuntu:18.04 compiler=gcc-7"),
        ("cuda=10.2@nvidia", "base=ubuntu:18.04 compiler=gcc-8"),
        ("cuda=10.0 compiler=clang", "base=ubuntu:18.04 compiler=clang-6"),
        ("cuda=11.2", "base=debian:11 compiler=gcc-10"),
    ],
)
def test_the_advice_for_a_release_that_is_listed_on_another_base_names_that_base(text, hint):
    advice = refusal(text).partition(" Nearest that work: ")[2]
    assert hint in advice
    for change in advice.rstrip(".").split("; "):
        resolved(f"{text} {change}")


def test_cuda_10_0_has_a_clang_under_the_names_of_its_time():
    clang = parts(f"{BIONIC} cuda=10.0 compiler=clang-6")["clang"]
    assert clang.packages.apt == ("clang-6.0", "libomp-dev")
    assert "ln -s /usr/bin/clang++-6.0 /usr/local/bin/clang++" in clang.setup


def test_a_dev_container_that_vs_code_refuses_is_written_with_a_warning(tmp_path):
    done = envgen("export", "devcontainer", "cuda10-stub", "default-opencv", cwd=tmp_path)
    (warning,) = done.stderr.splitlines()
    assert warning.startswith("warning: cuda10-stub: VS Code's server needs glibc 2.28")
    assert len(list(tmp_path.glob(".devcontainer/*/Dockerfile"))) == 2
