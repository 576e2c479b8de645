"""What a matrix leaves to envgen: defaults and pairwise rows. The lock's choices come first."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from envgen.catalog import Catalog, Extras, Rejection
from envgen.errors import InputError
from envgen.lockfile import head as lock_head
from envgen.lockfile import recipes
from envgen.lockfile.recipes import Data
from envgen.matrix import package_lists
from envgen.matrix.axes import read_value
from envgen.matrix.pairwise import Combination
from envgen.model import Toolchain
from envgen.util import typed_json
from envgen.util.files import digest
from envgen.util.patterns import version_key

if TYPE_CHECKING:
    from envgen.lockfile.migrations.v1 import Migration

Cover = tuple[list[Combination], list[Combination]]


class Choices:
    """Answers from the lock, or else from the migration or the catalog, and notes each answer."""

    def __init__(
        self,
        head: lock_head.Head,
        migration: "Migration | None",
        catalog: Catalog,
        platform: str,
        ignored: tuple[str, ...],
    ) -> None:
        self._head, self._migration, self._catalog = head, migration, catalog
        self._platform, self._ignored = platform, ignored
        self._own = {name: own.hash for name, own in catalog.own.items()}
        self._answers: dict[str, str] = {}
        self._conflict = cache(
            lambda axes, cautious: catalog.conflict(dict(axes), ignored, cautious=cautious)
        )
        self.defaults: dict[str, str] = {}
        self.pairwise: dict[str, Data] = {}

    def complete(self, axes: Toolchain) -> Toolchain:
        """Fill in the defaults, as `Catalog.complete` does."""
        full = dict(axes)

        def fill(axis: str, question: str) -> None:
            full[axis] = self._default(axis, question, lambda: self._completed(full)[axis])

        if "base" not in full:
            fill("base", "base")
        if not version_key(compiler := full.get("compiler", "none")):
            fill("compiler", f"compiler {compiler} on {full['base']}")
        if self._platform != "linux/amd64" and full.get("platform", "none") == "none":
            fill("platform", f"platform on {self._platform} for {self._describe(full)}")
        return self._catalog.complete(full, self._platform)

    def python(self, spec: str) -> str:
        """Choose the python axis's value for a conda spec. Give nothing if any will do."""

        def choose() -> str:
            if old := self._migration:
                return package_lists.python_version(spec, old.pythons(), old.usual_python)
            return package_lists.python_version(spec, self._catalog.values("python"))

        return self._default("python", f"python for {spec}", choose)

    def provider(self, axes: Toolchain) -> str:
        """Tell where a toolchain's compiler comes from. Give nothing if it is rejected."""

        def choose() -> str:
            extras = Extras(ignore_rules=self._ignored)
            old = self._migration and self._migration.resolve(axes, recipes.plain(extras))
            if old is not None:
                parts = [(p["name"], p["provider"]) for p in old["recipe"]["parts"]] if old else []
            else:
                new = self._catalog.resolve(axes, extras)
                found = () if isinstance(new, Rejection) else new.recipe.parts
                parts = [(part.name, part.provider) for part in found]
            compiler = axes["compiler"].partition("@")[0] + "-"
            return next((one for name, one in parts if compiler.startswith(f"{name}-")), "")

        return self._default("", f"provider for {self._describe(axes)}", choose)

    def cover(
        self,
        asked: Data,
        search: Callable[["Migration | None"], Cover],
        holds: Callable[[Cover], bool],
    ) -> Cover:
        """Give the rows of a pairwise matrix: the lock's, unless the user has changed it."""
        own_platforms = asked["values"].get("platform", ["none"])
        platform = self._platform if "none" in own_platforms else "any"
        key = digest(asked, self._ignored, self._own)
        stored = self._head.decisions.pairwise.get(platform)
        found = self._stored_cover(stored, asked) if stored and stored.get("asked") == key else None
        if not found or not holds(found):
            defaults = dict(self.defaults)
            found = search(None if stored else self._migration)
            self.defaults = defaults  # those of the rows that were only tried are not kept
        self.pairwise[platform] = {"asked": key, "rows": found[0], "impossible": found[1]}
        return found

    def conflict(
        self, axes: Toolchain, migration: "Migration | None" = None, *, cautious: bool = False
    ) -> str | None:
        """Say why no environment with these values can work."""
        old = migration and migration.conflicts(axes, self._ignored)
        if old is False:
            return None
        return REJECTED_WHEN_LOCKED if old else self._conflict(frozenset(axes.items()), cautious)

    def _stored_cover(self, stored: Data, asked: Data) -> Cover | None:
        try:
            rows, impossible = (
                typed_json.load(list[Combination], stored[key]) for key in ("rows", "impossible")
            )
        except lock_head.MALFORMED as error:
            raise lock_head.invalid(self._head.path, repr(error)) from None
        for row in (*rows, *impossible):
            if any(value not in asked["values"].get(axis, ()) for axis, value in row.items()):
                return None
        return rows, impossible

    def _completed(self, axes: Toolchain) -> Toolchain:
        old = self._migration and self._migration.complete(axes, self._platform)
        return old or self._catalog.complete(axes, self._platform)

    def _default(self, axis: str, question: str, choose: Callable[[], str]) -> str:
        if question not in self._answers:
            stored = self._head.decisions.defaults.get(question)
            try:
                if stored and axis:
                    stored = read_value(self._catalog, axis, stored)
            except InputError as error:
                raise lock_head.invalid(self._head.path, str(error).rstrip(".")) from None
            self._answers[question] = choose() if stored is None else stored
        self.defaults[question] = self._answers[question]
        return self._answers[question]

    def _describe(self, axes: Toolchain) -> str:
        words: Sequence[str] = sorted(f"{k}={v}" for k, v in axes.items() if v != "none")
        if self._own or self._ignored:
            words = [*words, digest(self._own, self._ignored)]
        return " ".join(words)


REJECTED_WHEN_LOCKED = (
    "envgen refused this when the lock was made, and offers it now; "
    "`envgen lock --update`, with this name or none, locks it"
)
