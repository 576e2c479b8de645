"""Reading Debian packages on the host, which may have no dpkg."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import zstandard
from debian.arfile import ArFile

from envgen import limits
from envgen.errors import DownloadError
from envgen.fetch import archives

_READERS: dict[str, Callable[[Any], Any]] = {
    ".xz": lzma.open,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".zst": zstandard.open,
    ".tar": lambda member: member,
}


@contextmanager
def member(deb: Path, stem: str) -> Iterator[IO[bytes]]:
    """A package's `control` or `data` tar, decompressed as it is read."""
    with deb.open("rb") as file:
        found = next(m for m in ArFile(fileobj=file) if m.name.startswith(f"{stem}.tar"))
        yield cast(IO[bytes], _READERS[PurePosixPath(found.name).suffix](found))


def control(deb: Path) -> str:
    try:
        with member(deb, "control") as stream, archives.open_tar(stream, limits.DOWNLOAD) as tar:
            entry = next(entry for entry in tar if entry.name.removeprefix("./") == "control")
            text = archives.read_member(tar.extractfile(entry), "control", limits.PACKAGE_METADATA)
    except archives.TooLarge as error:
        raise DownloadError(f"The locked package {deb.name} is refused: {error}.") from None
    return text.decode(errors="replace").strip()
