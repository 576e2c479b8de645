import pytest

from envgen.project import Project
from envgen.runner.cache.setup_inputs import find_setup_inputs
from envgen.source.source_scan import scan
from support import write_files


@pytest.fixture
def folder(tmp_path):
    folder = write_files(tmp_path / "project", {"real/deep/a.txt": "", "other.txt": ""})
    links = {"dir": "real", "file": "real/deep/a.txt", "chain": "file", "real/up": "."}
    for name, target in {**links, "absolute": folder / "real", "out": "/etc"}.items():
        (folder / name).symlink_to(target)
    return folder


def inputs(folder, pattern):
    return find_setup_inputs([pattern], scan(Project(source=folder), folder / "../home"), folder)


@pytest.mark.parametrize(
    "pattern",
    ["real", "./real/", "real/**/*.txt", "**/a.txt", "dir", "dir/deep/a.txt", "chain", "absolute"],
)
def test_a_pattern_follows_its_files_and_no_others(folder, pattern):
    before = inputs(folder, pattern)
    assert inputs(write_files(folder, {"other.txt": "edited"}), pattern) == before
    assert inputs(write_files(folder, {"real/deep/a.txt": "edited"}), pattern) != before


def test_what_cannot_be_followed_is_known(folder):
    assert inputs(folder, "out").leaves_source and not inputs(folder, "dir").leaves_source
    assert inputs(folder, "absent*").unmatched == ["absent*"]
