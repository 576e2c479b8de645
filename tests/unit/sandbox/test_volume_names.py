"""Environments with the same axes get volumes of their own."""

from types import SimpleNamespace

import pytest

from envgen import matrix
from envgen.sandbox.job import Job
from support import write_files

ENGINE = SimpleNamespace(owner=SimpleNamespace(home_id="home"))


def volumes(directory, *entries):
    text = "select: include\nmatrix: {compiler: gcc-12}\ninclude:\n"
    text += "".join(f"  - {{{entry}}}\n" for entry in entries)
    write_files(directory, {"envgen.yaml": text, "CMakeLists.txt": ""})
    loaded = matrix.load(directory / "envgen.yaml")
    fixed = {"matrix": loaded, "tag": "", "layers": (), "compilers": None, "has_twin": True}
    return [Job(environment=each, **fixed).volume(ENGINE, "test") for each in loaded.environments]


@pytest.mark.parametrize(
    "setting",
    [
        "project: {preset: debug}",
        "project: {build_targets: [one]}",
        "project: {test_jobs: 2}",
        "project: {test: ./run}",
        "env: {A: b}",
        "packages: {apt: [zip]}",
    ],
)
def test_any_setting_tells_twins_apart(tmp_path, setting):
    first, second = volumes(tmp_path, "name: a", f"name: b, {setting}")
    assert first != second


def test_a_new_name_keeps_the_volume(tmp_path):
    assert volumes(tmp_path, "name: a") == volumes(tmp_path, "name: b")
