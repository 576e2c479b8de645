import pytest

from envgen.lock.absent import SolverIndex, absent_versions
from envgen.model import Packages
from support.toolchains import resolved

INDEXES = {
    "apt": {
        "g++-11": ["11.3.0-12"],
        "g++-12": ["12.2.0-14"],
        "g++-12-multilib": ["12.2.0-14"],
        "clang-6.0": ["1:6.0-1"],
        "clang-14": ["1:14.0.6-12"],
        "cuda-nvcc-12-4": ["12.4.131-1"],
        "cuda-nvcc-13-0": ["13.0.88-1"],
    },
    "conda": {
        "bazel": ["6.5.0", "7.6.1", "7.7.0", "7.7.1", "8.7.0", "9.0.0", "9.1.0rc1"],
        "clang-19": ["19.1.7"],
        "clang-20": ["20.1.8"],
        "compiler-rt": ["19.1.7", "20.1.8"],
        "cuda-version": ["11.8", "12.4"],
        "cuda-nvcc-impl": ["12.4.131"],
        "libcxx-devel": ["18.1.8", "20.1.8"],
        "python": ["3.9.1", "3.15.1", "3.16.0a1"],
        "pytorch": ["2.1.2"],
        "sysroot_linux-64": ["2.28", "2.34"],
    },
    "pip": {"torch": ["2.9.1", "2.10.0+cpu"]},
}


def said(text, **extras):
    indexes = [
        SolverIndex(
            solver=solver,
            label=solver,
            names=packages.keys,
            versions=lambda name, packages=packages: packages.get(name, ()),
        )
        for solver, packages in INDEXES.items()
    ]
    return str(absent_versions(resolved(text, **extras).recipe, indexes) or "")


@pytest.mark.parametrize(
    ("text", "cause", "nearest"),
    [
        ("bazel=8.4", "conda has no bazel 8.4", "7.6, 7.7, 8.7, 9.0"),
        ("bazel=8.3", "conda has no bazel 8.3", "7.6, 7.7, 8.7, 9.0"),
        ("bazel=12", "conda has no bazel 12", "8, 9"),
        ("bazel=7.7.2", "conda has no bazel 7.7.2", "7.7.0, 7.7.1, 8.7.0, 9.0.0"),
        ("python=3.30t", "conda has no python 3.30", "3.15, 3.16"),
        ("compiler=clang-30", "conda has no clang 30", "19, 20"),
        ("compiler=clang-19.4", "conda has no clang 19.4", "19.1"),
        ("compiler=gcc-13@apt", "apt has no gcc 13", "11, 12"),
        ("compiler=clang-7@apt", "apt has no clang 7", "6, 14"),
        ("cuda=12.7@nvidia", "apt has no cuda 12.7", "12.4, 13.0"),
        ("cuda=11.8@conda compiler=gcc-11", "conda has no cuda 11.8", "12.4"),
        ("pytorch=1.12 python=3.9", "conda has no pytorch 1.12", "2.1"),
        ("pytorch=2.30", "pip has no pytorch 2.30", "2.9, 2.10"),
        ("glibc=2.30 compiler=clang-19", "conda has no sysroot_linux-64 2.30", "2.28, 2.34"),
        ("compiler=clang-19@conda stdlib=libc++", "conda has no libcxx-devel 19", "18, 20"),
    ],
)
def test_an_absent_version_is_named_with_the_nearest(text, cause, nearest):
    assert said(text) == f"{cause}. Nearest that it has: {nearest}."


@pytest.mark.parametrize(
    "text", ["bazel=9.1", "python=3.16", "pytorch=2.10@pip", "cuda=12.4@nvidia", "cmake=3.13"]
)
def test_nothing_is_blamed_that_exists_or_that_the_index_says_nothing_of(text):
    assert said(text, packages=Packages(apt=("g++-30",))) == ""
