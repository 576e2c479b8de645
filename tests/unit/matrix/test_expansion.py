import itertools
import json
import pickle
import random

import pytest

from envgen.errors import InputError
from support import write_files


def names(matrix):
    return [one.name for one in matrix.environments]


def by_name(matrix):
    return {one.name: one for one in matrix.environments}


def requested(environment, provider):
    return [name for part in environment.recipe.parts for name in getattr(part.packages, provider)]


def test_defaults(load, tmp_path):
    matrix = load("matrix: {}")
    (one,) = matrix.environments
    assert (matrix.name, matrix.builtin, one.name) == ("demo", False, "demo")
    assert one.toolchain == {"base": "debian:12", "platform": "linux/amd64", "compiler": "gcc-12"}
    assert one.project.source == tmp_path / "demo"


def test_the_caller_gives_the_default_platform_and_the_source(load, tmp_path):
    (one,) = load(
        "matrix: {}\nproject: {source: sub}", platform="linux/arm64", source=tmp_path
    ).environments
    assert (one.recipe.platform, one.project.source) == ("linux/arm64", tmp_path)
    (named,) = load("matrix: {platform: linux/amd64}", platform="linux/arm64").environments
    assert named.recipe.platform == "linux/amd64"


def test_an_environment_for_x86_only_warns_of_emulation(load):
    (one,) = load("matrix: {blas: mkl}", platform="linux/arm64").environments
    assert one.recipe.platform == "linux/amd64"
    assert "emulate" in " ".join(one.warnings)


def test_names_hold_the_values_that_vary(load):
    matrix = load("""
        name: v
        matrix: {base: debian:12, compiler: [gcc-12, gcc-13@conda], cuda: [none, 12.4]}
        include:
          - {compiler: gcc-11, base: debian:13}
          - {name: oldest, compiler: gcc-9}
    """)
    assert names(matrix) == [
        "v-gcc-12-cuda-none",
        "v-gcc-12-cuda-12.4",
        "v-gcc-13-conda-cuda-none",
        "v-gcc-13-conda-cuda-12.4",
        "v-debian-13-gcc-11",
        "oldest",
    ]


@pytest.mark.parametrize(
    ("folder", "name"), [("Café au lait", "Cafe-au-lait"), ("東京", "project")]
)
def test_any_folder_gives_a_name(tmp_path, folder, name):
    from envgen.matrix import load

    write_files(tmp_path / folder, {"envgen.yaml": "matrix: {}"})
    assert names(load(tmp_path / folder / "envgen.yaml")) == [name]


def test_long_names_are_cut_and_stay_distinct(load):
    long = "x" * 99
    matrix = load(f"name: {long}\nmatrix: {{}}\nvariants: {{m: {{{long}a: , {long}b: }}}}")
    assert [len(name) for name in set(names(matrix))] == [160, 160]


def test_an_include_inherits_only_single_values_and_escapes_exclude(load):
    matrix = load("""
        matrix: {compiler: [gcc-11, clang-14], cuda: [none, 12.4], protobuf: 3.21}
        variants: {mode: {a: {env: {A: 1}}, b: }, only: {one: {env: {B: 1}}}}
        exclude: [{base: any}]
        include: [{name: extra}]
    """)
    (one,) = matrix.environments
    assert one.toolchain == {
        **{"base": "debian:12", "platform": "linux/amd64", "compiler": "gcc-12"},
        **{"cuda": "none", "protobuf": "3.21", "mode": "none", "only": "one"},
    }
    assert one.env == {"B": "1"}


def test_axes_with_no_effect_make_no_duplicates(load):
    matrix = load('matrix: {cuda: [none, 12.4], driver: [stub, host], cuda_arch: ["61;75", 80]}')
    assert names(matrix) == [
        "demo-cuda-none",
        "demo-cuda-12.4-stub-cuda_arch-61-75",
        "demo-cuda-12.4-stub-cuda_arch-80",
        "demo-cuda-12.4-host-cuda_arch-61-75",
        "demo-cuda-12.4-host-cuda_arch-80",
    ]


