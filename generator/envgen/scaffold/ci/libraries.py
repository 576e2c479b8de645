"""Finds the libraries that tell a job from its neighbours: its BLAS, its MPI and its frameworks."""

import re
from collections.abc import Mapping

from envgen import catalog
from envgen.buildsystems.cmake.trace import is_true
from envgen.scaffold.ci.installs import Installed, name_of
from envgen.scaffold.ci.model import Job
from envgen.util.patterns import matches

# For each axis, the pattern of each value in a package's name. A rarer value comes first, since a
# job that installs it beside the usual one does so for a reason.
_VALUES = {
    "blas": {
        "mkl": r"(?<![a-z])(lib|one)?mkl(?![-_]?dnn)",
        "blis": r"^(lib)?blis",
        "openblas": "openblas",
    },
    "mpi": {"mpich": "mpich", "openmpi": "openmpi"},
    "onednn": {"any": "oneapi-dnnl"},
}
_AXES = ("fftw", "googletest", "onednn", "opencv", "protobuf", "pybind11", "pytorch", "bazel")
AXES = (*_VALUES, *_AXES)
_COMPONENTS = {"ompi": "openmpi", "libtorch": "pytorch", "py-torch": "pytorch", "fftw3": "fftw"}
# By the name that a matrix or a variable has for one, each framework's names in pip and conda.
_FRAMEWORKS = {
    r"(py|lib)?torch": ("torch", "pytorch"),
    r"tensorflow|tf": ("tensorflow",),
    r"jax": ("jax",),
    r"numpy": ("numpy",),
}


def axes_of(installed: Installed, variables: Mapping[str, str]) -> dict[str, str]:
    """Choose by the build's options, or else by the system's packages and modules."""
    axes: dict[str, str] = {}
    for axis, values in _VALUES.items():
        for value, pattern in values.items():
            if any(re.search(pattern, name) for name in installed.system):
                axes.setdefault(axis, value)
    if chosen := _chosen_blas(variables):
        axes["blas"] = chosen
    others = {name_of(each) for each in (*installed.pip, *installed.conda)}
    if axes.get("blas") in others:  # which gives that library itself
        del axes["blas"]
    return axes


def pinned_axes(
    releases: Mapping[str, str], axes: Mapping[str, str], left_out: list[str]
) -> dict[str, str]:
    """Give a version of an axis for each release that the job fetches. Any other is left out."""
    pinned = {}
    for written, version in releases.items():
        name, release = _component(written, version)
        axis = next((axis for axis, values in _VALUES.items() if name in values), "")
        if axis and axes.get(axis, name) == name and name != "mkl":
            pinned[axis] = f"{name}-{release}"
        elif name in _AXES:
            pinned[name] = release
        else:
            left_out.append(f"{written} {version}")
    return pinned


def is_in_catalog(name: str, version: str) -> bool:
    """Tell whether an axis lists a release that a job fetches."""
    name, release = _component(name, version)
    has_axis = name in _AXES or any(name in values for values in _VALUES.values())
    component = catalog.load().components.get(name)
    if not version or not has_axis or component is None:
        return False
    listed = list(component.versions)
    if name == "protobuf":
        listed += [each.partition(".")[2] for each in listed]
    return any(matches(release, each) for each in listed)


def _component(name: str, version: str) -> tuple[str, str]:
    """Give the catalog's name for a project, and the part of a version that it tells apart."""
    name, parts = _COMPONENTS.get(name, name), version.split(".")
    if name == "protobuf" and parts[0].isdigit() and int(parts[0][:4]) > 20:  # as its tags have it
        return name, parts[0]
    return name, ".".join(parts[:2])


def _chosen_blas(variables: Mapping[str, str]) -> str:
    for written, setting in variables.items():
        name, given = written.lower(), setting[:100].lower()
        for value in _VALUES["blas"]:
            is_switch = re.fullmatch(rf"(.*[_-])?(use|with|enable)[_-]{value}", name)
            if is_switch and is_true(given):
                return value
            if re.search("bla|lapack", name) and given.replace("intel", "mkl").startswith(value):
                return value
    return ""


def add_pins(installed: Installed, job: Job, env: Mapping[str, str], remarks: list[str]) -> None:
    """Pin each framework whose version a matrix or a variable gives, and no command was seen to."""
    pinned = {
        name_of(each) for each in (*installed.pip, *installed.conda) if re.search("[=<]", each)
    }
    for pattern, names in _FRAMEWORKS.items():
        # A variable may be set for every job, so it counts only in one that installs the framework.
        is_installed = installed.named.intersection(names)
        for name, value in {**job.hints, **(env if is_installed else {})}.items():
            is_hint = re.fullmatch(rf"({pattern})([_-]?ver(sion)?)?", name[:40].lower())
            found = (
                re.fullmatch(r"v?(\d\.\d\d?)(\.\d\d?)?(\.\*|\+\w+)?", value) if is_hint else None
            )
            if found and not pinned.intersection(names):
                pinned.add(names[0])
                installed.conda = [each for each in installed.conda if name_of(each) not in names]
                installed.pip.append(f"{names[0]}=={found[1]}{found[2] or '.*'}")
                remarks.append(f"its {names[0]} version is taken from `{name}`")
