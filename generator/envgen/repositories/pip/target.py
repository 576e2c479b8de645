"""The Python of an image, and which wheels and requirements are for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from packaging import tags
from packaging.markers import Marker
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

_UV_GLIBCS = (17, 28, *range(31, 41))


@dataclass(frozen=True, kw_only=True)
class Target:
    python: str
    machine: str
    glibc: str
    free_threaded: bool = False

    def __str__(self) -> str:
        release = ".".join(self.python.split(".")[:2])
        release += "t" if self.free_threaded else ""
        return f"Python {release} on {self.machine} with glibc {self.glibc}"

    @property
    def uv_platform(self) -> str:
        """uv knows only some glibcs. Under the next higher one it misses no wheel that fits."""
        known = min((m for m in _UV_GLIBCS if m >= self._glibc_minor), default=_UV_GLIBCS[-1])
        return f"{self.machine}-manylinux_2_{known}"

    def rank(self, filename: str) -> int | None:
        """Rank a wheel, the best with the lowest number. Give None if it does not fit."""
        try:
            own = parse_wheel_filename(filename)[3]
        except (InvalidWheelFilename, InvalidVersion):
            return None
        return min((self._ranks[tag] for tag in own if tag in self._ranks), default=None)

    def supports(self, requires_python: str | None) -> bool:
        try:
            return self.python in SpecifierSet(requires_python or "")
        except InvalidSpecifier:
            return True

    def meets(self, marker: Marker | None, extras: Iterable[str] = ()) -> bool:
        full = ".".join([*self.python.split("."), "0"][:3])
        environment = {
            "implementation_name": "cpython",
            "implementation_version": full,
            "os_name": "posix",
            "platform_machine": self.machine,
            "platform_python_implementation": "CPython",
            "platform_release": "0",
            "platform_system": "Linux",
            "platform_version": "",
            "python_full_version": full,
            "python_version": full.rpartition(".")[0],
            "sys_platform": "linux",
        }
        return not marker or any(marker.evaluate(environment | {"extra": e}) for e in ("", *extras))

    @property
    def _glibc_minor(self) -> int:
        return int(self.glibc.split(".")[1])

    @cached_property
    def _ranks(self) -> dict[tags.Tag, int]:
        kinds = [f"manylinux_2_{minor}" for minor in range(self._glibc_minor, 4, -1)]
        kinds += ["manylinux2014", "manylinux2010", "manylinux1", "linux"]
        platforms = [f"{kind}_{self.machine}" for kind in kinds]
        version = Version(self.python).release[:2]
        name = f"cp{version[0]}{version[1]}"
        abi = f"{name}m" if version < (3, 8) else name
        abi += "t" if self.free_threaded else ""
        fitting = [
            *tags.cpython_tags(version, [abi], platforms),
            *tags.compatible_tags(version, name, platforms),
        ]
        return {tag: rank for rank, tag in enumerate(fitting)}
