#!/bin/bash
# install-tests WHEEL...
# pytest imports a test that lies inside a package by that package's name, and so from the installed
# copy. This adds there the tests that the wheel left out. It fails if no package holds any.
exec python - "$@" <<'PYTHON'
import os, re, shutil, sys, sysconfig, zipfile

names = [name for wheel in sys.argv[1:] for name in zipfile.ZipFile(wheel).namelist()]
packages = {name.split("/")[0] for name in names if name.count("/") and name.endswith(".py")}
is_test = re.compile(r"(^|/)(_?tests?/|test_[^/]*\.py$|[^/]*_test\.py$|conftest\.py$)").search
found = False
for top in (".", "src", "lib", "python"):
    for package in packages - {"test", "tests"}:
        for directory, _, files in os.walk(os.path.join(top, package)):
            for file in files:
                path = os.path.relpath(os.path.join(directory, file), top)
                installed = os.path.join(sysconfig.get_paths()["platlib"], path)
                if is_test(path) and "__pycache__" not in path:
                    found = True
                    os.makedirs(os.path.dirname(installed), exist_ok=True)
                    shutil.copy(os.path.join(top, path), installed)
sys.exit(not found)
PYTHON
