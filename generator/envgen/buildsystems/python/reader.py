"""Reads what a Python package declares beside its requirements, which every run reads anew."""

import posixpath
import re

from envgen.buildsystems.cmake import SYSTEM as CMAKE
from envgen.buildsystems.python import package
from envgen.buildsystems.scan import ProjectScan
from envgen.project import Project
from envgen.util.requirements import normalized


def read(scan: ProjectScan) -> None:
    top = scan.root / scan.below
    scan.is_python_package = True
    scan.axes["python"] = ("", "it is a Python package")
    for name in ("setup.py", "setup.cfg", "pyproject.toml"):
        text = scan.text(top / name)
        if found := re.search(
            r"""(?:requires-python|python_requires) *= *["']?([^"'\n]{1,200})""", text
        ):
            wanted = found[1].strip(" ,")
            scan.axes["python"] = (wanted, f"{scan.name(top / name)} asks for {wanted}")

    # PyTorch comes either for the CPU or for CUDA, and the wrong one is a download of gigabytes.
    requirements = package.needs(Project(source=top)).packages.pip
    if any(normalized(re.split(r"[^\w.-]", each)[0]) == "torch" for each in requirements):
        for kernel in scan.cuda_sources()[:1]:
            scan.want("program", "nvcc", kernel, required=True)

    bindings = package.cmake_directory(top)
    if bindings and CMAKE.is_present(top):
        why = f"the bindings in {posixpath.join(scan.below, bindings)} may need it installed"
        scan.settings["setup"] = (CMAKE.install_command("."), why)


def is_only_an_extension(scan: ProjectScan) -> bool:
    """Tell whether setup.py compiles code, and no other build would have tests to run."""
    if "ext_modules" not in scan.text(scan.root / scan.below / "setup.py"):
        return False
    return not scan.has_native_tests()
