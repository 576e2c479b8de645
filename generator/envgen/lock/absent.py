"""After a solver has refused: which versions its index lacks, and the nearest that it has. Pure."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from envgen.errors import Unsolvable
from envgen.lockfile.request import package_name
from envgen.model import Part, Recipe
from envgen.util.patterns import version_key

_EACH_SIDE = 2
_NUMBER = r"\d{1,18}(?:\.\d{1,18})*"
_PIN = re.compile(rf"[\w.+-]+(?:==?| )({_NUMBER})(?:\.?\*)?(?: \S+)?")

Version = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class SolverIndex:
    """What one solver chooses from."""

    solver: str  # apt, conda or pip
    label: str  # for a message that the lock keeps, so with no address
    names: Callable[[], Iterable[str]]
    versions: Callable[[str], Iterable[str]]  # of one package


def absent_versions(recipe: Recipe, indexes: Sequence[SolverIndex]) -> Unsolvable | None:
    """Name the components' versions that do not exist. Give None unless an index shows one."""
    causes: list[str] = []
    for part in recipe.parts:
        if part.name != "packages":
            causes += filter(None, (_absent_from(index, part) for index in indexes))
    if not causes:
        return None
    return Unsolvable("\n".join(causes))


def _absent_from(index: SolverIndex, part: Part) -> str:
    own = version_key(part.version)
    causes = {}
    for spec in getattr(part.packages, index.solver):
        name = package_name(spec, index.solver)
        pin = _PIN.fullmatch(spec)
        if not pin and not _holding(name, own):
            continue
        if existing := [_numbers(each) for each in index.versions(name)]:
            wanted = version_key(pin[1]) if pin else ()
        else:
            wanted, existing = _in_names(name, own, index)
        others = {each[: len(wanted)] for each in existing if each}
        if wanted and others and wanted not in others:
            what = part.name if wanted == own[: len(wanted)] else name
            causes[what] = (
                f"{index.label} has no {what} {_text(wanted)}. "
                f"Nearest that it has: {', '.join(map(_text, _nearest(wanted, others)))}."
            )
            if what == part.name:  # the rest follows from that
                return causes[what]
    return "\n".join(causes.values())


def _holding(name: str, version: Version) -> re.Match[str] | None:
    """Find a version at the end of a package's name, as in g++-12 and cuda-nvcc-12-4."""
    if not version:
        return None
    return re.fullmatch(rf"(.*?\D){version[0]}([-.]\d+)?(-[a-z].*)?", name)


def _in_names(name: str, own: Version, index: SolverIndex) -> tuple[Version, list[Version]]:
    """Give the version in a name that no package has, and those in the names that are like it."""
    found = _holding(name, own)
    if not found:
        return (), []
    start, minor, end = found.groups("")
    alike = re.compile(rf"{re.escape(start)}(\d{{1,9}}(?:[-.]\d{{1,9}})?){re.escape(end)}")
    others = filter(None, map(alike.fullmatch, index.names()))
    return own[: 2 if minor else 1], [_numbers(each[1].replace("-", ".")) for each in others]


def _numbers(version: str) -> Version:
    found = re.match(rf"(?:\d+[:!])?({_NUMBER})", version)  # after any epoch
    return version_key(found[1]) if found else ()


def _nearest(wanted: Version, others: Iterable[Version]) -> list[Version]:
    ordered = sorted(others)
    older = [each for each in ordered if each < wanted]
    return older[-_EACH_SIDE:] + ordered[len(older) :][:_EACH_SIDE]


def _text(version: Version) -> str:
    return ".".join(map(str, version))
