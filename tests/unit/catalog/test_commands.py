import pytest

from envgen.catalog import load
from envgen.matrix import select
from support import ROOT, envgen, envgen_json, write_files


def test_explain_says_where_each_part_comes_from(tmp_path):
    text = envgen("explain", "compiler=GCC13", "protobuf=3.21", "cuda=12.4", cwd=tmp_path).stdout
    assert "protobuf 3.21 from conda: C++ libraries go with the compiler" in text
    assert "cuda-nvcc-impl" in text


def test_explain_refuses_with_status_1(tmp_path):
    found = envgen_json("explain", "compiler=gcc-13", "cuda=12.2", cwd=tmp_path, status=1)
    assert not found["works"]
    assert "Nearest that work: compiler=gcc-12" in found["reason"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["explain", "gcc-12"], "AXIS=VALUE"),
        (["explain", "compilr=gcc-12"], "Did you mean compiler?"),
        (["explain", "cuda=12.4", "cuda=12.6"], "given twice"),
        (["catalog", "protobuff"], "Did you mean protobuf?"),
    ],
)
def test_bad_arguments(tmp_path, arguments, advice):
    assert advice in envgen(*arguments, cwd=tmp_path, status=2).stderr


def test_catalog_shows_axes_providers_and_rules(tmp_path):
    assert "openblas" in envgen("catalog", cwd=tmp_path).stdout
    assert "apt on debian:12        11.3 12.2" in envgen("catalog", "gcc", cwd=tmp_path).stdout
    assert "nvcc-gcc (refuse)" in envgen("catalog", "rules", cwd=tmp_path).stdout


def test_both_commands_see_the_projects_components(tmp_path):
    files = {
        "envgen.yaml": "components: [zlib.yaml]\nmatrix: {zlib: any}\n",
        "zlib.yaml": "providers: {apt: {versions: 1.2, packages: zlib1g-dev}}\n",
    }
    write_files(tmp_path, files)
    assert envgen_json("catalog", cwd=tmp_path)["axes"]["zlib"] == ["1.2"]
    assert "zlib 1.2 from apt" in envgen("explain", "zlib=any", cwd=tmp_path).stdout


@pytest.mark.parametrize("path", sorted((ROOT / "matrices").glob("*.yaml")), ids=lambda p: p.stem)
def test_a_shipped_matrix_is_whole_and_in_the_manual(path):
    (selection,) = select([], path, [], platform="linux/amd64")
    assert not selection.rejected
    assert not [warning for each in selection.environments for warning in each.warnings]
    assert f"`{path.stem}`" in (ROOT / "docs/catalog.md").read_text()


def test_the_manual_names_every_axis_and_rule():
    manual = (ROOT / "docs/catalog.md").read_text()
    assert [name for name in load().axes + load().rule_names if f"`{name}`" not in manual] == []


def test_catalog_suggests_nothing_that_is_only_a_little_alike(tmp_path):
    said = envgen("catalog", "boost", cwd=tmp_path, status=2).stderr
    assert "Did you mean" not in said and "`packages`" in said
