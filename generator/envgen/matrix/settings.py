"""An environment's merged settings, as the values that the rest of envgen takes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from envgen.catalog import Extras
from envgen.matrix.definition import Settings
from envgen.model import HostPath, Packages, Repository
from envgen.project import Mount, Project

_FLAGS = ("CFLAGS", "CXXFLAGS", "LDFLAGS", "CUDAFLAGS")


def project_of(settings: Settings, source: Path | None, directory: Path) -> Project:
    """Make the project. `source` replaces the one that is named, and `directory` is the default."""
    fields = _tuples(settings)
    named = settings.get("source")
    fields["source"] = source or (named.path if named else directory)
    fields["timeout"] = fields.get("timeout") or None
    mounts = {one["target"]: _mount(**one) for one in settings.get("mounts", ())}
    fields["mounts"] = tuple(mounts.values())
    return Project.of(**fields)


def _mount(source: HostPath, target: str, writable: bool = False) -> Mount:
    return Mount(source=source.path, written=source.written, target=target, writable=writable)


def extras_of(settings: Settings, packages: Packages, system: str) -> Extras:
    repositories = {one["name"]: one for one in settings.get("repositories", ())}
    return Extras(
        packages=packages,
        repositories=tuple(Repository(**_tuples(one)) for one in repositories.values()),
        cuda_libs=tuple(settings.get("cuda_libs", ())),
        forbid=tuple(dict.fromkeys(settings.get("forbid", ()))),
        ignore_rules=tuple(settings.get("ignore_rules", ())),
        system=system,
    )


def _tuples(settings: Settings) -> dict[str, Any]:
    return {key: tuple(one) if isinstance(one, list) else one for key, one in settings.items()}


def variables_of(of_axes: Mapping[str, str], of_user: Mapping[str, str]) -> dict[str, str]:
    variables = dict(of_axes)
    for name, value in of_user.items():
        appends = name in _FLAGS and name in of_axes
        variables[name] = f"{of_axes[name]} {value}" if appends else value
    return variables
