"""Reading a stranger's tar archive, which may be small and still unpack without end."""

import tarfile
from pathlib import Path
from typing import IO, Any

from envgen import limits

# Long names and extended headers, which tarfile reads whole and keeps.
_ALL_HEADERS = 128 * limits.MIB
_HEADERS = (
    tarfile.GNUTYPE_LONGNAME,
    tarfile.GNUTYPE_LONGLINK,
    tarfile.XHDTYPE,
    tarfile.XGLTYPE,
    tarfile.SOLARIS_XHDTYPE,
)


class TooLarge(ValueError):
    """An archive is past a limit. The text says which, as a clause."""


def open_tar(source: Path | IO[bytes], limit: int) -> tarfile.TarFile:
    """Open an archive whose members may have `limit` bytes in all. A stream is read once."""
    headers = contents = 0

    class Bounded(tarfile.TarInfo):
        def _proc_member(self, archive: Any) -> Any:  # tarfile's entry point for subclasses
            nonlocal headers, contents
            is_header = self.type in _HEADERS
            headers += abs(self.size) if is_header else 0
            if headers > _ALL_HEADERS:
                raise TooLarge("its files' names and attributes are past the limit of 128 MiB")
            member = super()._proc_member(archive)  # type: ignore[misc]
            contents += 0 if is_header else member.size
            if max(contents, archive.offset, member.size) > limit:
                raise TooLarge(f"it unpacks to more than the limit of {limit // limits.MIB:,} MiB")
            if len(archive.members) >= limits.ARCHIVE_MEMBERS:
                raise TooLarge(f"it has more than the limit of {limits.ARCHIVE_MEMBERS:,} files")
            return member

    if isinstance(source, Path):
        return tarfile.open(source, tarinfo=Bounded)
    return tarfile.open(fileobj=source, mode="r|", tarinfo=Bounded)


def read_member(file: IO[bytes] | None, name: str, limit: int) -> bytes:
    data = file.read(limit + 1) if file else b""
    if len(data) > limit:
        raise TooLarge(f"{name} is past the limit of {limit // limits.MIB:,} MiB")
    return data
