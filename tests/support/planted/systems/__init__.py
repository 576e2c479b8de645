"""For each build system: a plain project with blanks, and ways to fill them that touch an axis.

A blank is written `@NAME@`, or `@NAME:list@` for quoted words with commas. One that nothing fills
is empty. `@TOOL@` is a program under one of its names, and `@FLAGS@` some flags.
"""

from support.planted.systems.autotools import AUTOTOOLS
from support.planted.systems.bazel import BAZEL
from support.planted.systems.cmake import CMAKE
from support.planted.systems.commands import COMMANDS
from support.planted.systems.make import MAKE
from support.planted.systems.meson import MESON
from support.planted.systems.python import PYTHON

SYSTEMS = (COMMANDS, MAKE, CMAKE, MESON, AUTOTOOLS, PYTHON, BAZEL)
