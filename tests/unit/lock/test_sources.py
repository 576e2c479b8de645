import subprocess
import tarfile

import pytest

from envgen.errors import DownloadError
from envgen.fetch.store import Store
from envgen.model import Source
from envgen.repositories import sources
from envgen.settings import Settings
from support import write_files


@pytest.fixture(autouse=True)
def readable(tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_ALLOW", f"read:{tmp_path}")


def commit(folder, *before):
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], *before, ["add", "."], ["commit", "--message=All"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def test_a_commit_with_its_submodules_packs_to_the_same_bytes_each_time(tmp_path, monkeypatch):
    for name, value in {"COUNT": "1", "KEY_0": "protocol.file.allow", "VALUE_0": "always"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    commit(write_files(tmp_path / "inner", {"b.c": "b"}))
    outer = write_files(tmp_path / "outer", {"a.c": "a"})
    source = Source(
        url=outer.as_uri(), commit=commit(outer, ["submodule", "add", tmp_path / "inner"])
    )
    commit(write_files(outer, {"later.c": "c"}))

    first = Store(Settings(home=tmp_path / "first"), tmp_path)
    locked = sources.lock(first, source)
    again = sources.fetch(
        Store(Settings(home=tmp_path / "second"), tmp_path), source, locked.sha256
    )
    with tarfile.open(again) as tar:
        files = [entry.name for entry in tar if entry.isfile()]
    assert files == ["source/.gitmodules", "source/a.c", "source/inner/b.c"]
    with pytest.raises(DownloadError, match=f"Could not get {'0' * 40}"):
        sources.lock(first, Source(url=source.url, commit="0" * 40))


@pytest.mark.parametrize("variable", ["GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE"])
def test_a_git_hook_locks_the_same_archive(tmp_path, monkeypatch, variable):
    library = write_files(tmp_path / "library", {"a.c": "a"})
    source = Source(url=library.as_uri(), commit=commit(library))
    plain = sources.lock(Store(Settings(home=tmp_path / "plain"), tmp_path), source)
    caller = write_files(tmp_path / "caller", {"b.c": "b"})
    commit(caller)
    places = {"GIT_INDEX_FILE": ".git/index", "GIT_DIR": ".git", "GIT_WORK_TREE": "."}
    monkeypatch.setenv(variable, str(caller / places[variable]))
    assert sources.lock(Store(Settings(home=tmp_path / "hook"), tmp_path), source) == plain


def test_a_commit_is_cloned_once_for_all_environments(tmp_path):
    library = write_files(tmp_path / "library", {"a.c": "a"})
    source = Source(url=library.as_uri(), commit=commit(library))
    store = Store(Settings(home=tmp_path / "home"), tmp_path)
    first = sources.lock(store, source)
    library.rename(tmp_path / "gone")
    assert sources.lock(store, source) == first
