"""Versions that the catalog does not list. tests/heavy asks the real solvers about them."""

import itertools
import re

import jsonschema
import pytest

from envgen.bisect.search import versions
from envgen.catalog import load
from envgen.errors import InputError
from envgen.matrix.schema import json_schema
from support import envgen, envgen_json, write_files
from support.toolchains import parts, refusal, resolved, toolchain


def notes(text, **options):
    return [each for each in resolved(text, **options).warnings if each.endswith("[not-listed]")]


@pytest.mark.parametrize(
    "text",
    [
        "bazel=8",
        "python=3.15",
        "nccl=2.22 cuda=12.4",
        "nccl=2.27 cuda=12.9",
        "nccl=2.28 cuda=13.0",
        "nccl=2.30 cuda=13.2",
        "cutensor=2.2 cuda=11.8 compiler=gcc-11",
        "cutensor=2.5 cuda=12.9",
        "cutensor=2.6 cuda=13.0",
        "cudnn=9.25 cuda=13.0",
        "compiler=clang-19@conda stdlib=libc++",
        "cuda=12.3@conda",
        "cuda=12.5@conda",
        "cuda=13.3@nvidia base=ubuntu:24.04",
        "pytorch=2.4 python=3.13",
        *(f"pytorch=2.{n} cuda={cuda}" for n in range(17) for cuda in ("none", "any")),
        "base=ubuntu:26.04 compiler=clang cuda=any python=any opencv=any protobuf=any mpi=any",
    ],
)
def test_what_is_known_to_exist_is_listed(text):
    assert not notes(text)


@pytest.mark.parametrize(
    ("text", "name", "provider", "package"),
    [
        ("bazel=8.4", "bazel", "conda", "bazel=8.4"),
        ("cmake=3.13", "cmake", "conda", "cmake=3.13"),
        ("compiler=gcc-30", "gcc", "conda", "gxx_impl_linux-64=30"),
        ("compiler=clang-30", "clang", "conda", "clang-30=30"),
        ("compiler=gcc-13@apt", "gcc", "apt", "g++-13"),
        ("compiler=gcc-13 provider=apt", "gcc", "apt", "g++-13"),
        ("compiler=gcc-13 protobuf=any@apt", "gcc", "apt", "g++-13"),
        ("base=ubuntu:18.04 compiler=gcc-13 protobuf=3.0", "protobuf", "conda", "libprotobuf=3.0"),
        ("protobuf=9.50", "protobuf", "conda", "libprotobuf=9.50"),
        ("python=3.30t", "python", "conda", "python=3.30"),
        ("glibc=2.34", "glibc", "conda", "sysroot_linux-64=2.34"),
        ("cuda=13.30", "cuda", "conda", "cuda-version=13.30"),
        ("cuda=30", "cuda", "conda", "cuda-version=30.0"),
        ("cuda=13.30@nvidia", "cuda", "nvidia", "cuda-nvcc-13-30"),
        ("cuda=9.2", "cuda", "nvidia", "cuda-nvcc-9-2"),
        ("cuda=11 base=ubuntu:24.04 compiler=gcc-11", "cuda", "nvidia", "cuda-nvcc-11-8"),
        ("pytorch=1.12", "pytorch", "conda", "pytorch 1.12.* cpu*"),
        ("pytorch=2.30", "pytorch", "pip", "torch==2.30.*"),
        ("pytorch=1.12 cuda=12.4", "pytorch", "pip", "torch==1.12.*"),
        ("base=ubuntu:22.04 onednn=any@apt", "onednn", "apt", "libdnnl-dev"),
    ],
)
def test_it_goes_to_the_likeliest_solver_with_a_warning(text, name, provider, package):
    part = parts(text)[name]
    assert part.provider == provider
    assert package in part.packages.apt + part.packages.conda + part.packages.pip
    (note,) = notes(text)
    assert note.startswith(f"the catalog does not list {name} ")
    assert not notes(text, ignore_rules=("not-listed",))


@pytest.mark.parametrize(
    ("text", "provider"),
    [
        ("cuda=12.3", "nvidia"),
        ("cuda=12.5 base=ubuntu:24.04", "nvidia"),
        ("cuda=13.3 base=debian:13", "nvidia"),
        ("cuda=12.3 base=ubuntu:24.04 compiler=gcc-12", "conda"),
    ],
)
def test_the_provider_of_a_cuda_that_both_list(text, provider):
    assert parts(text)["cuda"].provider == provider
    assert not notes(text)


def test_the_warning_says_where_it_is_listed():
    assert "it is listed on ubuntu:18.04 " in notes("cuda=10.0 compiler=gcc-7")[0]
    assert "it is listed as gcc-13@conda " in notes("compiler=gcc-13@apt")[0]


@pytest.mark.parametrize("version", ["1.1", "90", "90.1", "90.1.2"])
def test_every_template_is_filled(version):
    catalog = load()
    for component in (each for each in catalog.components.values() if not each.values):
        for provider in component.providers if component.axis in catalog.axes else ():
            text = f"{component.axis}={component.label(version)}@{provider}"
            text += " cuda=12.4" * component.only_with_cuda
            found = parts(text, ignore_rules=catalog.rule_names)
            assert not re.findall(r"@[a-z][a-z_.]*@", repr(found)), text
            packages = found[component.name].packages
            assert not [s for s in packages.apt + packages.conda if s.endswith(("-", ".", "="))]


