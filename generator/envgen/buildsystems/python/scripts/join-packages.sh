#!/bin/bash
# join-packages
# A wheel may add modules to another project's package. That one is in the image, and Python would
# see only one of the two directories, so this links the image's files into the wheel's.
exec python - <<'PYTHON'
import os, sys, sysconfig


def is_package(directory):
    return os.path.lexists(os.path.join(directory, "__init__.py"))


def join(ours, theirs):
    own_names = set(os.listdir(ours))
    if is_package(theirs):
        for name in set(os.listdir(theirs)) - own_names - {"__pycache__"}:
            os.symlink(os.path.join(theirs, name), os.path.join(ours, name))
    for name in own_names - {"__pycache__"}:
        below = os.path.join(ours, name), os.path.join(theirs, name)
        if all(map(os.path.isdir, below)) and not is_package(below[0]):
            if not os.path.islink(below[0]):
                join(*below)


site_packages = sysconfig.get_paths()["platlib"]
for directory in sys.path:
    if directory.endswith("-packages") and directory != site_packages and os.path.isdir(directory):
        join(site_packages, directory)
PYTHON
