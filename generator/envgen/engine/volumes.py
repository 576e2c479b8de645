"""Volumes that outlive their containers, each with a directory of records under ENVGEN_HOME."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import unquote_to_bytes

import docker

from envgen import paths
from envgen.engine.connection import Engine, engine_errors
from envgen.engine.owners import HOME_LABEL, LABEL
from envgen.util.locks import file_lock, try_lock

SOURCE_LABEL = f"{LABEL}.source"


def records(engine: Engine, name: str) -> Path:
    return paths.work(engine.settings.home) / name


@contextmanager
def held(
    engine: Engine, name: str, *, shared: bool = False, waiting: Callable[[], object] = lambda: None
) -> Iterator[IO[str]]:
    """Lock a name against other runs. `waiting` is called once if one of them has it."""
    with file_lock(_lock_path(engine, name), shared=shared, waiting=waiting) as lock:
        os.utime(lock.fileno())
        yield lock


def last_used(engine: Engine, name: str) -> float:
    with _lock_file(engine, name) as lock:
        return os.fstat(lock.fileno()).st_mtime


def create(engine: Engine, name: str, source: Path) -> None:
    """Make the volume for a source directory, unless it is there."""
    if not exists(engine, name):
        labels = {HOME_LABEL: engine.owner.home_id, SOURCE_LABEL: _source_label(source)}
        with engine_errors("create a volume"):
            engine.api.create_volume(name, labels=labels)


def _source_label(source: Path) -> str:
    """Encode a path for a label. A label is JSON, so a path that is not UTF-8 goes as a URL."""
    return str(source) if str(source).isprintable() else source.as_uri()


def source_of(labels: Mapping[str, str]) -> Path:
    """Give the source directory that a volume was made for."""
    label = labels[SOURCE_LABEL]
    if label.startswith("file://"):
        return Path(os.fsdecode(unquote_to_bytes(label.removeprefix("file://"))))
    return Path(label)


def exists(engine: Engine, name: str) -> bool:
    with engine_errors("look for a volume"):
        try:
            engine.api.inspect_volume(name)
        except docker.errors.NotFound:
            return False
    return True


def remove(engine: Engine, name: str) -> bool:
    """Remove a volume and its records, unless a run is using it."""
    with _lock_file(engine, name) as lock:
        if not try_lock(lock):
            return False
        with engine_errors("remove a volume"):
            engine.api.remove_volume(name)
        shutil.rmtree(records(engine, name), ignore_errors=True)
    return True


def _lock_path(engine: Engine, name: str) -> Path:
    return paths.work_lock(engine.settings.home, name)


def _lock_file(engine: Engine, name: str) -> IO[str]:
    path = _lock_path(engine, name)
    path.parent.mkdir(exist_ok=True)
    return path.open("a")
