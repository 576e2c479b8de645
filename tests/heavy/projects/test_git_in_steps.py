"""Git answers in a container as it does on the host. tests/heavy has more layouts."""

import json
from pathlib import Path

import pytest

from support import envgen, write_files
from support.checkouts import (
    QUESTIONS,
    define_filter,
    history,
    in_run,
    locked,
    on_host,
    same_everywhere,
)
from support.projects import CMAKE, commit, git, lay_out, result_of

pytestmark = pytest.mark.usefixtures("own_git_settings")


def test_a_subdirectory_of_a_worktree_with_borrowed_objects_and_a_filter(folder, tmp_path):
    define_filter(tmp_path)
    files = {".gitattributes": "/app/*.bin filter=secret\n", "app/model.bin": "weights\n"}
    history(tmp_path / "origin", "app", files)
    git(tmp_path, "clone", "--shared", "--bare", "origin", "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", "--detach", tmp_path / "the tree")
    project = locked(tmp_path / "the tree/app", folder)

    script = f"touch x.out; {QUESTIONS}"
    tested = same_everywhere(project, script)
    assert "-dirty" not in tested

    write_files(project, {"model.bin": "other weights\n"})
    script = "git describe --dirty; git status --short"
    tested = same_everywhere(project, script)
    assert tested.endswith("-dirty\n M model.bin\n")
    assert "clean filter 'secret' failed" in in_run(project, "! git add . 2>&1")
    assert git(project, "status", "--short") == " M model.bin\n"


def test_a_subdirectory_builds_beside_its_source_and_finds_its_mounts(folder, tmp_path):
    files = {f"app/{name}": text for name, text in CMAKE.items()} | {"data/value": "7\n"}
    top = commit(tmp_path / "top", files)
    mounts = ["../data:/work/beside", "../data:/work/source/inside"]
    look = "pwd; cat inside/value /work/beside/value; git --git-dir=/work/.git describe --always"
    look += "; if git -C ~ status; then exit 1; fi"
    lay_out(top / "app", build_dir="../out", mounts=mounts, setup="cat ../beside/value")
    project = locked(top / "app", folder)
    assert result_of(project)["cases"][0]["name"] == "answer"
    (command, _) = json.loads((project / ".envgen/compile_commands.json").read_text())
    assert Path(command["file"]).parent == project

    expected = "/work/source\n7\n7\n" + git(top, "describe", "--always")
    assert in_run(project, f"step configure >&2; {look}") == expected
    assert envgen("run", "--failed", "--", "bash", "-ec", look, cwd=project).stdout == expected
    assert not (top / "out").exists()


def test_a_commit_in_a_shell_reaches_a_submodules_repository(folder, tmp_path):
    history(tmp_path / "library")
    outer = commit(tmp_path / "outer", {"README": ""})
    git(outer, "submodule", "add", tmp_path / "library")
    project = locked(outer / "library", folder)
    script = """
        cd deep; echo edit >>b.txt; git add /work/source/deep/b.txt
        git -c user.name=A -c user.email=a@example.org commit -qm Inside
        git init -q ../build/own; git -C ../build/own rev-parse --absolute-git-dir
        git rev-parse --show-toplevel; cd ..; rm -r build/own
    """
    printed = in_run(project, script + QUESTIONS)
    assert printed == "/work/source/build/own/.git\n/work/source\n" + on_host(project)
    assert git(project, "show", "--format=%s", "--name-only") == "Inside\n\ndeep/b.txt\n"
