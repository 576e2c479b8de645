#!/bin/bash
# python-hook DIRECTORY <CODE
# Has each Python that has DIRECTORY in PYTHONPATH run some code as it starts. The code may ask
# `is_own` whether a frame is the project's.
mkdir -p "$1" && cat >"$1/sitecustomize.py" <<PYTHON
import os, runpy, sys

here = os.path.dirname(__file__)


def is_own(frame):
    file = frame.f_code.co_filename  # setuptools runs setup.py as a string
    tops = ("/work/source/", os.path.realpath("/work/source") + "/")
    return file in ("<string>", "<stdin>") or (file[0] != "<" and os.path.abspath(file).startswith(tops))


$(cat)
for directory in sys.path[sys.path.index(here) + 1 :]:
    if directory != here and os.path.isfile(directory + "/sitecustomize.py"):  # which this one hides
        runpy.run_path(directory + "/sitecustomize.py")
        break
PYTHON
