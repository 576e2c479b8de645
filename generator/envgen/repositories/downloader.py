"""Putting a lock's files in the store, each from its own kind of repository."""

import threading
from pathlib import Path

from envgen.engine.connection import Engine
from envgen.fetch.store import PackageFile, Store
from envgen.lockfile.model import LockedBase
from envgen.lockfile.request import repositories_of, source_key
from envgen.model import Recipe
from envgen.progress import Progress
from envgen.repositories import bases, sources
from envgen.repositories.apt.mirrors import AptMirrors


class Downloader:
    def __init__(self, engine: Engine, progress: Progress) -> None:
        self.engine = engine
        self.progress = progress
        self.store = Store(engine.settings, engine.owner.scratch)
        self._defaults: dict[object, dict[str, str]] = {}
        self._guard = threading.Lock()

    def mirrors(self, recipe: Recipe, base: LockedBase | None) -> AptMirrors:
        def of_base() -> dict[str, str]:
            key = recipe.base, recipe.platform
            with self._guard:
                if key not in self._defaults:
                    self._defaults[key] = bases.default_mirrors(
                        self.engine, *key, base, self.progress
                    )
            return self._defaults[key]

        given = {repository.name: repository.url for repository in repositories_of(recipe)}
        return AptMirrors(self.engine.settings, given, of_base, recipe.base.name)

    def fetch(self, file: PackageFile, recipe: Recipe, base: LockedBase | None) -> Path:
        """The checked file's path. `recipe` and `base` are those of any environment that has it."""
        if self.store.has(file.sha256):
            return self.store.path(file.sha256)
        match file.repository:
            case "conda-forge":
                from envgen.fetch import conda

                return conda.fetch(self.store, file)
            case "pypi" | "url":
                from envgen.repositories.pip import pypi

                return pypi.fetch(self.store, file, recipe.packages)
            case sources.REPOSITORY:
                known = {
                    source_key(part.source): part.source for part in recipe.parts if part.source
                }
                return sources.fetch(self.store, known[file.version], file.sha256)
        return self.store.fetch(file, lambda: self.mirrors(recipe, base).addresses_of(file))
