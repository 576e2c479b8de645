import random

import pytest

from envgen.catalog import Extras, load
from envgen.errors import InputError
from support.toolchains import outcome, refusal, resolved, toolchain

REFUSED = [
    ("nvcc-gcc", "compiler=gcc-13 cuda=12.2", "compiler=gcc-12; cuda=12.4"),
    ("nvcc-gcc", "base=ubuntu:22.04 cuda=11.7 compiler=gcc-12", "compiler=gcc-11; cuda=12.0"),
    ("nvcc-clang", "compiler=clang-19 cuda=12.4", "compiler=clang-17; cuda=12.8"),
    ("nvcc-glibc", "base=debian:13 cuda=12.9", "cuda=13.0; base=debian:12"),
    ("nvcc-glibc", "base=ubuntu:26.04 cuda=13.1", "cuda=13.2; base=ubuntu:24.04"),
    ("nvcc-gcc-10.3", "compiler=gcc-10.3 cuda=11.8", "compiler=gcc-10"),
    ("nvcc-arch", "cuda=13.0 cuda_arch=61;75", "cuda_arch=75; cuda=12.9"),
    ("nvcc-arch", "cuda=12.4 cuda_arch=80;120", "cuda=12.8"),
    ("nvcc-std", "cuda=11.8 compiler=gcc-11 std=20", "std=17; cuda=12.0"),
    ("compiler-std", "compiler=gcc-7 std=20", "std=17; compiler=gcc-8"),
    ("protobuf-std", "protobuf=6.31 std=14", "std=17; protobuf=5.29"),
    ("opencv-std", "opencv=any std=98", "std=11"),
    ("googletest-std", "googletest=1.17 std=14", "std=17; googletest=1.16"),
    ("pytorch-std", "pytorch=2.6 std=14", "std=17"),
    ("pytorch-std", "pytorch=2.14 std=17", "std=20; pytorch=2.13"),
    ("one-provider", "compiler=gcc-12@conda protobuf=3.21@apt", "protobuf=3.21; compiler=gcc-12"),
    ("one-provider", "compiler=icx provider=apt", "provider=conda"),
    ("not-offered", "base=ubuntu:22.04 compiler=gcc-11 cuda=any@apt", "base=debian:12"),
    ("not-offered", "pybind11=any@conda python=3.11@apt", "python=3.11"),
]


@pytest.mark.parametrize(("rule", "text", "nearest"), REFUSED)
def test_a_refusal_names_its_rule_and_the_nearest_that_work(rule, text, nearest):
    reason, _, advice = refusal(text).partition(" Nearest that work: ")
    assert f"[{rule}]" in reason
    assert nearest in advice
    for change in advice.rstrip(".").split("; "):
        assert "[not-listed]" not in str(resolved(f"{text} {change}").warnings)


def test_all_violations_are_shown_and_mended_together():
    text = "compiler=gcc-15 cuda=12.2 std=11 protobuf=6.31"
    reason, _, advice = refusal(text).partition(" Nearest that work: ")
    assert "[nvcc-gcc]" in reason
    assert "[protobuf-std]" in reason
    assert advice.startswith("compiler=gcc-12 std=17")


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("cccl-std", "cuda=13.0 std=14"),
        ("cudnn-7", "compiler=gcc-11 cuda=11.8 cudnn=7 cuda_arch=80"),
        ("cuda-update", "cuda=12.4.1"),
        ("cuda-arch-cmake", "cuda=12.4 cuda_arch=75 cmake=3.18"),
        ("cuda-arch-native", "cuda=12.4 cuda_arch=native"),
        ("nvcc-pybind11", "cuda=12.0 pybind11=any"),
        ("protobuf-nvcc", "base=ubuntu:18.04 cuda=10.0 protobuf=6.31 cmake=3.31"),
        ("cublas-cmake", "base=ubuntu:18.04 cuda=10.0"),
        ("pytorch-cuda", "cuda=12.4 pytorch=1.13.1"),
    ],
)
def test_weak_evidence_only_warns(rule, text):
    (warning,) = resolved(text).warnings
    assert warning.endswith(f"[{rule}]")
    assert not resolved(text, ignore_rules=(rule,)).warnings


def test_a_rule_is_overridden_by_its_name():
    resolved("compiler=gcc-13 cuda=12.2", ignore_rules=("nvcc-gcc",))
    resolved("compiler=gcc-13@conda protobuf=3.21@apt", ignore_rules=("one-provider",))
    assert "nvcc-gcc" in refusal("compiler=gcc-13 cuda=12.2", ignore_rules=("nvcc-clang",))
    with pytest.raises(InputError, match="Did you mean nvcc-gcc"):
        outcome("", ignore_rules=("nvcc_gcc",))


def test_each_rule_has_a_source():
    assert all(rule.source for rule in load().rules)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("compiler=gcc-13 cuda=12.2", "nvcc-gcc"),
        ("base=debian:13 cuda=12.6", "nvcc-glibc"),
        ("base=debian:12 cuda=10.0", None),
        ("compiler=gcc-13 cuda=12", None),
        ("compiler=gcc-13 provider=apt", None),
        ("cuda_arch=30 cudnn=7", None),
        ("cuda=10.0", None),
    ],
)
def test_a_conflict_needs_only_the_axes_given(text, rule):
    found = load().conflict(toolchain(text), ())
    assert found.endswith(f"[{rule}]") if rule else found is None


def test_no_part_of_a_working_toolchain_has_a_conflict():
    catalog, chance = load(), random.Random(4)
    axes = [
        "base",
        "compiler",
        "cuda",
        "std",
        "cuda_arch",
        "protobuf",
        "cudnn",
        "python",
        "pytorch",
    ]
    working = 0
    for _ in range(1500):
        given = {axis: chance.choice(catalog.values(axis)) for axis in chance.sample(axes, 4)}
        if catalog.works(catalog.complete(given, "linux/amd64"), Extras()):
            working += 1
            part = dict(chance.sample(sorted(given.items()), chance.randint(1, 4)))
            assert catalog.conflict(part, ()) is None, given
    assert working > 300


def test_a_component_brings_the_cuda_libraries_that_it_needs():
    assert "cuda-nvrtc-dev" in resolved("cuda=12.4 pytorch=2.6").recipe.packages.conda
    assert "cuda-nvrtc-dev" not in resolved("cuda=12.4").recipe.packages.conda
