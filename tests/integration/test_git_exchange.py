"""What passes between a shell's git directory and the real one. Both are on the host here."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from envgen.sandbox.git_exchange import Exchange
from envgen.util.git_repository import Repository
from support import write_files
from support.checkouts import files_with, history
from support.projects import git, snapshot

pytestmark = pytest.mark.usefixtures("own_git_settings")


@dataclass
class Shell:
    top: Path
    directory: Path
    said: list = field(default_factory=list)

    def __post_init__(self):
        repository = Repository.at(self.top)
        write_files(self.directory, {"objects/info/alternates": str(repository.path("objects"))})
        (self.directory / "refs").mkdir()
        self.exchange = Exchange(repository, self.directory, self.said.append, trusts_times=False)

    def git(self, *arguments):
        return git(self.top, f"--git-dir={self.directory}", "--work-tree=.", *arguments)

    def settle(self):
        self.exchange.run()
        self.exchange.run()
        for question in ("show-ref --head", "status -sb", "stash list", "reflog --format=%H"):
            assert self.git(*question.split()) == git(self.top, *question.split())
        git(self.top, "fsck")


@pytest.fixture
def top(tmp_path):
    return history(tmp_path / "top")


def test_a_shell_that_only_looks_changes_nothing(top, tmp_path):
    before = snapshot(top)
    shell = Shell(top, tmp_path / "shell")
    assert shell.git("log") == git(top, "log")
    shell.exchange.run(last=True)
    assert snapshot(top) == before


@pytest.mark.parametrize("in_worktree", [False, True])
def test_each_side_sees_what_the_other_does(top, tmp_path, in_worktree):
    if in_worktree:
        git(top, "worktree", "add", top := tmp_path / "tree")
    git(top, "branch", "old")
    git(top, "gc", "-q")
    git(top, "update-index", "--split-index")
    shell = Shell(top, tmp_path / "shell")
    script = ["commit -qam One", "switch -qc old2", "stash", "stash", "stash drop", "gc -q"]
    script += ["tag -d v1", "branch -m old old/new", "branch -m old/new old", "switch -q -"]
    script += ["branch -D old2", "tag -am v1 v1"]
    for number, command in enumerate(script * 2):
        write_files(top, {"a.txt": "a" * number})
        if number < len(script):
            shell.git(*command.split())
        else:
            git(top, *command.split())
        shell.settle()
    assert shell.said == []


def test_the_hosts_reflog_keeps_its_urls(top, tmp_path):
    git(top, "update-ref", "-m", "pull https://me:MADEUP@git.invalid/p", "HEAD", "HEAD~1")
    shell = Shell(top, tmp_path / "shell")
    shell.git("commit", "-qm", "Inside")
    shell.settle()
    assert "MADEUP" in git(top, "reflog") and "commit: Inside" in git(top, "reflog")
    assert files_with("MADEUP", shell.directory) == []


def test_no_commit_is_lost_when_both_sides_move_a_branch(top, tmp_path):
    shell = Shell(top, tmp_path / "shell")
    shell.git("commit", "--allow-empty", "-qm", "Inside")
    git(top, "commit", "--allow-empty", "-qm", "Outside")
    shell.settle()
    (message,) = shell.said
    assert git(top, "log", "-1", "--format=%s") == "Outside\n"
    assert git(top, "log", "-1", "--format=%s", message.split()[-1][:-1]) == "Inside\n"


def test_only_data_reaches_the_real_directory(top, tmp_path):
    shell, before = Shell(top, tmp_path / "shell"), snapshot(top)
    names = ["config", "config.worktree", "commondir", "hooks/pre-commit", "modules/a/config"]
    names += ["objects/info/alternates", "info/attributes", "rebase-merge/git-rebase-todo"]
    names += ["refs/heads/text", "objects/pack/config", "worktrees/a/gitdir"]
    write_files(shell.directory, dict.fromkeys(names, "planted"))
    write_files(shell.directory, {"packed-refs": f"{'1' * 40} refs/../hooks/pre-commit\n"})
    host = write_files(tmp_path / "host", {"file": "private"})
    (shell.directory / "MERGE_MSG").symlink_to(host / "file")
    (shell.directory / "logs/refs/more").symlink_to(host)
    os.mkfifo(shell.directory / "SQUASH_MSG")
    shell.exchange.run(last=True)
    assert snapshot(top) == before
    assert shell.exchange.unfinished() == ["rebase"]


def test_an_index_that_names_gits_own_files_stays_behind(top, tmp_path):
    shell, before = Shell(top, tmp_path / "shell"), snapshot(top)
    index = shell.directory / "index"
    index.write_bytes(index.read_bytes().replace(b"deep/b.txt", b".git/hooks"))
    shell.exchange.run(last=True)
    assert snapshot(top) == before and "index" in shell.said[0]


def test_an_emptied_directory_deletes_no_ref(top, tmp_path):
    shell, before = Shell(top, tmp_path / "shell"), snapshot(top)
    for name in ("HEAD", "refs/tags/v1"):
        (shell.directory / name).unlink()
    shell.exchange.run(last=True)
    assert snapshot(top) == before
