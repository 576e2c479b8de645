#!/bin/bash
# install-tests WHEEL...
# pytest imports a test that lies inside a package by that package's name, and so from the installed
# copy. This adds there the tests that the wheel left out. It fails if no package holds any.
# It also writes the plugin that lets the wheel's modules win over directories of the same names.
exec python - "$@" <<'PYTHON'
import os, re, shutil, sys, sysconfig, zipfile

PLUGIN = """
import importlib.machinery, pkgutil, sys


class InstalledFirst:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name not in %r:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, [%r])
        if spec and not spec.has_location:  # a namespace, of which the image may have other parts
            installed = list(spec.submodule_search_locations)
            spec.submodule_search_locations = pkgutil.extend_path(installed, name)
        return spec


sys.meta_path.insert(0, InstalledFirst)
"""
site_packages = sysconfig.get_paths()["platlib"]
wheels = filter(os.path.isfile, sys.argv[1:])  # a build command of the project's may make none
names = [name for wheel in wheels for name in zipfile.ZipFile(wheel).namelist()]
packages = {name.split("/")[0] for name in names if name.count("/") and name.endswith(".py")}
modules = {re.split("[./]", name)[0] for name in names} - {"test", "tests", "conftest"}
with open(os.path.join(site_packages, "envgen_installed_first.py"), "w") as plugin:
    plugin.write(PLUGIN % (sorted(modules), site_packages))

is_test = re.compile(r"(^|/)(_?tests?/|test_[^/]*\.py$|[^/]*_test\.py$|conftest\.py$)").search
found = False
for top in (".", "src", "lib", "python"):
    for package in packages - {"test", "tests"}:
        for directory, _, files in os.walk(os.path.join(top, package)):
            for file in files:
                path = os.path.relpath(os.path.join(directory, file), top)
                installed = os.path.join(site_packages, path)
                if is_test(path) and "__pycache__" not in path:
                    found = True
                    os.makedirs(os.path.dirname(installed), exist_ok=True)
                    shutil.copy(os.path.join(top, path), installed)
sys.exit(not found)
PYTHON
