import random
from pathlib import Path

import pytest

from envgen import matrix
from envgen.errors import InputError
from envgen.workflow import Query
from support import envgen, envgen_json, write_files

TEXT = """
matrix: {compiler: [gcc-12, gcc-14, clang-14], cuda: [none, 12.4]}
include: [{name: old, compiler: gcc-9}]
"""


def picked(*names, where=(), file=None, **options):
    selections = matrix.select(names, file, where, **options)
    return [one.name.removeprefix("demo-") for each in selections for one in each.environments]


def test_names_globs_and_shipped_matrices(write):
    write(TEXT)
    assert len(picked()) == len(picked("demo")) == 6
    assert picked("old", "*clang*none", "OLD") == ["clang-14-cuda-none", "old"]
    assert picked("cuda10-nostub", "old") == ["cuda10-nostub", "old"]
    assert picked("cuda10-*stub") == ["cuda10-stub", "cuda10-nostub"]
    assert {"cuda10-stub", "cuda10-nostub"} <= set(picked("cuda10"))


def test_the_project_comes_before_the_shipped_matrices(write):
    write("matrix: {}\ninclude: [{name: cuda10-stub}]")
    (selection,) = matrix.select(["cuda10-stub"], None, [])
    assert not selection.matrix.builtin
    assert picked("demo") == ["demo"]


def test_a_shipped_environment_loads_only_its_own_matrix(write, tmp_path, monkeypatch):
    files = {"a.yaml": "broken: [", "b.yaml": "matrix: {}\ninclude: [{name: b-1}, {name: odd}]"}
    monkeypatch.setattr("envgen.paths.BUILTIN_MATRICES", write_files(tmp_path / "s", files))
    (selection,) = matrix.select(["b-1", "odd"], None, [])
    assert selection.matrix.builtin
    assert {one.project.source for one in selection.environments} == {Path.cwd()}
    assert picked("b") == ["b", "b-1", "odd"]
    assert Query(names=["b"]).select_one().environments[0].name == "b"


def test_a_shipped_matrix_reads_a_project_only_when_one_is_meant(write):
    def recipe(**options):
        return matrix.select(["cuda10-stub"], None, [], **options)[0].environments[0].recipe

    bare = recipe()
    write_files(Path(), {"pyproject.toml": '[build-system]\nrequires = ["flit_core"]'})
    assert recipe() == bare
    assert recipe(detect_project_in_cwd=True) == recipe(source=Path())
    assert "flit_core" in recipe(detect_project_in_cwd=True).parts[-1].packages.pip


def test_the_source_folder_has_the_matrix_when_this_one_has_none(write, tmp_path):
    other = write_files(tmp_path / "other", {"envgen.yaml": "matrix: {}"})
    assert picked(source=other) == picked("other", source=other) == ["other"]
    write("matrix: {}")
    assert picked(source=other) == ["demo"]
    assert picked(file=other / "envgen.yaml") == ["other"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["compiler=GCC12", "cuda=off"], ["gcc-12-cuda-none"]),
        (["cuda>=12"], ["gcc-12-cuda-12.4", "clang-14-cuda-12.4"]),
        (["cuda=>=12,<13", "compiler!=gcc"], ["clang-14-cuda-12.4"]),
        (["compiler=gcc-9", "compiler=gcc-14"], ["gcc-14-cuda-none", "old"]),
        (["compiler=gcc-9,gcc-14"], ["gcc-14-cuda-none", "old"]),
        (["compiler=gcc<12"], ["old"]),
        (["provider=conda"], ["gcc-14-cuda-none", "old"]),
        (["compiler>9", "compiler<14", "cuda=none"], ["gcc-12-cuda-none"]),
    ],
)
def test_where(write, where, expected):
    write(TEXT)
    assert picked(where=where) == expected


def test_where_passes_over_a_matrix_without_that_variant(write):
    write("matrix: {}\nvariants: {mode: {a: , b: }}")
    assert picked("demo", "cuda10", where=["mode=b"]) == ["b"]


def test_a_selection_is_the_matching_part_of_the_whole(write):
    whole = matrix.load(write(TEXT)).environments
    rng = random.Random(4)
    for _ in range(20):
        some = rng.sample(whole, rng.randint(1, len(whole)))
        axis = rng.choice(["compiler", "cuda"])
        value = some[0].toolchain[axis]
        (selection,) = matrix.select([one.name for one in some], None, [f"{axis}={value}"])
        expected = [one for one in whole if one in some and one.toolchain[axis] == value]
        assert list(selection.environments) == expected
        assert selection.matrix.environments == whole


@pytest.mark.parametrize(
    ("names", "where", "words"),
    [
        (["cuda10-stbu"], [], "did you mean cuda10-stub"),
        (["gcc-14"], [], "demo-gcc-14-cuda-none"),
        (["other.yaml"], [], "-f other.yaml"),
        (["demo-gcc-14-cuda-12.4"], [], "nvcc-gcc"),
        ([], ["cuda"], "AXIS=VALUE"),
        ([], ["complier=gcc-12"], "did you mean 'compiler'"),
        ([], ["compiler=gcc-13"], "no environment matches"),
    ],
)
def test_a_selection_of_nothing_says_why(write, names, where, words):
    write(TEXT)
    with pytest.raises(InputError, match=words):
        picked(*names, where=where)


def test_a_missing_file(write):
    with pytest.raises(InputError, match=r"envgen init.*cuda10"):
        picked()
    with pytest.raises(InputError, match=r"cannot read the matrix file absent\.yaml"):
        picked(file=Path("absent.yaml"))


