"""Running a real client with and without the recorder, to see that it cannot tell."""

import os
import shutil
from types import SimpleNamespace

import pytest

from envgen.util.files import sha256_of
from support import write_files
from support.proxied import run_client


def client(*names):
    """Mark a test as the one for some clients, as the manual spells them."""
    return pytest.mark.client(*names)


def comparison(tmp_path, servers, step):
    """For a fixture: run a script directly, recording, with an empty store, and with no server.

    Each must end alike, print the same, and leave the same files. `later` changes the server once
    the lock is recorded. Gives the direct run's output, and the lock by URL.
    """
    folder = tmp_path / "work"

    def compare(script, files=None, *, tools=(), status=0, later=lambda: None):
        script = f"PATH={':'.join([*map(str, tools), '$PATH'])}\n{script}"

        def run(shell):
            for each in (folder, tmp_path / "work-user"):
                shutil.rmtree(each, ignore_errors=True)
            folder.mkdir()
            done = shell(script, write_files(folder, files or {}))
            assert done.returncode == status, f"{done.stdout}\n{done.stderr}"
            return done.stdout, _files_in(folder)

        def directly(script, folder):
            variables = servers.routes | {"no_proxy": "127.0.0.1"}
            return run_client(script, folder, servers.env["GIT_SSL_CAINFO"], variables)

        expected = run(directly)
        recording = step()
        assert run(recording.shell) == expected
        assert not recording.session.refused
        lock = recording.lock()

        later()
        restoring = step(lock, strict=True)
        assert run(restoring.shell) == expected
        assert not restoring.session.refused

        servers.close()
        replaying = step(lock, strict=True, home=restoring.home)
        assert run(replaying.shell) == expected
        assert not replaying.session.refused
        assert {each.url for each in replaying.lock()} <= {each.url for each in lock}
        return SimpleNamespace(output=expected[0], lock={each.url: each for each in lock})

    return compare


def _files_in(folder):
    """Hash a folder's files. What is hidden, such as .git or a build tree, holds dates."""
    found = {}
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (folder / root / name for name in names if not name.startswith(".")):
            found[str(path.relative_to(folder))] = sha256_of(path)
    return found
