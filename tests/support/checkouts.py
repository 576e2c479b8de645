"""Git checkouts of many layouts, and a way to compare git's answers on the host and inside."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from envgen.project import Project
from envgen.source.snapshot import Snapshot
from support import envgen, write_files
from support.projects import commit, git, lay_out, log_of, result_of

QUESTIONS = """
    git describe --dirty; git rev-parse HEAD; git status --short .; git ls-files
    git log --format='%H %s'; git log --format=%s -- a.txt; git diff --relative --name-only
    git -C deep log -1 --format=%s b.txt; git diff --relative --name-only HEAD~1
"""
_STEP = 'eval "$SCRIPT"'
_ROT13 = "#!/bin/sh\nexec tr a-zA-Z n-za-mN-ZA-M\n"


@pytest.fixture
def own_git_settings(tmp_path, monkeypatch):
    """Give the host's git settings of its own, and a program `rot13` that no image has."""
    write_files(tmp_path / "bin", {"rot13": _ROT13}).joinpath("rot13").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("ENVGEN_ALLOW", "env:SCRIPT")  # for `in_test`
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))


def define_filter(folder, scope="--global", name="secret"):
    for key, value in {"clean": "rot13", "smudge": "rot13", "required": "true"}.items():
        git(folder, "config", scope, f"filter.{name}.{key}", value)


def history(top, below=".", files=None):
    """A repository with three commits and a tag, and a project at `below` for `in_test`."""
    rules = {".gitignore": f"envgen.lock\n/{below}/*.out\n".replace("/./", "/")}
    own = {"a.txt": "a\n", "deep/b.txt": "b\n"}
    project = lay_out(top / below, own, test=_STEP, pass_env=["SCRIPT"])
    commit(top, rules | {"other.txt": "other\n"} | (files or {}))
    write_files(project, {"a.txt": "a again\n"})
    git(top, "commit", "-qam", "Change a")
    git(top, "tag", "-am", "v1", "v1")
    write_files(top, {"other.txt": "other again\n"})
    git(top, "commit", "-qam", "Change the other")
    return project


def copy_of(source, scratch):
    """Unpack the snapshot that a test would get in a new directory, and give its source."""
    scratch = Path(tempfile.mkdtemp(dir=scratch))
    archive = scratch / "source.tar"
    Snapshot(Project(source=source), scratch / "home", [], []).write_whole(archive)
    with tarfile.open(archive) as tar:
        tar.extractall(scratch / "work", filter="tar")
    return scratch / "work/source"


def files_with(text, folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return [str(path.relative_to(folder)) for path in files if text.encode() in path.read_bytes()]


def plant_tokens(top, token):
    """Put a token in each place where git or a CI keeps one, also in a submodule named `lib`."""
    url = f"https://ci:{token}@git.invalid/p.git"
    header = f"[http]\n\textraheader = AUTHORIZATION: basic {token}\n"
    write_files(top, {"local.config": header, ".git/included": header, ".git/credentials": url})
    write_files(top, {".git/hooks/post-commit": token, ".git/config.bak": header})
    settings = {
        "remote.origin.url": url,
        "remote.origin.pushurl": f"https://git.invalid/p.git?private_token={token}",
        "remote.bare.url": f"https://{token}@git.invalid/p.git",
        "remote.ssh.url": f"ssh://me:{token}@git.invalid/p.git",
        "remote.helper.url": f"ext::fetch {token}",
        f"remote.{url}.promisor": "true",
        "branch.other.remote": url,
        "submodule.other.url": url,
        f"url.{url}.insteadOf": "https://git.invalid/",
        "http.https://git.invalid/.extraheader": f"AUTHORIZATION: basic {token}",
        "http.proxy": url,
        "credential.helper": f"!echo password={token}",
        "filter.crypt.clean": f"openssl enc -k {token}",
        "alias.up": f"push {url}",
        "some.tool": token,
        "include.path": "included",
        "includeIf.gitdir:/.path": "../local.config",
    }
    for name, value in settings.items():
        git(top, "config", name, value)
    for folder in (top, top / "lib"):
        git(folder, "config", "extensions.worktreeConfig", "true")
        git(folder, "config", "--worktree", "http.extraheader", token)
        git(folder, "config", "remote.mirror.url", url)
        git(folder, "update-ref", "-m", f"pull {url}: Fast-forward", "refs/heads/pulled", "HEAD")
    commit_id = git(top, "rev-parse", "HEAD").strip()
    write_files(top, {".git/FETCH_HEAD": f"{commit_id}\t\tbranch 'main' of {url}\n"})
    return top


def with_submodule(top):
    library = commit(top.parent / "library", {"lib.txt": "lib\n"})
    git(top, "submodule", "add", library, "lib")
    return commit(top)


def locked(project, folder):
    """Give a project the lock that the `folder` fixture holds."""
    shutil.copy(folder / "envgen.lock", project)
    return project


def on_host(project, script=QUESTIONS):
    command = ["bash", "-ec", script]
    return subprocess.run(command, cwd=project, check=True, capture_output=True, text=True).stdout


def in_run(project, script=QUESTIONS):
    return envgen("run", "--", "bash", "-ec", script, cwd=project).stdout


def in_test(project, script=QUESTIONS):
    """What a script prints as the test step."""
    result = result_of(project, env={"SCRIPT": script}, status=None)
    assert result["status"] == "passed", log_of(result)
    return log_of(result).partition(f"$ {_STEP}\n")[2]


def same_everywhere(project, script=QUESTIONS):
    """Give what a script prints, which must be the same in a test, in `run` and on the host."""
    tested, ran, expected = (ask(project, script) for ask in (in_test, in_run, on_host))
    assert tested == ran == expected, (tested, ran, expected)
    return tested
