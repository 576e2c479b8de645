"""The axes for other processors, standard libraries, sanitizers and old systems."""

import json

import pytest

from envgen import buildsystems
from envgen.bisect.search import versions
from envgen.catalog import load
from envgen.image import dockerfile
from envgen.lockfile.request import LockRequest
from envgen.matrix import load as load_matrix
from envgen.model import Packages
from envgen.repositories.pip.target import Target
from envgen.sandbox.options import RunOptions
from envgen.sandbox.step_script import steps_of
from support import envgen, write_files
from support.toolchains import parts, refusal, resolved, toolchain

ZLIB = Packages(target=("zlib1g-dev",))
LATER = load().later
AXES = [name for name in LATER if name != "icx"]


def environments(folder, files=None, **settings):
    write_files(folder, {**(files or {}), "envgen.yaml": json.dumps({"name": "app", **settings})})
    return load_matrix(folder / "envgen.yaml").environments


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("target=ARM64", "aarch64"),
        ("target=x86-64", "x86_64"),
        ("target=off", "none"),
        ("sanitizer=ASan", "address"),
        ("sanitizer=address,undefined", "address+undefined"),
        ("stdlib=libcxx", "libc++"),
        ("glibc=manylinux2014", "2.17"),
        ("python=3.13T", "3.13t"),
        ("compiler=icpx-2025", "icx-2025"),
    ],
)
def test_common_spellings_are_read(typed, meant):
    assert list(toolchain(typed).values()) == [meant]


@pytest.mark.parametrize(
    ("text", "rule", "nearest"),
    [
        ("target=aarch64 cuda=12.4", "target-cuda", "cuda=none"),
        ("target=s390x compiler=gcc-13", "target-provider", "compiler=gcc-12"),
        ("target=aarch64 mpi=mpich", "target-component", "mpi=none"),
        ("target=aarch64 pybind11=any", "target-python", "target=none"),
        ("target=riscv64 protobuf=any", "target-libraries", "base=debian:13"),
        ("target=aarch64 cpu=x86-64", "target-cpu", "cpu=armv8-a"),
        ("target=x86_64 cpu=x86-64-v4", "qemu-cpu", "cpu=x86-64-v3"),
        ("target=aarch64 sanitizer=thread", "sanitizer-target", "sanitizer=undefined"),
        ("stdlib=libc++", "libcxx-compiler", "compiler=clang-"),
        ("stdlib=libc++ compiler=clang-14 protobuf=any", "libcxx-library", "stdlib=libstdc++"),
        ("cuda=12.4 cuda_compiler=clang", "clang-cuda-compiler", "cuda_compiler=nvcc"),
        ("cuda=12.4 cuda_compiler=clang compiler=clang-14", "clang-cuda", "compiler=clang-16"),
        ("glibc=2.28 base=ubuntu:18.04", "glibc-base", "glibc=2.17"),
        ("glibc=2.17 provider=apt", "one-provider", "provider=conda"),
    ],
)
def test_a_refusal_names_its_rule_and_what_works(text, rule, nearest):
    reason = refusal(text)
    assert f"[{rule}]" in reason
    assert nearest in reason.partition("Nearest that work:")[2]


def test_libraries_are_the_targets_and_programs_the_hosts():
    request = LockRequest.of(resolved("target=armv7 protobuf=any fftw=any", packages=ZLIB).recipe)
    assert request.target == "armhf"
    assert request.packages["target"] == ("libfftw3-dev", "libprotobuf-dev", "zlib1g-dev")
    assert "protobuf-compiler" in request.packages["apt"]
    assert not set(request.packages["target"]) & set(request.packages["apt"])


@pytest.mark.parametrize(
    ("text", "platform"),
    [("", "linux/amd64"), ("target=x86_64", "linux/amd64"), ("target=aarch64", "linux/arm64")],
)
def test_with_nothing_to_cross_the_targets_packages_are_ordinary_ones(text, platform):
    request = LockRequest.of(resolved(text, packages=ZLIB, engine_platform=platform).recipe)
    assert "zlib1g-dev" in request.packages["apt"]
    assert not request.target and "target" not in request.packages


def test_two_targets_with_the_same_libraries_are_locked_apart():
    one, other = (resolved(f"target={name}", packages=ZLIB) for name in ("aarch64", "s390x"))
    assert LockRequest.of(one.recipe).target != LockRequest.of(other.recipe).target


