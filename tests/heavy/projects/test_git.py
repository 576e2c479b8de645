"""Git answers in a container as it does on the host, in every layout of a checkout."""

import os

import pytest

from support import envgen, write_files
from support.checkouts import (
    QUESTIONS,
    define_filter,
    history,
    in_run,
    in_test,
    locked,
    on_host,
    same_everywhere,
)
from support.projects import commit, git, lay_out, project_folder, result_of
from support.tools import debian_tool

pytestmark = pytest.mark.usefixtures("own_git_settings")
root = pytest.fixture(project_folder)
COMMIT = "git -c user.name=A -c user.email=a@example.org commit -q"
FILTERED = {".gitattributes": "*.bin filter=secret\n", "model.bin": "weights\n"}


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = lay_out(tmp_path_factory.mktemp("lock"))
    envgen("lock", cwd=folder)
    return folder


def submodule(root):
    history(root / "origin")
    git(commit(root / "outer", {"README": ""}), "submodule", "add", root / "origin", "lib")
    return root / "outer/lib"


def worktree_of_a_submodule(root):
    git(submodule(root), "worktree", "add", root / "tree")
    return root / "tree"


def relative_worktree(root):
    """As `git worktree add --relative-paths` makes it, from git 2.48 on."""
    git(history(root / "main"), "worktree", "add", root / "tree")
    write_files(root / "tree", {".git": "gitdir: ../main/.git/worktrees/tree\n"})
    write_files(root / "main/.git", {"worktrees/tree/gitdir": "../../../../tree/.git\n"})
    git(root / "main", "config", "extensions.relativeWorktrees", "true")
    return root / "tree"


def worktree_with_a_submodule(root):
    commit(root / "library", {"lib.txt": ""})
    git(history(root / "main"), "submodule", "add", root / "library")
    git(commit(root / "main"), "worktree", "add", root / "tree")
    git(root / "tree", "submodule", "update", "--init")
    return root / "tree"


def worktree_inside_its_repository(root):
    git(history(root / "main"), "worktree", "add", ".trees/one")
    return root / "main/.trees/one"


def subdirectory_with_a_submodule(root):
    commit(root / "library", {"lib.txt": ""})
    project = history(root / "top", "libs/my app")
    git(project, "submodule", "add", root / "library")
    commit(root / "top")
    return project


def chained_relative_alternates(root):
    history(root / "first")
    git(root, "clone", "--shared", "first", "second")
    git(root, "clone", "--shared", "second", "third")
    write_files(root / "third/.git", {"objects/info/alternates": "../../../second/.git/objects\n"})
    return root / "third"


def reference_through_a_link(root):
    git(history(root / "real/first"), "gc", "-q")
    (root / "link").symlink_to("real")
    git(root, "clone", "--shared", "real/first", "second")
    alternates = {"objects/info/alternates": f"{root}/link/first/.git/objects\n"}
    write_files(root / "second/.git", alternates)
    return root / "second"


def separate_git_directory(root):
    git(history(root / "tree"), "init", "--separate-git-dir", root / "store")
    envgen("allow", f"write:{root / 'store'}", cwd=root / "tree")
    return root / "tree"


def linked_git_directory(root):
    (history(root / "tree") / ".git").rename(root / "store")
    (root / "tree/.git").symlink_to("../store")
    envgen("allow", f"write:{root / 'store'}", cwd=root / "tree")
    return root / "tree"


def git_directory_in_the_work_tree(root):
    git(history(root / "tree"), "init", "--separate-git-dir", root / "tree/.bare")
    return write_files(root / "tree", {".bare/info/exclude": ".bare\n"})


def filter_of_the_repository(root):
    git(root, "init", "-q", "tree")
    define_filter(root / "tree", "--local")
    return history(root / "tree", files=FILTERED)


