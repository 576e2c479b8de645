"""Who made a container or a scratch folder, and whether that process still lives.

Each process holds a file lock for as long as it runs. The system drops the lock however the
process ends, so a lock that can be taken marks leftovers that are safe to remove.
"""

import atexit
import fcntl
import functools
import os
import shutil
from pathlib import Path

LABEL = "dev.envgen"
HOME_LABEL = f"{LABEL}.home"
OWNER_LABEL = f"{LABEL}.owner"


class Owner:
    def __init__(self, home: Path) -> None:
        self._folder = home / "running"
        self._folder.mkdir(parents=True, exist_ok=True)
        self.home_id = _home_id(home)
        self._in_use = (home / "in-use").open("w")
        fcntl.flock(self._in_use, fcntl.LOCK_SH)
        self.id = os.urandom(8).hex()
        # Locked before it has its name, so that nobody takes it for a dead process's.
        unnamed = self._folder / f".{self.id}"
        self._lock = unnamed.open("w")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        unnamed.rename(self._folder / f"{self.id}.lock")
        self.scratch = self._folder / self.id
        self.scratch.mkdir(mode=0o700)
        atexit.register(self._remove, self.id)

    @staticmethod
    @functools.cache
    def of(home: Path) -> "Owner":
        """This process, as a user of `home`."""
        return Owner(home)

    @property
    def labels(self) -> dict[str, str]:
        """The labels for a container, which is removed once this process is dead."""
        return {HOME_LABEL: self.home_id, OWNER_LABEL: self.id}

    def is_alive(self, owner_id: str) -> bool:
        try:
            with (self._folder / f"{owner_id}.lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def sweep(self) -> None:
        """Remove dead processes' scratch folders."""
        for lock in self._folder.glob("*.lock"):
            if not self.is_alive(lock.stem):
                self._remove(lock.stem)

    def take_home(self) -> bool:
        """If no other process uses this home, make new ones wait until this one has ended."""
        try:
            fcntl.flock(self._in_use, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            fcntl.flock(self._in_use, fcntl.LOCK_SH)
            return False
        return True

    def _remove(self, owner_id: str) -> None:
        shutil.rmtree(self._folder / owner_id, ignore_errors=True)
        (self._folder / f"{owner_id}.lock").unlink(missing_ok=True)


def _home_id(home: Path) -> str:
    """Random, since homes on two machines can have one path and share an engine."""
    with (home / "id").open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not file.tell():
            file.write(os.urandom(8).hex())
        file.seek(0)
        return file.read()
