"""The facts of the `target` axis that its component file cannot state."""

from collections.abc import Sequence

from envgen.catalog.facts import Facts
from envgen.catalog.providers import Choice
from envgen.model import Packages

AXIS = "target"


def cross_facts(traits: Facts, platform: str | None) -> dict[str, str]:
    """Add `target.cross`: the triple, or `none` where the platform's own compiler serves."""
    if not traits:
        return {"target.cross": "none"}
    if platform is None:
        return dict(traits)
    is_native = f"linux/{traits['target.debian']}" == platform
    return {**traits, "target.cross": "none" if is_native else traits["target.triple"]}


def package_facts(packages: Packages, chosen: Sequence[Choice]) -> dict[str, str]:
    """Give `target.packages`, which says whether any library must be installed for the target."""
    has_any = packages.target or any(map(_is_library_from_apt, chosen))
    return {"target.packages": "any" if has_any else "none"}


def _is_library_from_apt(choice: Choice) -> bool:
    component = choice.component
    return component.kind == "library" and choice.provider.name == "apt" and not component.values