@pytest.mark.parametrize("cuda", ["12.10", "13.30", "30"])
def test_no_limit_reaches_past_the_releases_that_it_is_known_for(cuda):
    for compiler in ("gcc-16", "clang-23"):
        resolved(f"cuda={cuda} compiler={compiler} std=26 cuda_arch=150")


def test_a_rule_still_holds_beside_an_unlisted_version():
    assert refusal("bazel=8.4 compiler=gcc-13 cuda=12.2").endswith("compiler=gcc-12; cuda=12.4.")
    assert "[nvcc-gcc]" in refusal("compiler=gcc-30 cuda=12.4")


def test_a_matrix_may_name_a_retired_rule():
    resolved("cuda=12.4 nccl=2.22", ignore_rules=("nccl-cuda", "pytorch-python"))


def test_an_unlisted_glibc_has_its_wheel_tag():
    assert resolved("glibc=2.34").step_needs.wheel_tag == "manylinux_2_34_x86_64"


def test_a_host_driver_has_cupti_in_every_release():
    for version in load().components["cuda"].providers["conda"].versions_on(None):
        packages = parts(f"cuda={version}@conda driver=host")["cuda"].packages
        assert "cuda-cupti-dev" in packages.conda


@pytest.mark.parametrize("base", load().values("base"))
def test_each_base_has_one_of_nvidias_repositories(base):
    assert len(parts(f"base={base} cuda=30@nvidia")["cuda"].repositories) == 1


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("bazel=eight", "Write a version such as"),
        ("python=3.1x5", "Write a version such as"),
        ("compiler=gxc-30", "Did you mean gcc-30"),
        ("cmake=3.25t", "Did you mean 3.25"),
        ("glibc=old", "Use one of: 2.17"),
        ("base=ubuntu:25.10", "does not support the release ubuntu:25.10"),
        ("base=nvidia/cuda:9.2-devel-ubuntu16.04", "does not support the release ubuntu:16.04"),
    ],
)
def test_what_is_no_version_is_an_input_error(text, fix):
    with pytest.raises(InputError, match=fix):
        toolchain(text)


def test_a_users_component_is_open_too_but_for_its_sources(tmp_path):
    source = f"source: {{versions: {{2.1: {{url: 'https://a.invalid', sha256: {'ab' * 32}}}}}}}"
    conda = "conda: {versions: [2.0], packages: [both@pin@]}"
    files = {
        "own.yaml": f"providers: {{{source}}}",
        "both.yaml": f"providers: {{{source}, {conda}}}",
    }
    catalog = load([write_files(tmp_path, files)])
    assert "has no source for own 2.2 [not-offered]" in refusal("own=2.2", catalog=catalog)
    assert parts("both=2.1", catalog=catalog)["both"].provider == "source"
    assert parts("both=2.2", catalog=catalog)["both"].packages.conda == ("both=2.2",)


@pytest.mark.parametrize(
    ("text", "judged"),
    [
        ("protobuf=3.20@apt", True),
        ("compiler=gcc-12.3@apt", True),
        ("compiler=gcc-13@apt", False),
        ("cuda=13.30@nvidia", False),
        ("protobuf=3.21@apt", False),
    ],
)
def test_the_lock_judges_a_version_that_apt_cannot_be_asked_for(text, judged):
    rules = resolved(text, ignore_rules=("not-listed",)).recipe.lock_rules
    assert ("not-listed" in [rule.name for rule in rules]) == judged


def test_list_and_explain_say_so(tmp_path):
    assert "does not list bazel 8.4" in envgen("explain", "bazel=8.4", cwd=tmp_path).stdout
    text = "matrix: {provider: apt, protobuf: [3.12, 3.21], base: [debian:11, debian:12]}"
    found = envgen_json("list", cwd=write_files(tmp_path, {"envgen.yaml": text}))
    assert [len(each["warnings"]) for each in found["environments"]] == [0, 1, 1, 0]


def test_a_doubtful_pair_takes_no_other_pair_with_it(tmp_path):
    text = """
        select: pairwise
        matrix:
          base: [debian:12, ubuntu:18.04]
          cuda: [10.0, 12.0]
          cmake: [3.30, 3.31]
          compiler: gcc-7
    """
    found = envgen_json("list", cwd=write_files(tmp_path, {"envgen.yaml": text}))

    def pairs(environments):
        rows = ([each["toolchain"][a] for a in ("base", "cuda", "cmake")] for each in environments)
        return {pair for row in rows for pair in itertools.combinations(row, 2)}

    sure = pairs(each for each in found["environments"] if not each["warnings"])
    assert pairs(found["environments"]) - sure == {("debian:12", "10.0")}
    assert (len(sure), found["rejected"]) == (11, [])


def test_export_conda_takes_an_unlisted_version_only_if_the_image_does(tmp_path):
    write_files(tmp_path, {"envgen.yaml": "matrix: {bazel: 8.4, cuda: 11.8, compiler: gcc-11}"})
    exported = envgen("export", "conda", cwd=tmp_path).stdout
    assert "bazel=8.4" in exported
    assert "cuda-version" not in exported


def test_bisect_and_the_schema_take_it():
    assert versions(load().values("bazel"), "8.4", "9.90") == [
        "8.4",
        "8.5",
        "8.6",
        "8.7",
        "9.0",
        "9.90",
    ]
    jsonschema.validate({"matrix": {"bazel": ["8.4", 90]}}, json_schema(load()))