@pytest.mark.parametrize(
    ("condition", "dropped"),
    [
        ("{compiler: clang-*}", ["clang-14-cuda-none", "clang-14-cuda-12.4"]),
        ("{compiler: Clang, cuda: any}", ["clang-14-cuda-12.4"]),
        ("{compiler: [gcc11, clang], cuda: off}", ["gcc-11-cuda-none", "clang-14-cuda-none"]),
        ("{compiler: 'gcc >= 12', cuda: 12}", ["gcc-12-cuda-12.4"]),
        ("{compiler: '<g++-12', cuda: '>=12 <13'}", ["gcc-11-cuda-12.4"]),
        ("{base: bookworm, opencv: none, compiler: 11, driver: stub}", ["gcc-11-cuda-12.4"]),
        ("{compiler: G++-*1, cuda: none}", ["gcc-11-cuda-none"]),
        ("{compiler: 'g++>11', base: debian-*, cuda: none}", ["gcc-12-cuda-none"]),
        ("{cuda: 12.40}", []),
    ],
)
def test_exclude(load, condition, dropped):
    text = "matrix: {compiler: [gcc-11, gcc-12, clang-14], cuda: [none, 12.4]}\n"
    kept = names(load(f"{text}exclude: [{condition}]"))
    assert [name.removeprefix("demo-") for name in names(load(text)) if name not in kept] == dropped


def test_a_condition_sees_the_provider_that_was_chosen(load):
    text = "matrix: {compiler: [gcc-12, gcc-13]}\n"
    assert names(load(text + "exclude: [{provider: apt}]")) == ["demo-gcc-13"]
    matrix = load(text + "overrides: [{when: {provider: conda}, env: {A: 1}}]")
    assert [one.env for one in matrix.environments] == [{}, {"A": "1"}]


def test_a_variant_is_matched_by_its_whole_name(load):
    matrix = load("""
        matrix: {}
        variants: {mode: {asan: , asan-2: }, lto: {on: , off: }}
        exclude: [{mode: asan}, {lto: off}]
    """)
    assert names(matrix) == ["demo-asan-2-on"]


def test_settings_append_or_replace_in_order(load):
    matrix = by_name(
        load("""
            matrix: {std: 17}
            env: {WHO: top, CXXFLAGS: -Wall}
            packages: {apt: [gdb]}
            project: {options: [-Dtop], test: top, timeout: 1m}
            variants:
              mode:
                plain:
                asan: {env: {WHO: asan, CXXFLAGS: -g}, project: {options: -Dasan, test: asan}}
            overrides:
              - when: {mode: asan}
                env: {WHO: override}
                project: {options: [-Doverride], timeout: none}
            include:
              - {name: last, mode: asan, env: {WHO: last}, packages: {apt: [strace, gdb]}}
        """)
    )
    plain, asan, last = matrix["demo-plain"], matrix["demo-asan"], matrix["last"]
    assert [one.env["WHO"] for one in (plain, asan, last)] == ["top", "override", "last"]
    assert (plain.project.options, plain.project.timeout) == (("-Dtop",), 60)
    assert (asan.project.options, asan.project.timeout) == (("-Dtop", "-Dasan", "-Doverride"), None)
    assert (plain.project.commands_of("test"), asan.project.commands_of("test")) == (
        ("top",),
        ("asan",),
    )
    assert "++17" in asan.env["CXXFLAGS"]
    assert asan.env["CXXFLAGS"].endswith(" -g")
    assert "-Wall" not in asan.env["CXXFLAGS"]
    assert plain.recipe == asan.recipe
    assert requested(last, "apt")[-2:] == ["gdb", "strace"]


def test_pip_packages_switch_python_on_for_overrides_too(load):
    (one,) = load("""
        matrix: {}
        packages: {pip: [numpy]}
        overrides: [{when: {python: any}, env: {SEEN: 1}}]
    """).environments
    assert (one.name, one.toolchain["python"], one.env["SEEN"]) == ("demo", "any", "1")


def test_a_python_package_brings_its_build_requirements(load, tmp_path):
    write_files(tmp_path / "demo", {"pyproject.toml": '[build-system]\nrequires = ["flit_core"]'})
    (one,) = load("matrix: {python: 3.11}").environments
    assert one.toolchain["python"] == "3.11"
    assert "flit_core" in requested(one, "pip")


def test_a_rule_rejects_unless_it_is_ignored(load):
    text = "matrix: {compiler: [gcc-12, gcc-14], cuda: 12.4}\n"
    (rejected,) = load(text).rejected
    assert (rejected.name, rejected.toolchain["compiler"]) == ("demo-gcc-14", "gcc-14")
    assert "nvcc-gcc" in rejected.reason
    assert len(load(f"{text}ignore_rules: [nvcc-gcc]").environments) == 2


