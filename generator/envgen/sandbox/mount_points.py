"""The directories and files that are made in a checkout only so that a mount can cover them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from envgen import project_files
from envgen.engine import volumes
from envgen.engine.connection import Engine
from envgen.errors import InputError
from envgen.util import no_follow
from envgen.util.files import digest, write_text
from envgen.util.locks import try_lock, unlock


@contextmanager
def mount_point(engine: Engine, path: Path, *, is_file: bool = False) -> Iterator[bool]:
    """Make a path if it is missing, and tell whether it is there, with no link on the way.

    The last shell to end removes what was made, if that is still empty.
    """
    name = f"mount-{digest(str(path))}"
    record = volumes.records(engine, name).with_suffix(".json")
    with volumes.held(engine, name, shared=True) as lock:
        missing = [str(each) for each in (path, *path.parents) if not os.path.lexists(each)]
        if missing and no_follow.has_no_link(path):
            write_text(record, json.dumps(missing))
            with suppress(OSError):  # a checkout that is read-only
                if is_file:
                    project_files.write(path, b"")
                else:
                    project_files.make_directory(path)
        try:
            yield path.exists() and no_follow.has_no_link(path)
        finally:
            unlock(lock)
            if try_lock(lock) and record.exists():
                with suppress(OSError, InputError):
                    for made in json.loads(record.read_bytes()):
                        _remove_if_empty(Path(made))
                record.unlink()


def _remove_if_empty(path: Path) -> None:
    if not no_follow.has_no_link(path):
        return
    if path.is_file() and not path.stat().st_size:
        project_files.remove(path)
    else:
        project_files.remove_empty_directory(path)
