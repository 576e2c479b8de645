"""What a diagnosis may ask of the system on which a build failed."""

from collections.abc import Mapping, Sequence
from typing import Any


class System:
    """One of which nothing is known. The runner and `envgen diagnose` know more."""

    no_network = False  # the step had none
    versions: Mapping[str, str] = {}
    library_list = "apt"  # the list under `packages` whose libraries its compiler can use
    compiler_list = "apt"  # and the one that has the other parts of its compiler
    axes: Mapping[str, str] | None = None  # the values of those that the environment has
    setup: Sequence[str] = ()  # the project's own commands for that step

    @property
    def is_known(self) -> bool:
        """Tell whether this is the environment that failed. If not, there is only the log."""
        return self.axes is not None

    def has(self, remedy: Mapping[str, Any]) -> bool:
        """Tell whether the environment is known to have all that a remedy would give it."""
        return False

    def lacks_header(self, name: str) -> bool | None:
        """Say whether no package of this very release has a header, or None with no index."""
        return None

    def packages_with(self, kind: str, name: str) -> list[str]:
        """Name the distribution's packages that have a header, library or the like, best first."""
        return []

    def conda_pypi_name(self, module: str) -> str | None:
        """Give PyPI's name for conda-forge's package that has a module."""
        return None

    def conda_package_with(self, kind: str, name: str) -> str | None:
        """Name conda-forge's package that has a header or a library."""
        return None

    def source_tree_with(self, name: str) -> tuple[str, str] | None:
        """Give the distribution's package of sources that has a file, and their directory."""
        return None

    def has_package(self, name: str) -> bool | None:
        """Say whether the distribution has a package, or None if that is not known."""
        return None

    def pypi_name(self, package: str) -> str | None:
        """Give the name on PyPI of what one of the distribution's packages installs."""
        return None

    def own_file(self, kind: str, name: str) -> str | None:
        """Give a file which shows that the project itself provides a header, library or module."""
        return None

    def local_package(self, module: str) -> str | None:
        """Give the directory in the source of a Python package that would install a module."""
        return None

    def directory_with(self, header: str) -> str | None:
        """Give the directory in which a header is installed, off the include path."""
        return None

    def search_path(self, variable: str) -> list[str]:
        """List the directories that the image and the matrix put in CPATH or its like."""
        return []

    def directory_flags(self, library: str) -> list[str]:
        """Give the -I and -L options that pkg-config has for an installed library."""
        return []

    def definitions(self, symbol: str) -> list[tuple[str, str]] | None:
        """List each installed library that defines a name, with the symbol as it has it."""
        return None

    def was_linked(self, library: str) -> bool:
        """Tell whether the build record shows a library on each command that failed."""
        return False

    def options_to_link(self, flags: str) -> list[str]:
        """Give the build system's options that would add flags to the link commands."""
        return []

    def demangle(self, symbol: str) -> str:
        return symbol

    def path_out_of_source(self, name: str, includer: str) -> str | None:
        """Give the path or the link by which a missing file lies outside the source."""
        return None
