"""Git's configuration files, read as data and written from it."""

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from envgen.util import no_follow
from envgen.util.git import query_git, records

MAX_SIZE = 16 * 2**20  # of a configuration, a pointer, or a file of ignore rules or attributes
_MAX_FILES = 100


@dataclass(frozen=True)
class Setting:
    name: str  # as `git config --list` spells it
    value: str
    file: Path | None = None  # that holds it
    is_conditional: bool = False  # it comes by way of an includeIf

    @property
    def pattern(self) -> str:
        """The name with a star for any subsection, such as remote.*.url."""
        section, _, rest = self.name.partition(".")
        return f"{section}.*.{rest.rpartition('.')[2]}" if "." in rest else self.name

    @property
    def subsection(self) -> str:
        return self.name.partition(".")[2].rpartition(".")[0]

    def path_from(self, directory: Path) -> Path:
        return directory / os.path.expanduser(self.value)  # noqa: PTH111 (it may name no user)

    @property
    def included(self) -> Path | None:
        """The file that this setting includes, under any condition."""
        if self.file and self.value and self.pattern in ("include.path", "includeif.*.path"):
            return self.path_from(self.file.parent)
        return None


def read(path: Path) -> list[Setting]:
    """Read one file, with no link on the way to it. One that git cannot parse has no settings."""
    data = no_follow.read_file(path, MAX_SIZE)
    return [Setting(name, value, path) for name, value in _parse(data)] if data else []


def read_with_includes(paths: Iterable[Path]) -> list[Setting]:
    """Read some files, and in its place each one that they include."""
    settings, seen = [], set[Path]()

    def add(path: Path, is_conditional: bool) -> None:
        path = Path(os.path.realpath(path))
        if path in seen or len(seen) >= _MAX_FILES or not os.access(path, os.R_OK):
            return
        seen.add(path)
        for each in read(path):
            settings.append(Setting(each.name, each.value, path, is_conditional))
            if each.included:
                add(each.included, is_conditional or each.name != "include.path")

    for path in paths:
        add(path, False)
    return settings


def split(record: str) -> tuple[str, str]:
    """Split a record of `git config -z --list` into a name and a value."""
    name, has_value, value = record.partition("\n")
    return name, value if has_value else "true"


def text_of(settings: Iterable[Setting]) -> bytes:
    lines, last = [], ""
    for setting in settings:
        section, key = setting.name.partition(".")[0], setting.name.rpartition(".")[2]
        header = f"{section} {_quoted(setting.subsection)}" if setting.subsection else section
        if header != last:
            lines.append(f"[{header}]\n")
        lines.append(f"\t{key} = {_quoted_if_needed(setting.value)}\n")
        last = header
    return os.fsencode("".join(lines))


@functools.lru_cache(256)
def _parse(data: bytes) -> list[tuple[str, str]]:
    arguments = ("config", "--file=-", "--no-includes", "-z", "--list")
    listed = query_git(Path("/"), arguments, {"GIT_DIR": os.devnull}, data)
    return [split(record) for record in records(listed)]


def _quoted_if_needed(value: str) -> str:
    """Leave a plain value bare, as git does, for the scripts that search the file."""
    is_plain = value.isprintable() and not set(value).intersection(' "\\#;')
    return value if is_plain else _quoted(value)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
