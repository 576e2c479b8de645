"""Asks an image which files each of its components owns."""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from envgen.lockfile.model import PIP
from envgen.lockfile.request import APT, package_name
from envgen.model import SYSROOT, VENV, Part
from envgen.util.files import digest, write_text

_END = "=== end"


def owned_files(
    parts: Mapping[str, Part], run: Callable[[str], str], memo: Path | None, image: str
) -> dict[str, frozenset[str]]:
    """Give the files of each axis's part. The image is asked once, and `memo` keeps its answer."""
    script = ""
    for axis, part in parts.items():
        script += "".join(f"{command}\n" for command in _commands(axis, part)) + f"echo {_END}\n"
    key = digest(image, script)
    answer = _recall(memo, key)
    if answer is None:
        answer = run(script)
        if memo and answer:
            write_text(memo, json.dumps({key: answer}))
    owned = {}
    for (axis, part), text in zip(parts.items(), answer.split(f"{_END}\n")[:-1], strict=False):
        if files := text.splitlines():
            owned[axis] = frozenset((*files, *part.files))
    return owned


def _recall(memo: Path | None, key: str) -> str | None:
    with suppress(FileNotFoundError):
        if memo:
            return dict[str, str](json.loads(memo.read_bytes())).get(key)
    return None


def _commands(axis: str, part: Part) -> Iterator[str]:
    """Give the calls of the script that lists a package's files."""
    if part.source:  # its packages are only what it is built with
        yield shlex.join(["/envgen/owned-files", "source", "/", part.name])
        return
    packages = part.packages
    apt = packages.apt if part.provider in ("apt", "nvidia") else ()
    kinds = [
        ("apt", "/", apt),
        ("target", SYSROOT, packages.target),
        ("conda", part.prefix, packages.conda),
        ("pip", VENV, packages.pip),
    ]
    for kind, place, specs in kinds:
        own = _itself(axis, part, specs)
        if names := [package_name(spec, PIP if kind == "pip" else APT) for spec in own]:
            yield shlex.join(["/envgen/owned-files", kind, place, *names])


def _itself(axis: str, part: Part, specs: Sequence[str]) -> Sequence[str]:
    """Tell a component's own packages from those that it only needs, as protobuf needs zlib."""
    namesakes = [spec for spec in specs if part.name in spec or axis in spec]
    pinned = [spec for spec in specs if part.version and f"={part.version}" in spec]
    if namesakes or pinned:
        return list(dict.fromkeys((*namesakes, *pinned)))
    return specs[:1]
