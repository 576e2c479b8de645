"""What the URLs of recipes need by their text alone. The rest shows when they are fetched."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from envgen.consent import Grant
from envgen.fetch import url_variables
from envgen.fetch.access import Access, BadUrl
from envgen.fetch.git_server import GitServer
from envgen.model import Recipe
from envgen.settings import Settings
from envgen.util.requirements import GIT, UrlRequirement, repository_and_ref


def asked_by_urls(recipes: Iterable[Recipe], checkout: Path) -> set[Grant]:
    access = Access(Settings.from_environment(checkout=checkout))
    asked: set[Grant] = set()
    files: set[str] = set()
    repositories: set[str] = set()  # git's
    of_apt: set[str] = set()  # which ENVGEN_REWRITE does not apply to
    for recipe in recipes:
        packages = recipe.packages
        asked |= url_variables.asked_by(packages) | access.asked_by_image(recipe.base.image)
        files.update(packages.pip_indexes)
        for requirement in filter(None, map(UrlRequirement.parse, packages.pip_urls)):
            if requirement.url.startswith(GIT):
                repositories.add(repository_and_ref(requirement.url)[0])
            else:
                files.add(requirement.url)
        for part in recipe.parts:
            for each in part.repositories:
                of_apt.update([access.settings.mirror(each.name) or each.url, each.key])
            if part.source:
                (repositories if part.source.commit else files).add(part.source.url)
    for url in (*of_apt, *files, *repositories):
        with suppress(BadUrl, ValueError):  # its download says what is wrong with it
            if url in of_apt and "://" in url:
                asked |= access.asked_by(url)
            if url in files:
                asked |= access.asked_by(access.rewritten(url))
            if url in repositories:
                asked |= GitServer(access, url).asked()
    return asked
