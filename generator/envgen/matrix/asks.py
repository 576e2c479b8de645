"""What a selection asks of the host, and so needs the user's consent for."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from envgen.consent import Consent, Grant
from envgen.model import Environment, Mount, Recipe, Selection, Use
from envgen.util import checkouts
from envgen.util.requirements import GIT, UrlRequirement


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
        for recipe in recipes.values():
            asked.update(_for_packages(recipe, matrix.checkout))
    if use >= Use.CONTAINER:
        mounts = {mount for each in matrix.environments for mount in each.project.mounts}
        for environment in selection.environments:
            asked.update(_for_container(environment, mounts, matrix.checkout))
    if use >= Use.TESTS:
        for environment in selection.environments:
            if not {"test", "gpu_test"}.isdisjoint(environment.project.network):
                asked.add(Grant("network"))
    return asked


def _for_packages(recipe: Recipe, checkout: Path) -> Iterator[Grant]:
    for url in _urls_of(recipe):
        for name in re.findall(r"\$\{(\w+)\}", url):
            yield Grant("env", name)
        if url.startswith("file:"):
            path = Path(os.path.realpath(unquote(urlsplit(url).path)))
            if not path.is_relative_to(checkout):
                yield Grant("read", str(path), str(path))


def _urls_of(recipe: Recipe) -> Iterator[str]:
    packages = recipe.packages
    yield from packages.pip_indexes
    for requirement in filter(None, map(UrlRequirement.parse, packages.pip_urls)):
        yield requirement.url.removeprefix(GIT)
    for part in recipe.parts:
        for repository in part.repositories:
            yield from (repository.url, repository.key)
        if part.source:
            yield part.source.url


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
