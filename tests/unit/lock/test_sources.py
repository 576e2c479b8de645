import subprocess
import tarfile

import pytest

from envgen.errors import DownloadError
from envgen.fetch.store import Store
from envgen.lock import sources
from envgen.model import Source
from envgen.settings import Settings
from support import write_files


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