def test_nothing_left_is_an_error(load):
    with pytest.raises(InputError, match=r"(?s)no environment is left.*nvcc-gcc"):
        load("matrix: {compiler: gcc-14, cuda: 12.4}")
    with pytest.raises(InputError, match="drops every combination"):
        load("matrix: {}\nexclude: [{compiler: gcc}]")


def test_extends(load, tmp_path, monkeypatch):
    shipped = {
        "family.yaml": """
            name: family
            matrix: {compiler: [gcc-11, gcc-12], protobuf: 3.21}
            packages: {apt: [gdb]}
            overrides: [{when: {compiler: clang}, env: {CLANG: 1}}]
            include: [{name: old, compiler: gcc-9}, {name: new, compiler: gcc-14}, {name: own}]
        """
    }
    monkeypatch.setattr("envgen.paths.BUILTIN_MATRICES", write_files(tmp_path / "s", shipped))
    matrix = load("""
        extends: family
        matrix: {compiler: [gcc-12, clang-14]}
        packages: {apt: [strace]}
        exclude: [{compiler: gcc-9}]
        include: [{name: own, compiler: gcc-9}]
    """)
    assert names(matrix) == ["demo-gcc-12", "demo-clang-14", "new", "own"]
    assert (matrix.builtin, matrix.path) == (False, tmp_path / "demo/envgen.yaml")
    clang = by_name(matrix)["demo-clang-14"]
    assert (clang.toolchain["protobuf"], clang.env) == ("3.21", {"CLANG": "1"})
    assert requested(clang, "apt")[-2:] == ["gdb", "strace"]


def test_a_component_of_the_project_is_an_axis(load, errors, tmp_path):
    component = """
        providers:
          apt: {versions: 1.5, packages: [libzstd-dev]}
        check: pkg-config --exists libzstd
    """
    write_files(tmp_path / "demo", {"parts/zstd.yaml": component})
    matrix = load("matrix: {zstd: [off, 1.5]}\ncomponents: parts")
    assert names(matrix) == ["demo-zstd-none", "demo-zstd-1.5"]
    assert ["libzstd-dev" in requested(one, "apt") for one in matrix.environments] == [False, True]
    assert "unknown axis 'zstd'" in errors("matrix: {zstd: 1.5}")[0][1]


def test_a_matrix_survives_pickling(load):
    matrix = load("matrix: {cuda: [none, 12.4]}\nvariants: {m: {a: {env: {A: b}}}}")
    data = pickle.dumps(matrix)
    assert pickle.loads(data) == matrix
    assert b"envgen.matrix" not in data


AXES = {
    "compiler": ["gcc-11", "gcc-12", "gcc-13", "gcc-14", "clang-14"],
    "cuda": ["none", "12.0", "12.4"],
    "std": ["14", "17", "20"],
    "blas": ["none", "openblas", "blis"],
}


@pytest.mark.parametrize("seed", range(25))
def test_each_combination_is_an_environment_rejected_or_excluded(load, seed):
    rng = random.Random(seed)
    axes = {axis: rng.sample(values, rng.randint(1, 3)) for axis, values in AXES.items()}
    exclude = [
        {axis: rng.sample(AXES[axis], 2) for axis in rng.sample(sorted(AXES), 2)}
        for _ in range(rng.randint(0, 3))
    ]
    include = [{"name": "safe", "cuda": "none"}]
    matrix = load(json.dumps({"matrix": axes, "exclude": exclude, "include": include}))
    rows = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    expected = [
        tuple(row.values())
        for row in rows
        if not any(all(row[axis] in entry[axis] for axis in entry) for entry in exclude)
    ]
    found = [one for one in (*matrix.environments, *matrix.rejected) if one.name != "safe"]
    assert sorted(tuple(one.toolchain[axis] for axis in axes) for one in found) == sorted(expected)
    assert len({one.name for one in found}) == len(found)


@pytest.mark.parametrize("start", ["", "matrix: {std: 17}\nselect: include\n"])
def test_a_matrix_of_only_include_entries(load, start):
    found = load(f"{start}include: [{{name: a, compiler: gcc-11}}, {{name: b}}]").environments
    assert [(each.name, "std" in each.toolchain) for each in found] == [
        ("a", bool(start)),
        ("b", bool(start)),
    ]
