"""Who made a container or a scratch directory, and whether that process still lives.

Each process holds a file lock for as long as it runs. The system drops the lock however the
process ends, so a lock that can be taken marks leftovers that are safe to remove.
"""

import atexit
import functools
import os
import shutil
from pathlib import Path

from envgen import paths
from envgen.util.locks import lock, try_lock

LABEL = "dev.envgen"
HOME_LABEL = f"{LABEL}.home"
OWNER_LABEL = f"{LABEL}.owner"


class Owner:
    def __init__(self, home: Path) -> None:
        self._directory = paths.running(home)
        self._directory.mkdir(parents=True, exist_ok=True)
        self.home_id = _home_id(home)
        self._in_use = paths.in_use(home).open("w")
        lock(self._in_use, shared=True)
        self.id = os.urandom(8).hex()
        # Locked before it has its name, so that nobody takes it for a dead process's.
        unnamed = self._directory / f".{self.id}"
        self._lock = unnamed.open("w")
        lock(self._lock)
        unnamed.rename(self._directory / f"{self.id}.lock")
        self.scratch = self._directory / self.id
        self.scratch.mkdir(mode=0o700)
        atexit.register(self._remove, self.id)

    @staticmethod
    @functools.cache
    def of(home: Path) -> "Owner":
        """Register this process, as a user of `home`."""
        return Owner(home)

    @property
    def labels(self) -> dict[str, str]:
        """The labels for a container, which is removed once this process is dead."""
        return {HOME_LABEL: self.home_id, OWNER_LABEL: self.id}

    def is_alive(self, owner_id: str) -> bool:
        return is_running(self._directory / f"{owner_id}.lock")

    def sweep(self) -> None:
        """Remove dead processes' scratch directories."""
        for path in self._directory.glob("*.lock"):
            if not self.is_alive(path.stem):
                self._remove(path.stem)

    def take_home(self) -> bool:
        """Take this home if no other process uses it. New ones then wait until this one ends."""
        if try_lock(self._in_use):
            return True
        lock(self._in_use, shared=True)  # a failed upgrade drops the shared lock
        return False

    def _remove(self, owner_id: str) -> None:
        shutil.rmtree(self._directory / owner_id, ignore_errors=True)
        (self._directory / f"{owner_id}.lock").unlink(missing_ok=True)


def is_running(lock_file: Path) -> bool:
    """Tell whether the process that a file in `paths.running` stands for still lives."""
    try:
        with lock_file.open() as file:
            return not try_lock(file, shared=True)
    except FileNotFoundError:
        return False


def _home_id(home: Path) -> str:
    """Random, since homes on two machines can have one path and share an engine."""
    with paths.identity(home).open("a+") as file:
        lock(file)
        if not file.tell():
            file.write(os.urandom(8).hex())
        file.seek(0)
        return file.read()
