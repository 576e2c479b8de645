"""Translating between the files that an editor names and those that clangd sees."""

import io
import tarfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from envgen import limits
from envgen.editor.paths import CHECKOUT, EditorPaths
from envgen.editor.protocol import map_uris, path_of, uri_of
from envgen.engine.containers import Container
from envgen.errors import EngineError
from envgen.layout import WORK
from envgen.util import log
from envgen.util.returned_tar import plain_files

_PACK = 'exec tar -chP --hard-dereference --no-recursion -- "$@" 2>/dev/null'
_FILES_AT_ONCE = 500


class FileMap:
    def __init__(self, paths: EditorPaths, box: Container, user: str) -> None:
        self._paths, self._box, self._user = paths, box, user
        self._source = paths.project.source  # as the editor spells it, which may be by a link
        self._editors_uris: dict[str, str] = {}  # by path in the container
        self._copied: set[str] = set()

    def to_clangd(self, message: Any) -> Any:
        return map_uris(message, self._inward)

    def to_editor(self, message: Any) -> Any:
        """Also copy out each file that is named and that only the container has."""
        wanted: set[str] = set()

        def outward(uri: str) -> str:
            path = path_of(uri)
            if path in self._editors_uris and not path.startswith(f"{WORK}/"):
                return self._editors_uris[path]
            if relative := self._paths.in_checkout(path):
                return uri_of(self._source / relative)
            wanted.add(path)
            return self._editors_uris.get(path) or uri_of(self._paths.copy_of(path))

        moved = map_uris(message, outward)
        missing = sorted(wanted - self._copied)
        for start in range(0, len(missing), _FILES_AT_ONCE):
            try:
                self._copy(missing[start : start + _FILES_AT_ONCE])
            except (EngineError, OSError, tarfile.TarError) as error:
                log.debug(f"A header could not be copied: {error}")
        return moved

    def _inward(self, uri: str) -> str:
        path = self._in_container(Path(path_of(uri)))
        self._editors_uris[path] = uri
        return uri_of(path)

    def _in_container(self, path: Path) -> str:
        copies, source = self._paths.copies.resolve(), self._paths.project.source.resolve()
        for parent in (path, *path.parents):
            with suppress(OSError, RuntimeError):  # a loop of links
                if parent.resolve() == copies:
                    return str("/" / path.relative_to(parent))
                if parent.resolve() == source:
                    self._source = parent
                    return str(CHECKOUT / path.relative_to(parent))
        return str(path)

    def _copy(self, paths: Collection[str]) -> None:
        """Copy a container's file to the host: the image's once, and a test's every time."""
        archive = io.BytesIO()
        command = ["sh", "-c", _PACK, "sh", *paths]
        self._box.stream(command, archive.write, user=self._user, limit=limits.COMMAND_OUTPUT)
        for member, file in plain_files(archive):
            if member.name in paths:
                self._write_read_only(self._paths.copy_of(member.name), file.read())
        self._copied.update(path for path in paths if not path.startswith(f"{WORK}/"))

    def _write_read_only(self, path: Path, data: bytes) -> None:
        output = self._paths.output
        is_same_size = output.holds(path) and path.stat().st_size == len(data)
        if not (is_same_size and path.read_bytes() == data):  # or the editor would reload it
            output.write(path, data, 0o444)