def test_a_cpu_changes_the_image_only_with_a_target():
    assert resolved("cpu=x86-64").recipe == resolved("cpu=x86-64-v2").recipe
    arm = resolved("target=aarch64 cpu=armv8-a")
    assert arm.recipe.platform == "linux/amd64" and arm.env["CFLAGS"] == "-march=armv8-a"
    assert (
        "cortex-a53"
        in parts("target=aarch64 cpu=armv8-a")["target"].files["/etc/target/qemu-options"]
    )


def test_a_sanitizers_flags_come_before_the_users(tmp_path):
    (one,) = environments(tmp_path, matrix={"sanitizer": "undefined"}, env={"LDFLAGS": "-s"})
    assert one.env["LDFLAGS"].endswith("-fsanitize=undefined -fno-sanitize-recover=all -s")
    assert one.env["CFLAGS"] == one.env["CXXFLAGS"] == one.env["LDFLAGS"].removesuffix(" -s")


@pytest.mark.parametrize(
    ("axes", "rule"),
    [
        ({"target": "aarch64"}, "target-python"),
        ({"compiler": "clang-14", "sanitizer": "thread"}, "sanitizer-python"),
    ],
)
def test_rules_hold_for_any_system_that_loads_into_python(tmp_path, monkeypatch, axes, rule):
    include = [{"name": "plain"}, {"name": "special", **axes}]
    assert len(environments(tmp_path, {"Makefile": ""}, include=include)) == 2
    monkeypatch.setattr(buildsystems.SYSTEMS["make"], "loads_into_python", True)
    (rejected,) = load_matrix(tmp_path / "envgen.yaml").rejected
    assert f"[{rule}]" in rejected.reason


@pytest.mark.parametrize("condition", ["build_system: python", "loads_into_python: true"])
@pytest.mark.parametrize(("build_file", "left"), [("setup.py", 1), ("Makefile", 2)])
def test_a_users_rule_may_ask_about_the_build_system(tmp_path, condition, build_file, left):
    rule = f"rules: {{ours: {{when: {{fftw: any, envgen.{condition}}}, reason: It fails}}}}"
    files = {build_file: "", "fftw.yaml": rule}
    found = environments(tmp_path, files, matrix={"fftw": ["none", "any"]}, components="fftw.yaml")
    assert len(found) == left


def test_a_python_package_is_refused_a_target_and_gets_auditwheel_for_a_glibc(tmp_path):
    include = [{"target": "aarch64"}, {"glibc": "2.17"}]
    (old,) = environments(tmp_path, {"setup.py": ""}, include=include)
    (rejected,) = load_matrix(tmp_path / "envgen.yaml").rejected
    assert "[target-python]" in rejected.reason
    assert "auditwheel" in old.recipe.packages.pip
    build = steps_of(old.project, RunOptions()).commands["build"]
    assert "manylinux_2_17_x86_64" in build[-3] and "pip install" in build[-2]


@pytest.mark.parametrize(("text", "given"), [("AC_INIT", True), ("--host=", True), ("ok", False)])
def test_only_a_configure_that_knows_host_is_given_it(tmp_path, text, given):
    name = "configure.ac" if text == "AC_INIT" else "configure"
    (one,) = environments(tmp_path, {name: text}, matrix={"target": "s390x"})
    assert buildsystems.detect(one.project).name == "autotools"
    command = steps_of(one.project, RunOptions()).commands["configure"][-1]
    assert ("--host=s390x-linux-gnu" in command) == given


def test_a_free_threaded_python_takes_only_its_own_wheels():
    target = Target(python="3.13.1", machine="x86_64", glibc="2.36", free_threaded=True)
    kinds = ("cp313-cp313t", "cp313-cp313", "cp39-abi3", "py3-none")
    fitting = [each for each in kinds if target.rank(f"a-1-{each}-linux_x86_64.whl") is not None]
    assert fitting == ["cp313-cp313t", "py3-none"]
    assert parts("python=3.13")["python"].packages.conda == ("python=3.13", "pip")


def test_bisect_keeps_free_threaded_pythons_apart():
    known = load().values("python")
    assert versions(known, "3.12", "3.14") == ["3.12", "3.13", "3.14"]
    assert versions(known, "3.13t", "3.14t") == ["3.13t", "3.14t"]


def test_pairwise_covers_the_new_axes_with_combinations_that_work(tmp_path):
    matrix = {
        "compiler": ["gcc-12", "clang-14"],
        "target": ["none", "aarch64"],
        "stdlib": ["libstdc++", "libc++"],
        "sanitizer": ["none", "address"],
    }
    found = environments(tmp_path, matrix=matrix, select="pairwise")
    pairs = {(each.toolchain["target"], each.toolchain["stdlib"]) for each in found}
    assert len(pairs) == 4
    rejected = [dict(each.toolchain) for each in load_matrix(tmp_path / "envgen.yaml").rejected]
    assert {"compiler": "gcc-12", "stdlib": "libc++"} in rejected
    assert {"target": "aarch64", "sanitizer": "address"} in rejected


