"""Files of a source as they were at one moment, from which archives are cut."""

import io
import tarfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from envgen.source import source_archive
from envgen.source.source_archive import Placement
from envgen.source.source_scan import SourceFile, Tree

_CHUNK = 2**20
_END = bytes(2 * tarfile.BLOCKSIZE)


@dataclass(frozen=True)
class Archive:
    """A tar archive of some frozen files, which is read from where they are."""

    file: Path
    start: bytes
    spans: Sequence[tuple[int, int]]  # the offsets in `file` at which each part starts and ends

    @property
    def size(self) -> int:
        return len(self.start) + sum(end - start for start, end in self.spans) + len(_END)

    def chunks(self) -> Iterator[bytes]:
        yield self.start
        with self.file.open("rb") as file:
            for start, end in self.spans:
                file.seek(start)
                for offset in range(start, end, _CHUNK):
                    yield file.read(min(_CHUNK, end - offset))
        yield _END


class FrozenFiles:
    """Tar members in a scratch file. Each file is read once, however many archives hold it."""

    def __init__(self, file: Path, placement: Placement, source: Path) -> None:
        self._file, self._placement, self._source = file, placement, source
        self._spans: dict[str, tuple[int, int]] = {}

    def add(self, files: Tree, *, must_match: bool) -> dict[str, SourceFile | None]:
        """Freeze the files that are not frozen yet, and describe those that changed since the scan.

        With `must_match`, one with other contents is not kept.
        """
        changed = {}
        with (
            self._file.open("ab") as file,
            tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as tar,
        ):
            for name, entry in files.items():
                if name in self._spans:
                    continue
                start, path = tar.offset, self._placement.path_of(name)
                added = source_archive.add_entry(tar, path, entry, self._source)
                tar.members.clear()  # type: ignore[attr-defined]  # it would keep every header
                is_same = added is not None and added.fingerprint == entry.fingerprint
                if not is_same or (added != entry and not must_match):
                    changed[name] = added
                if is_same or (added and not must_match):
                    self._spans[name] = start, tar.offset
        return changed

    def archive(self, names: Collection[str]) -> Archive:
        spans: list[tuple[int, int]] = []
        for name in names:
            start, end = self._spans[name]
            if spans and spans[-1][1] == start:
                start = spans.pop()[0]
            spans.append((start, end))
        root = io.BytesIO()
        with tarfile.open(fileobj=root, mode="w", format=tarfile.GNU_FORMAT) as tar:
            source_archive.add_root(tar, self._placement)
            start_of_archive = root.getvalue()
        return Archive(self._file, start_of_archive, spans)
