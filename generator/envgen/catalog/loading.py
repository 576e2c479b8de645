"""Load the shipped components, and those that users add or extend."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

from envgen.catalog.catalog import Catalog
from envgen.catalog.definitions import parse_component
from envgen.catalog.document import DATA, Node, read, suggestion
from envgen.catalog.facts import PLACEHOLDER
from envgen.catalog.parts import LOCAL_FACTS
from envgen.catalog.planner import SETTINGS, SHARED_FACTS

_RESERVED = (*SETTINGS, *SHARED_FACTS, *LOCAL_FACTS, "packages", "name", "rules")
_FREE_TEXT = ("aliases", "traits", "env", "paths", "files", "versions")
"""The keys under which the user chooses the keys."""


def load(files: Sequence[Path] = ()) -> Catalog:
    """The shipped catalog, as the user's component files, or folders of them, extend it."""
    if not files:
        return _shipped()
    components = dict(_shipped().components)
    roots = [read(file) for given in files for file in _files_in(given)]
    for root in roots:
        component = parse_component(root, components)
        for name in {component.name, component.axis}.intersection(_RESERVED):
            raise root.error(f"envgen uses the name {name} itself. Choose another.")
        if any(other.name != other.axis == component.name for other in components.values()):
            raise root.error(f"{component.name} is an axis. Choose another name.")
        components[component.name] = component
    names = dict.fromkeys((*components, *(each.axis for each in components.values())))
    for root in roots:
        _check_references(root, names)
    return Catalog(components)


@cache
def _shipped() -> Catalog:
    components = (parse_component(read(path), {}) for path in _files_in(DATA / "components"))
    return Catalog({component.name: component for component in components})


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".")
    )


def _check_references(root: Node, components: Collection[str]) -> None:
    """A misspelt name would make a condition false for ever, and nobody would be told."""
    facts = (*components, *SETTINGS, *SHARED_FACTS, *LOCAL_FACTS)

    def check(node: Node, name: str, known: Collection[str]) -> None:
        if name not in known:
            raise node.error(f"nothing is named {name!r}. {suggestion(name, known)}")

    for node in _walk(root):
        if node.name in ("when", "unless") and node.is_mapping:
            for fact, patterns in node.entries().items():
                check(patterns, fact.partition(".")[0], facts)
        elif node.name == "needs" and node.is_text:
            check(node, node.text().partition("@")[0], components)
        elif node.name in ("packages", "apt", "conda", "pip") and node.is_text:
            for fact in PLACEHOLDER.findall(node.text()):
                check(node, fact.partition(".")[0], facts)


def _walk(node: Node) -> Iterator[Node]:
    yield node
    if node.name not in _FREE_TEXT and not node.is_text:
        for child in node.entries().values() if node.is_mapping else node.items():
            yield from _walk(child)