def test_pairwise_rejects_a_clang_that_is_too_new_when_no_cuda_compiler_is_named(tmp_path):
    matrix = {"compiler": ["gcc-12", "clang-19"], "cuda": ["12.4", "12.9"], "std": ["14", "17"]}
    environments(tmp_path, matrix=matrix, select="pairwise")
    (rejected,) = load_matrix(tmp_path / "envgen.yaml").rejected
    assert rejected.toolchain == {"compiler": "clang-19", "cuda": "12.4"}


@pytest.mark.parametrize("axis", ["target: aarch64", "glibc: 2.17"])
def test_the_conda_export_refuses_what_needs_the_image(tmp_path, axis):
    write_files(tmp_path, {"envgen.yaml": f"matrix: {{{axis}}}"})
    assert "only its image" in envgen("export", "conda", cwd=tmp_path, status=2).stderr


def test_the_conda_export_carries_a_sanitizer_over(tmp_path):
    write_files(tmp_path, {"envgen.yaml": "matrix: {sanitizer: thread}"})
    text = envgen("export", "conda", "--platform", "linux-64", cwd=tmp_path).stdout
    assert "-fsanitize=thread" in text and "Not carried over" not in text


def image_of(environment):
    return dockerfile.unlocked(environment).partition("ARG BASE")[2], environment.env


WIDE = {"compiler": "clang-16", "cuda": "12.4", "python": "any", "protobuf": "any", "cpu": "x86-64"}


@pytest.mark.parametrize("name", [*AXES, "Target", "cuda-compiler"])
@pytest.mark.parametrize("value", ["aarch64", "libc++", "address", "clang"])
def test_a_users_variant_keeps_its_meaning(tmp_path, name, value):
    def made(axis):
        variants = {axis: {value: {"env": {"MINE": "1"}}, "other": {}}}
        return environments(tmp_path, matrix=WIDE, variants=variants, exclude=[{axis: "other"}])[0]

    theirs, neutral = made(name), made("mode")
    assert theirs.toolchain[name] == value
    assert (theirs.recipe, theirs.env, theirs.project) == (
        neutral.recipe,
        neutral.env,
        neutral.project,
    )


@pytest.mark.parametrize("name", LATER)
@pytest.mark.parametrize("matrix", [WIDE, {}])
def test_a_users_component_keeps_its_meaning(tmp_path, name, matrix):
    text = "providers: {apt: {versions: [2.17], packages: [libmine-dev], env: {V: '@version@'}}}"

    def made(axis):
        files, own = {f"{axis}.yaml": text}, {**matrix, axis: "2.17"}
        return environments(tmp_path, files, components=[f"{axis}.yaml"], matrix=own)[0]

    theirs, neutral = made(name), made("mine")
    assert LockRequest.of(theirs.recipe) == LockRequest.of(neutral.recipe)
    assert image_of(theirs) == image_of(neutral)
    assert theirs.project == neutral.project


@pytest.mark.parametrize("name", ["mpi", "Blas", "protobuf"])
def test_a_variant_wins_over_any_optional_axis(tmp_path, name):
    found = environments(tmp_path, matrix={}, variants={name: {"any": {}, "b": {}}})
    (plain,) = environments(tmp_path, matrix={})
    assert [(each.toolchain[name], each.recipe) for each in found] == [
        ("any", plain.recipe),
        ("b", plain.recipe),
    ]


def test_a_users_axis_of_several_components_keeps_its_meaning(tmp_path):
    files = {"own/board.yaml": "axis: target\nproviders: {apt: {packages: [libboard-dev]}}"}
    (one,) = environments(tmp_path, files, components=["own"], matrix={"target": "board"})
    assert "libboard-dev" in one.recipe.packages.apt and "qemu-user" not in one.recipe.packages.apt


def test_a_placeholder_that_meant_nothing_stays_text(tmp_path):
    files = {"mine.yaml": "providers: {apt: {setup: ['sed -i s/@target@/@glibc@/ x']}}"}
    (one,) = environments(tmp_path, files, components=["mine.yaml"], matrix={"mine": "any"})
    assert one.recipe.parts[-1].setup == ("sed -i s/@target@/@glibc@/ x",)