def test_select_one(write):
    write(TEXT)
    (one,) = Query(where=["compiler=gcc-14"]).select_one().environments
    assert one.name == "demo-gcc-14-cuda-none"
    with pytest.raises(InputError, match="2 match: demo-gcc-12-cuda-none, demo-gcc-12-cuda-12"):
        Query(names=["*gcc-12*"]).select_one()


def with_toolchain(path, toolchain, **options):
    return matrix.with_toolchain(path, toolchain, platform="linux/amd64", source=None, **options)


def test_a_given_value_replaces_its_axis_and_the_others_still_vary(write):
    path = write(TEXT)
    unlisted = with_toolchain(path, {"compiler": "gcc-11"})
    assert [one.name for one in unlisted.environments] == [
        "demo-gcc-11-cuda-none",
        "demo-gcc-11-cuda-12.4",
    ]
    narrowed = with_toolchain(path, {"compiler": "gcc-14"}, where=["cuda=12.4"])
    assert not narrowed.environments
    assert [one.toolchain["compiler"] for one in narrowed.rejected] == ["gcc-14"]


def test_a_variation_of_an_include_entry_has_its_settings_and_is_not_excluded(write):
    path = write(
        """
        matrix: {compiler: [gcc-11, gcc-12]}
        variants: {mode: {fast: {env: {MODE: fast}}, slow: {}}}
        exclude: [{compiler: gcc-13}]
        overrides: [{when: {compiler: gcc-13}, env: {WHO: override}}]
        include: [{name: odd, compiler: gcc-14, env: {WHO: odd}}]
        """
    )
    assert not with_toolchain(path, {"compiler": "gcc-13"}).environments
    (odd,) = (one for one in matrix.load(path).environments if one.name == "odd")
    for mode, env in {"none": {}, "fast": {"MODE": "fast"}}.items():
        toolchain = {**odd.toolchain, "compiler": "gcc-13", "mode": mode}
        (one,) = with_toolchain(path, toolchain, like="odd").environments
        assert (one.toolchain, one.env) == (toolchain, {"WHO": "odd", **env})


def test_the_catalog_has_the_components_of_the_file_even_if_an_axis_is_wrong(write):
    assert "zstd" not in matrix.catalog_of(None).axes
    component = "providers: {apt: {versions: 1.5, packages: [libzstd-dev]}}\ncheck: 'true'"
    write_files(Path(), {"zstd.yaml": component})
    path = write("matrix: {complier: gcc-12}\ncomponents: zstd.yaml")
    assert matrix.catalog_of(None).values("zstd") == matrix.catalog_of(path).values("zstd")
    assert matrix.catalog_of(None).values("zstd") == ("1.5",)


def test_list_shows_values_providers_warnings_and_rejections(write):
    write(TEXT)
    lines = envgen("list", env={"DOCKER_HOST": "unix:///absent"}).stdout.splitlines()
    assert lines[0] == "demo: 6 environments, 1 rejected"
    (row,) = (line.split() for line in lines if line.startswith("old "))
    assert row[:3] == ["old", "gcc-9", "none"]
    assert row[3:] == ["none", "apt+conda"]
    assert not [line for line in lines if line.startswith("[") and "warning: " not in line]
    assert "nvcc-gcc" in lines[lines.index("  demo-gcc-14-cuda-12.4") + 1]


def test_list_as_json(write):
    write(TEXT)
    listed = envgen_json("list", "--where", "compiler=gcc-14")
    (environment,), (rejected,) = listed["environments"], listed["rejected"]
    assert environment["name"] == "demo-gcc-14-cuda-none"
    assert environment["providers"]["gcc"]["provider"] == "conda"
    assert (environment["toolchain"]["cuda"], rejected["toolchain"]["cuda"]) == ("none", "12.4")
    assert "nvcc-gcc" in rejected["reason"]


def test_list_reports_errors_on_standard_error(write):
    write("matrix:\n  complier: gcc-12\n")
    done = envgen("list", status=2)
    assert done.stdout == ""
    assert "envgen.yaml:2: " in done.stderr


@pytest.mark.parametrize(
    ("text", "start", "expected"), [(TEXT, "ol", "old"), ("broken: [", "cuda10-n", "cuda10-nostub")]
)
def test_the_shell_completes_names(write, text, start, expected):
    write(text)
    words = {"COMP_WORDS": f"envgen list {start}", "COMP_CWORD": 2}
    assert (
        envgen(env={"_ENVGEN_COMPLETE": "bash_complete", **words}).stdout == f"plain,{expected}\n"
    )


@pytest.mark.parametrize("names", [[], ["demo-gcc-12-cuda-none"]])
def test_a_subfolder_is_pointed_to_the_file_above(write, monkeypatch, names):
    below = write(TEXT).parent / "src" / "deep"
    below.mkdir(parents=True)
    monkeypatch.chdir(below)
    with pytest.raises(InputError, match=r"no envgen.yaml here.*-f \.\./\.\./envgen.yaml") as error:
        picked(*names)
    assert "init" not in str(error.value) and "default-" not in str(error.value)


@pytest.mark.parametrize("name", ["demo-gcc-12-cuda-non", "gcc", "zzz"])
def test_an_unknown_name_is_offered_the_projects_own(write, name):
    write(TEXT)
    with pytest.raises(InputError, match="demo-gcc-12-cuda-none") as error:
        picked(name)
    assert "default" not in str(error.value)


@pytest.mark.parametrize("axis", ["boost: any", "build_type: [Debug, Release]"])
def test_an_unknown_axis_is_told_where_it_may_belong(errors, axis):
    ((_, message),) = errors(f"matrix:\n  {axis}")
    assert "'packages'" in message and "'variants'" in message
