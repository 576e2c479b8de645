"""What a lock of version 1 left to the program: the recipes of its edition.

Such a lock holds packages, and not the recipes that install them. This package is the catalog, the
shipped matrices and the readers of build files as they were at commit d22de08. It takes and gives
plain data, in the shape of a lock of version 2, and imports nothing that may change.

It is frozen, with its faults. Never add to it, and never share its code with the live catalog.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from envgen.lockfile.migrations.v1 import components, needs, recipes
from envgen.lockfile.migrations.v1.facts import Data
from envgen.lockfile.migrations.v1.planner import Planner

_MATRICES = Path(__file__).parent / "matrices"
_NEWEST_EDITION = 3
_NOT_OF_VERSION_1 = (LookupError, TypeError, ValueError, AttributeError)


def shipped_matrix(name: str, edition: int) -> str | None:
    """Give a shipped matrix's text. `edition-N/` has those that changed after edition N."""
    folders = [f"edition-{last}" for last in range(edition, _NEWEST_EDITION)]
    for folder in (*folders, ""):
        if (path := _MATRICES / folder / f"{name}.yaml").exists():
            return path.read_text("utf-8")
    return None


class Migration:
    """Answers as the release did. An answer is None for input that the release could not read."""

    usual_python = "3.11"

    def __init__(self, edition: int, planner: Planner) -> None:
        self._edition, self._planner = edition, planner

    @classmethod
    def of(
        cls, edition: int, own: Sequence[tuple[Path, Data]], variants: Collection[str]
    ) -> "Migration | None":
        """`own` are the user's component files, each with its contents."""
        try:
            return cls(edition, Planner(components.load(own, variants), edition))
        except _NOT_OF_VERSION_1:
            return None

    def pythons(self) -> list[str]:
        return components.releases(self._planner.components["python"])

    def needs(
        self, source: Path, project: Data, axes: Mapping[str, str], read: Callable[[Path], str]
    ) -> Data | None:
        """Read the project's build files. `project` has the matrix's keys of that name."""
        manylinux = self._planner.value("glibc", axes) != "none"
        try:
            return needs.read(
                needs.Folder(source, read), project, self._edition, manylinux=manylinux
            )
        except (*_NOT_OF_VERSION_1, OSError):
            return None

    def requirements_of(
        self, directory: Path, extras: Sequence[str], read: Callable[[Path], str]
    ) -> list[str] | None:
        try:
            return needs.requirements_of(needs.Folder(directory, read), extras)
        except (*_NOT_OF_VERSION_1, OSError):
            return None

    def complete(self, axes: Mapping[str, str], platform: str) -> dict[str, str] | None:
        """Fill in the base, the compiler's version and the platform."""
        try:
            return self._planner.complete(axes, platform)
        except _NOT_OF_VERSION_1:
            return None

    def conflicts(self, axes: Mapping[str, str], ignore_rules: Collection[str]) -> bool | None:
        """Tell whether these values were refused, whatever the other axes were."""
        try:
            return bool(self._planner.plan(axes, {"ignore_rules": ignore_rules}, True).problems)
        except _NOT_OF_VERSION_1:
            return None

    def works(self, axes: Mapping[str, str], extras: Data) -> bool | None:
        try:
            return not self._planner.plan(axes, extras).problems
        except _NOT_OF_VERSION_1:
            return None

    def resolve(self, axes: Mapping[str, str], extras: Data) -> Data | None:
        """Give the `recipe`, `env` and `steps` of a toolchain, or none of them if refused."""
        try:
            return recipes.resolve(self._planner, axes, extras, self._edition)
        except _NOT_OF_VERSION_1:
            return None
