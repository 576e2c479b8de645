"""Values and settings that no environment would honour are refused."""

import json

import pytest

from envgen import matrix
from envgen.errors import InputError
from support.locks import run_lock


@pytest.mark.parametrize(
    ("axes", "said"),
    [
        ("cuda: [12.4.0, 12.4.1]", "cuda: 12.4.0 and 12.4.1 give the same"),
        ("cuda: [12.4, 12.6, 12.4.1], std: [14, 17]", "cuda: 12.4 and 12.4.1 give the same"),
        ("compiler: [gcc, gcc-12]", "compiler: gcc and gcc-12 give the same"),
        ("fftw: [any, 3.3]", "fftw: any and 3.3 give the same"),
        ("cmake: [none, 3.25]", "cmake: none and 3.25 give the same"),
        ("stdlib: [none, libstdc++]", "stdlib: none and libstdc++ give the same"),
        ("cudnn: [8, 9]", "cudnn has effect only with CUDA"),
        ("nccl: any, cuda: none", "nccl has effect only with CUDA"),
        ("cuda_arch: 80", "cuda_arch has effect only with CUDA"),
        ("driver: host", "driver has effect only with CUDA"),
    ],
)
def test_a_value_with_no_effect_is_refused(errors, axes, said):
    [(line, message)] = errors(f"name: demo\nmatrix: {{{axes}}}")
    assert line == 2 and message.startswith(said)


def test_an_entry_and_an_exclusion_can_leave_an_axis_idle(errors):
    assert errors("matrix: {cuda: [none, 12.4]}\ninclude:\n- {name: a, cudnn: 9}")[0][0] == 3
    assert errors("matrix: {cuda: [none, 12.4], cudnn: 9}\nexclude: [{cuda: any}]")[0][0] == 1


@pytest.mark.parametrize(
    "text",
    [
        "matrix: {cuda: [none, 12.4], cudnn: [8, 9]}",
        "matrix: {cudnn: 9}\ninclude: [{cuda: 12.4}]",
        "matrix: {base: [debian:12, debian:11], compiler: [gcc, gcc-12]}",
        "matrix: {cmake: [any, 3.25]}\noverrides: [{when: {cmake: 3.25}, env: {A: b}}]",
        "matrix: {stdlib: [libstdc++, libc++]}",
        "matrix: {std: [14, 17]}\nvariants: {run: {first: {}, second: {}}}",
    ],
)
def test_values_that_differ_somewhere_are_kept(load, text):
    assert load(text).environments


def with_project(write, project):
    path = write(f"matrix: {{compiler: gcc-12}}\nproject: {json.dumps(project)}")
    (path.parent / "CMakeLists.txt").write_text("project(p)\n")
    (path.parent / "build.sh").write_text("true\n")
    return path


@pytest.mark.parametrize(
    ("project", "said"),
    [
        ({"options": ["-DA=1"], "configure": "cmake -B build"}, "the options -DA=1"),
        ({"options": ["-DA=1"], "configure": "./build.sh"}, "the options -DA=1"),
        ({"options": ["-DA=1"], "configure": "none"}, "the options -DA=1"),
        ({"options": ["-O2"], "system": "none", "build": "cc a.c"}, "the options -O2"),
        ({"preset": "dev", "configure": "cmake -B build"}, "the preset dev"),
        ({"preset": "dev", "system": "meson"}, "the preset dev"),
        ({"build_targets": ["a"], "build": "cmake --build build"}, "the build targets a"),
        ({"build_targets": ["a"], "system": "python"}, "the build targets a"),
    ],
)
def test_a_setting_that_reaches_no_command_is_refused(write, project, said):
    with pytest.raises(InputError, match=f"envgen.yaml:2: {said} reach"):
        matrix.load(with_project(write, project))


@pytest.mark.parametrize(
    "project",
    [
        {"options": ["-DA=1"], "build": "ninja -C build"},
        {"options": ["-DA=1"], "configure": 'cmake -B build "$@"'},
        {"options": ["-DA=1"], "configure": "cmake -B build ${1:-}"},
        {"options": ["-DA=1"], "configure": "cd . && . ./build.sh"},
        {"options": ["-DA=1"], "configure": "none", "build": "./build.sh $*"},
        {"options": ["A=1"], "system": "make", "configure": "./build.sh"},
        {"preset": "dev", "configure": "cmake --preset dev"},
        {"build_targets": ["a"], "build": "ninja -C build $ENVGEN_BUILD_TARGETS"},
        {"build_targets": ["a"], "build": "bash build.sh"},
    ],
)
def test_a_setting_that_may_reach_a_command_is_kept(write, project):
    assert matrix.load(with_project(write, project)).environments


def test_a_lock_of_an_earlier_release_only_gets_a_warning(write):
    path = write("matrix: {compiler: gcc-12}")
    run_lock(path.parent)
    write("matrix: {compiler: gcc-12, cudnn: 9}")
    with pytest.raises(InputError, match="cudnn has effect only"):
        matrix.load(path)

    lock = path.with_suffix(".lock")
    document = json.loads(lock.read_text())
    del document["strict"]
    lock.write_text(json.dumps(document))
    [environment] = matrix.load(path).environments
    assert "cudnn has effect only" in environment.warnings[0]

    write("matrix: {compiler: [gcc-12, clang-14], cudnn: 9}")
    with pytest.raises(InputError, match="cudnn has effect only"):
        matrix.load(path)
