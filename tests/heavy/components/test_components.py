"""Every component from each provider that is reachable, and each shipped matrix's example."""

import shutil

import pytest

from support import copy_example, envgen_json
from support.components import COMPONENTS, EXAMPLES, environments


@pytest.mark.parametrize("name", [each.name for each in environments(COMPONENTS)])
def test_the_components_pass_their_checks(tmp_path, name):
    shutil.copy(COMPONENTS, tmp_path / "envgen.yaml")
    (image,) = envgen_json("build", name, cwd=tmp_path)["images"]
    assert image["status"] in ("built", "cached")


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_example_passes_in_its_shipped_matrix(tmp_path, example):
    name, passed = EXAMPLES[example]
    (result,) = envgen_json("test", name, cwd=copy_example(example, tmp_path))["results"]
    assert (result["status"], result["tests"]["passed"]) == ("passed", passed)
