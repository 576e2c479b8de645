"""What `configure` noted in config.log."""

import re

from envgen.buildsystems.base import BUILD
from envgen.buildsystems.suggestions import BuiltTree
from envgen.buildsystems.survey import Dependency, Survey

_FORTRAN_SOURCE = re.compile(r"(?i).*\.f(or|77|9[05]|0[38])?")
# Any other check logs a command before its result.
_ABSENT_PROGRAM = re.compile(r"(?m)checking for ([\w+-]+)\nconfigure:\d+: result: no$")


def survey(tree: BuiltTree) -> Survey:
    """Name the programs that it sought in vain. Autoconf goes on without them, in silence."""
    log = f"cat config.log {BUILD}/config.log 2>/dev/null"
    checks = tree.run(f"{log} | grep -aA1 '^configure:[0-9]*: checking for [^ ]*$'")
    missing = [
        Dependency(kind="program", name=name, required=False, origin="")
        for name in dict.fromkeys(_ABSENT_PROGRAM.findall(checks))
    ]
    found = tree.run(f"{log} | grep -aE '^(F77|FC)='")
    compilers = [line.partition("=")[2].strip("'") for line in found.splitlines()]
    if compilers and not any(compilers):
        is_needed = any(map(_FORTRAN_SOURCE.fullmatch, tree.sources))
        lack = Dependency(kind="program", name="gfortran", required=is_needed, origin="configure")
        missing.insert(0, lack)
    return Survey(missing=missing)
