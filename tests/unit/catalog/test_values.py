import pytest

from envgen.catalog import load
from envgen.errors import InputError
from envgen.util.patterns import version_key
from support.toolchains import resolved, toolchain

DIGEST = "@sha256:" + "0a" * 32
SPELLINGS = [
    ("compiler", "gcc-12", ["GCC-12", "gcc12", "gcc@12", "g++-12", "gcc 12", " gcc:12 ", "gcc_12"]),
    ("compiler", "gcc-12@conda", ["gcc-12@conda", "gcc@12@conda-forge", "G++12 @ Conda"]),
    ("compiler", "clang-16", ["clang++-16", "Clang16", "llvm-16"]),
    ("base", "ubuntu:22.04", ["ubuntu-22.04", "Ubuntu 22.04", "ubuntu2204", "ubuntu:jammy"]),
    ("base", "debian:12", ["debian:bookworm", "bookworm", "debian12", "none"]),
    ("cuda", "none", ["None", "off", "false", "null", "NO"]),
    ("cuda", "any", ["ANY", "true", "on"]),
    ("cuda", "12.4", ["cuda-12.4", "v12.4", "12.4.x"]),
    ("cuda", "10.0@nvidia", ["10.0@NVIDIA"]),
    ("python", "3.10", ["3.10", "python3.10"]),
    ("protobuf", "3.21.12", ["21.12", "v3.21.12"]),
    ("protobuf", "5.29", ["29"]),
    ("pybind11", "2.10", ["pybind11-2.10", "2.10"]),
    ("std", "17", ["c++17", "C++17", "17", "-std=c++17", "2017", "c++1z"]),
    ("std", "20", ["20", "c++20", "2020"]),
    ("cpu", "x86-64-v2", ["x86_64_v2", "X86-64-V2"]),
    ("driver", "host", ["nostub", "Host"]),
    ("platform", "linux/arm64", ["arm64", "aarch64", "linux/arm64/v8"]),
    ("platform", "linux/amd64", ["x86_64", "amd64"]),
    ("blas", "mkl@conda", ["MKL@conda"]),
    ("blas", "openblas-0.3", ["OpenBLAS 0.3"]),
    ("cuda_arch", "61;75", ["61,75", "sm_61 sm_75", "6.1;7.5+PTX", "61;75;61;"]),
    ("cuda_arch", "90a;100-real", ["9.0a;100-real"]),
]


@pytest.mark.parametrize(("axis", "canonical", "spellings"), SPELLINGS)
def test_each_spelling_gives_the_canonical_one(axis, canonical, spellings):
    assert {load().normalize(axis, text) for text in [*spellings, canonical]} == {canonical}


@pytest.mark.parametrize(
    ("image", "release"),
    [
        ("debian:12-slim", "debian:12"),
        ("debian:12.5" + DIGEST, "debian:12"),
        ("python:3.11-slim-bullseye", "debian:11"),
        ("localhost:5000/team/debian:13", "debian:13"),
        ("nvidia/cuda:12.4.1-devel-ubuntu22.04", "ubuntu:22.04"),
        ("example.org/focal/tools-noble:2", "ubuntu:24.04"),
        ("example.org/tools:2 (debian:11)", "debian:11"),
    ],
)
def test_an_image_tells_its_release(image, release):
    catalog = load()
    value = catalog.normalize("base", image)
    base = catalog.resolve(catalog.complete({"base": value}, "linux/amd64")).recipe.base
    assert (value, base.name, base.image) == (image, release, image.split()[0])


@pytest.mark.parametrize(
    ("axis", "text", "advice"),
    [
        ("compiler", "gxc-12", "Did you mean gcc-12?"),
        ("compiler", "12", "gcc-12"),
        ("compiler", "gcc-11 gcc-12", "write a list"),
        ("compiler", "gcc-12@nvidia", "no provider 'nvidia'"),
        ("base", "debian:10", "does not support the release debian:10"),
        ("base", "ubuntu:latest", "does not tell which"),
        ("base", "debian:123", "does not tell which"),
        ("blas", "openbals", "Did you mean openblas?"),
        ("cuda", "latest", "Write a version such as"),
        ("cuda", "\uff11\uff12", "Write a version such as"),
        ("std", "18", "Use one of: 98"),
        ("cuda_arch", "pascal", "such as 75"),
        ("compilers", "gcc", "Did you mean compiler?"),
    ],
)
def test_a_wrong_value_gets_the_likely_fix(axis, text, advice):
    with pytest.raises(InputError) as error:
        load().normalize(axis, text)
    assert advice in str(error.value)


@pytest.mark.parametrize("tail", ["; touch x", "\nRUN x", " --privileged", "$(x)", "`x`", "'", '"'])
def test_no_value_can_carry_a_command_or_an_option(tail):
    catalog = load()
    for axis in catalog.axes:
        value = catalog.values(axis)[0]
        for text in (value + tail, tail + value):
            with pytest.raises(InputError):
                catalog.normalize(axis, text)


def test_known_values_are_canonical_and_in_version_order():
    catalog = load()
    for axis in catalog.axes:
        assert all(catalog.normalize(axis, value) == value for value in catalog.values(axis))
    for axis in ("cuda", "cmake", "python", "protobuf", "opencv"):
        assert list(catalog.values(axis)) == sorted(catalog.values(axis), key=version_key)
    assert catalog.values("compiler")[:9] == tuple(f"gcc-{major}" for major in range(7, 16))


@pytest.mark.parametrize(
    ("given", "completed"),
    [
        ("", "base=debian:12 platform=amd64 compiler=gcc-12"),
        ("base=ubuntu:18.04 compiler=any", "compiler=gcc-7"),
        ("base=debian:13 compiler=clang@conda", "compiler=clang-19@conda"),
        ("cuda=12.4", "driver=stub"),
        ("cuda=none driver=host cuda_arch=75 cudnn=8", "driver=none cuda_arch=none cudnn=none"),
    ],
)
def test_completion_fills_defaults_and_drops_what_has_no_effect(given, completed):
    assert toolchain(completed).items() <= load().complete(toolchain(given), "linux/amd64").items()


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("std=17", {"CXXFLAGS": "-std=c++17"}),
        ("std=20 compiler=gcc-9", {"CXXFLAGS": "-std=c++2a"}),
        ("std=23 compiler=clang-16", {"CXXFLAGS": "-std=c++2b"}),
        ("std=14 cuda=12.4", {"CXXFLAGS": "-std=c++14", "CUDAFLAGS": "-std=c++14"}),
        ("cpu=x86-64-v2", dict.fromkeys(["CFLAGS", "CXXFLAGS"], "-march=x86-64-v2")),
        (
            "cpu=x86-64-v2 compiler=gcc-10",
            dict.fromkeys(["CFLAGS", "CXXFLAGS"], "-march=x86-64 -mcx16 -msahf -mpopcnt -msse4.2"),
        ),
        (
            "cuda=12.9 cuda_arch=61;90a;120",
            {"CUDAARCHS": "61;90a;120", "TORCH_CUDA_ARCH_LIST": "6.1;9.0a;12.0"},
        ),
    ],
)
def test_flag_axes_set_variables(text, variables):
    assert resolved(text).env == variables


def test_flag_axes_share_an_image():
    flagged = resolved("cuda=12.4 std=20 cpu=x86-64-v3 cuda_arch=80")
    assert flagged.recipe == resolved("cuda=12.4").recipe
