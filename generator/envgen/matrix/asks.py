"""What a selection asks of the host, and so needs the user's consent for."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from envgen.consent import Consent, Grant
from envgen.model import Environment, Recipe, Selection, Use
from envgen.project import Mount
from envgen.steps import STEPS
from envgen.util import checkouts


def require_consent(selections: Sequence[Selection], use: Use) -> None:
    """Raise ConsentNeeded, with all that a command would use and the user has not allowed."""
    for selection in selections:
        consent = Consent(selection.matrix.checkout)
        consent.require(asked_by(selection, use))
        if use >= Use.PACKAGES:  # a new run starts, and notes what it lacks anew
            consent.forget_asked()


def asked_by(selection: Selection, use: Use) -> set[Grant]:
    matrix = selection.matrix
    asked = {Grant("read", str(each.path), each.written) for each in matrix.outside_paths}
    if use >= Use.PACKAGES:
        recipes = {id(each.recipe): each.recipe for each in selection.environments}
        if with_urls := list(filter(_names_urls, recipes.values())):
            from envgen.matrix.url_asks import asked_by_urls

            asked.update(asked_by_urls(with_urls, matrix.checkout))
    if use >= Use.CONTAINER:
        mounts = {mount for each in matrix.environments for mount in each.project.mounts}
        for environment in selection.environments:
            asked.update(_for_container(environment, mounts, matrix.checkout))
    if use >= Use.TESTS:
        for environment in selection.environments:
            if any(map(environment.project.has_direct_network, STEPS)):
                asked.add(Grant("network"))
    return asked


def _names_urls(recipe: Recipe) -> bool:
    return "/" in recipe.base.image or any(
        part.repositories or part.source or part.packages.pip_indexes or part.packages.pip_urls
        for part in recipe.parts
    )


def _for_container(environment: Environment, mounts: set[Mount], checkout: Path) -> Iterator[Grant]:
    """`mounts` are those of the whole matrix."""
    for name in environment.project.pass_env:
        yield Grant("env", name)
    for mount in environment.project.mounts:
        if not mount.source.is_relative_to(checkout) or _reaches_further(mount, mounts, checkout):
            yield Grant("write" if mount.writable else "read", str(mount.source), mount.written)


def _reaches_further(mount: Mount, others: set[Mount], checkout: Path) -> bool:
    """Tell whether a mount within the checkout gives a step more than the project's files."""
    if checkouts.is_in_git_directory(mount.source.relative_to(checkout)):
        return True
    # Git's configuration may hold a token, and names programs that the host runs.
    if any(".git" in (*names, *files) for _, names, files in os.walk(mount.source)):
        return True
    # A step could put a link in the place of the other mount's directory.
    return mount.writable and any(mount.source in other.source.parents for other in others)
