"""The plain files of a tar archive that comes from a container.

tarfile would unpack a compressed archive, fill in a sparse file, and read a header of any size into
memory. So it only parses each block here, and all but GNU tar's plain files is passed over.
"""

import io
import tarfile
from collections.abc import Iterator
from typing import IO, Any

from envgen.util.concurrency import stop_if_interrupted

_LONGEST_NAME = 4096


def plain_files(archive: IO[bytes]) -> Iterator[tuple[tarfile.TarInfo, IO[bytes]]]:
    """Give each file with its contents, which last until the next. Raises tarfile.TarError."""
    end, position, long_name = archive.seek(0, io.SEEK_END), 0, ""
    archive.seek(0)
    while (block := archive.read(tarfile.BLOCKSIZE)).strip(b"\0"):
        stop_if_interrupted()
        member = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        position += tarfile.BLOCKSIZE
        if not 0 <= member.size <= end - position:
            raise tarfile.ReadError("the archive is cut short")
        if member.type == tarfile.GNUTYPE_LONGNAME:
            name = archive.read(min(member.size, _LONGEST_NAME)).partition(b"\0")[0]
            long_name = name.decode(errors="surrogateescape")
        else:
            member.name, long_name = long_name or member.name, ""
            if member.type == tarfile.REGTYPE:
                yield member, io.BufferedReader(_Contents(archive, member.size))
        position += member.size + -member.size % tarfile.BLOCKSIZE
        archive.seek(position)


class _Contents(io.RawIOBase):
    """The next `size` bytes of a file."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._left = file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), self._left))
        self._left -= len(data)
        buffer[: len(data)] = data
        return len(data)
