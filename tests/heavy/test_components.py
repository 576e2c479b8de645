"""Every component from each provider that is reachable, and each shipped matrix's example."""

import shutil
from pathlib import Path

import pytest

from envgen.catalog import load
from envgen.matrix import select
from support import ROOT, copy_example, envgen_json

COMPONENTS = Path(__file__).with_name("components.yaml")
EXAMPLES = {
    "expression-graph": ("expression-graph-cuda-none-opencv-any", 1),
    "logsumexp": ("logsumexp-cuda-12.0-pocl", 2),
    "spectrogram": ("spectrogram-mkl-openmpi", 4),
    "avx-dot": ("avx-dot-clang-12", 1),
    "bitpack": ("bitpack-clang-14", 1),
}
"""The environment in which each example is tested, and how many of its tests pass with no GPU."""


def environments(path, *names):
    return select(names, path, [])[0].environments


def test_these_environments_hold_every_component_from_each_provider():
    built = [*environments(COMPONENTS)]
    for example, (name, _) in EXAMPLES.items():
        built += environments(ROOT / "examples" / example / "envgen.yaml", name)
    covered = {(part.name, part.provider) for each in built for part in each.recipe.parts}
    offered = {(name, each) for name, one in load().components.items() for each in one.providers}
    assert offered - covered == {("cuda", "nvidia")}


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