def line_endings_and_ignores_of_the_user(root):
    history(root / "origin")
    git(root, "config", "--global", "core.autocrlf", "true")
    git(root, "config", "--global", "core.abbrev", "12")
    write_files(root.parent / "settings", {"git/ignore": "*.swp\n"})
    git(root, "clone", "origin", "tree")
    return write_files(root / "tree", {"a.swp": ""})


@pytest.mark.parametrize(
    "layout",
    [
        submodule,
        worktree_of_a_submodule,
        relative_worktree,
        worktree_with_a_submodule,
        worktree_inside_its_repository,
        subdirectory_with_a_submodule,
        chained_relative_alternates,
        reference_through_a_link,
        separate_git_directory,
        linked_git_directory,
        git_directory_in_the_work_tree,
        filter_of_the_repository,
        line_endings_and_ignores_of_the_user,
    ],
)
def test_git_answers_as_on_the_host(layout, root, solved):
    project = locked(layout(root), solved)
    questions = f"{QUESTIONS} git submodule status;"
    edit = "printf x >>deep/b.txt; exec 2>/dev/null"  # git warns of line endings
    script = f"touch -c a.txt; {questions} {edit}; {questions}"
    expected = on_host(project, script)
    git(project, "checkout", "deep")
    assert in_test(project, script) == expected

    assert in_run(project, f"{script} {COMMIT} -am Inside; git gc -q") == expected
    assert git(project, "log", "-1", "--format=%s") == "Inside\n"
    assert git(project, "status", "--short", ".") == ""
    git(project, "fsck")


def test_a_shell_prunes_no_worktree_and_cleans_no_hidden_build(root, solved):
    project = locked(history(root / "top", "app"), solved)
    git(project, "worktree", "add", root / "other")
    write_files(project, {"build/CMakeCache.txt": "mine"})
    in_run(project, "git worktree prune; git clean -qfd build || true")
    assert git(root / "other", "status", "--short") == ""
    assert (project / "build/CMakeCache.txt").read_text() == "mine"


def test_an_edit_beside_a_subdirectory_counts_only_if_a_step_asked_git(root, solved):
    project = locked(history(root / "top", "app"), solved)
    assert in_test(project, "echo no git") == "no git\n"
    write_files(root / "top", {"other.txt": "edited"})
    assert result_of(project, env={"SCRIPT": "echo no git"})["cached"]

    assert in_test(project, "git describe --dirty").endswith("-dirty\n")
    git(root / "top", "checkout", "other.txt")
    assert in_test(project, "git describe --dirty") == git(project, "describe", "--dirty")


def test_a_shell_keeps_a_relative_worktree_of_its_repository(root, solved):
    tree = relative_worktree(root)
    main = locked(root / "main", solved)
    assert in_run(main, f"git worktree prune; {QUESTIONS}") == on_host(main)
    assert git(tree, "status", "--short") == ""
    assert git(main, "config", "extensions.relativeWorktrees") == "true\n"


def test_a_repository_that_a_build_clones_gets_no_filter(root, solved):
    define_filter(root)
    project = locked(history(root / "tree", files=FILTERED), solved)
    script = "git clone -q . build/clone; cat build/clone/model.bin"
    assert in_test(project, script) == in_run(project, script) == "jrvtugf\n"


def test_git_lfs(root, solved):
    debian_tool("git-lfs", "git-lfs")
    git(root, "lfs", "install", "--skip-repo")
    files = {".gitattributes": "*.bin filter=lfs -text\n", "app/model.bin": os.urandom(2**17).hex()}
    project = locked(history(root / "top", "app", files), solved)
    (project / "model.bin").touch()
    same_everywhere(project)

    in_run(project, f"echo new >model.bin; {COMMIT} -am Inside; git checkout HEAD~1 -- model.bin")
    assert (project / "model.bin").read_text() == files["app/model.bin"]
    git(project, "checkout", "HEAD", "--", "model.bin")
    assert (project / "model.bin").read_text() == "new\n"
    assert git(project, "show", "HEAD:./model.bin").startswith("version https://git-lfs")
