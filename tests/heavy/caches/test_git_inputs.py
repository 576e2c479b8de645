"""A result is used again unless a step looked at a part of `.git` that has changed."""

import pytest

from support import envgen
from support.projects import commit, git, lay_out, project_folder, result_of
from support.random_edits import BUILD_FILES, EditedProject

folder = pytest.fixture(project_folder)
# No text of the project names the directory, so only the access times can tell.
HIDDEN = "cd .gi[t]; "
EMPTY_COMMIT = "commit --allow-empty -m Again"


@pytest.mark.parametrize(
    ("look", "change"),
    [
        (HIDDEN + "cat refs/tags/v1", "tag -d v1"),
        (HIDDEN + 'test "$(ls refs/tags)" = v1', "tag v2"),
        (HIDDEN + "! grep v1 packed-refs", "pack-refs --all"),
        (HIDDEN + "grep -a kept.txt index", "rm --cached kept.txt"),
        (HIDDEN + "! grep Again logs/HEAD", EMPTY_COMMIT),
        ("! git rev-parse --verify ORIG_HEAD", "reset"),
        ("test ! -e .git/refs/tags/v2", "tag v2"),
        ("sh exists.sh", "tag -d v1"),
    ],
)
def test_a_change_to_what_a_step_looked_at_runs_it_again(folder, look, change):
    files = {"kept.txt": ""}
    if "exists.sh" in look:
        files["exists.sh"] = "cd .git && test -e refs/tags/v1"
    commit(lay_out(folder, files, test=look))
    git(folder, "tag", "old")
    git(folder, "pack-refs", "--all")
    git(folder, "tag", "v1")
    result_of(folder)
    assert result_of(folder)["cached"]
    git(folder, *change.split())
    assert result_of(folder, status=1)["step"] == "test"


def test_what_no_step_looked_at_keeps_the_result_and_the_setup(folder):
    steps = {"setup": "touch made", "setup_inputs": ["a"], "test": HIDDEN + "cat refs/tags/v1"}
    git(commit(lay_out(folder, {"a": "", "b": ""}, **steps)), "tag", "v1")
    result_of(folder)
    for change in (EMPTY_COMMIT, "checkout -b other", "tag v2"):
        git(folder, *change.split())
        assert result_of(folder)["cached"], change
    commit(folder, {"b": "edited"})
    assert "setup is not cached" not in envgen("-v", "test", cwd=folder).stderr


@pytest.mark.parametrize("system", BUILD_FILES)
def test_no_default_command_depends_on_a_commit(folder, system):
    EditedProject(folder, system, seed=0)
    result_of(commit(folder))
    git(folder, *EMPTY_COMMIT.split())
    assert result_of(folder)["cached"]


def test_a_setup_that_listed_refs_runs_again(folder):
    steps = {"setup": "ls .gi[t]/refs/tags >tags", "setup_inputs": ["a"], "test": "test ! -s tags"}
    result_of(commit(lay_out(folder, {"a": ""}, **steps)))
    git(folder, "tag", "v1")
    assert result_of(folder, status=1)["step"] == "test"
