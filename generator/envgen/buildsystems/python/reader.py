"""Reads what a Python package asks for beside its requirements, which every run reads anew."""

import re

from envgen.buildsystems.cmake import reader as cmake
from envgen.buildsystems.meson import reader as meson
from envgen.buildsystems.python.package import drives_native_build
from envgen.buildsystems.scan import ProjectScan


def read(scan: ProjectScan) -> None:
    scan.is_python_package = True
    if drives_native_build(scan.root):
        cmake.read_with(scan, {})  # pytest runs the tests, not the native build
        meson.read(scan)
        scan.options.clear()
        scan.axes.pop("cmake", None)  # and its backend may need a newer CMake
    scan.want("program", "python3", scan.root / "pyproject.toml", required=True)
    for name in ("setup.py", "setup.cfg", "pyproject.toml"):
        text = scan.text(scan.root / name)
        if found := re.search(
            r"""(?:requires-python|python_requires) *= *["']?([^"'\n]{1,200})""", text
        ):
            wanted = found[1].strip(" ,")
            scan.axes["python"] = (wanted, f"{name} asks for {wanted}")
        if "CUDAExtension" in text:
            scan.want("program", "nvcc", scan.root / name, required=False)
        for libraries in re.findall(r"\blibraries *= *\[([^]]*)", text):
            scan.want_modules(re.sub("[\"']", "", libraries), scan.root / name, required=True)
