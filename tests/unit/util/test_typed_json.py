import json
from pathlib import Path

import pytest

from envgen import matrix
from envgen.model import Case, Finding, ImageLayer, Result, Selection
from envgen.util import typed_json
from support.projects import lay_out


def again(kind, value):
    return typed_json.load(kind, json.loads(typed_json.dumps(value)))


def test_a_selection_comes_back_equal(tmp_path):
    settings = {"mounts": [".:/data"], "timeout": "3s", "test": "none"}
    axes = {"cuda": "12.4", "python": "3.12", "opencv": ["none", "any"]}
    lay_out(tmp_path, matrix=axes, packages={"pip": ["a @ https://example.org/a.zip"]}, **settings)
    (selection,) = matrix.select([], tmp_path / "envgen.yaml", [])
    copy = again(Selection, selection)
    assert copy == selection and repr(copy.environments) == repr(selection.environments)


def test_a_result_comes_back_equal():
    result = Result(
        name="app",
        toolchain={"compiler": "gcc-12"},
        status="failed",
        log=Path("/not-utf8-\udcff.log"),
        layers=(ImageLayer("a", 1),),
        cases=(Case(name="é", status="skipped", seconds=1),),
        findings=(Finding(cause="", evidence="", fix="", remedy={"packages": {"apt": ["x"]}}),),
    )
    assert again(list[Result], [result]) == [result]


@pytest.mark.parametrize(
    "data",
    [
        [],
        {"name": "a"},
        {"name": 1, "status": "passed"},
        {"name": "a", "status": "fine"},
        {"name": "a", "status": "passed", "__class__": "os.system"},
    ],
)
def test_data_of_another_shape_is_refused(data):
    with pytest.raises(ValueError):
        typed_json.load(Case, data)
