"""Finds the Python modules for want of which tests skip themselves."""

import re
import shlex
from collections.abc import Sequence

from envgen.buildsystems.reading import text_of
from envgen.buildsystems.suggestions import BuiltTree
from envgen.diagnosis import System, lookups
from envgen.diagnosis.needs import provider
from envgen.model import Case, Finding

_IMPORT = re.compile(r"""(?m)^[ \t]*(?:import|from) +(\w+)|importorskip\(\s*["'](\w+)""")
_PRINT_ABSENT = (
    "import importlib.util, sys; "
    "print(*(name for name in sys.argv[1:] if not importlib.util.find_spec(name)))"
)
_MOST_FILES = 500
_MOST_MODULES = 6


def modules_that_they_lack(cases: Sequence[Case], tree: BuiltTree, system: System) -> list[Finding]:
    """Name the absent modules that the project imports, and that a reason for a skip mentions."""
    reasons = " ".join({case.message.lower() for case in cases if case.status == "skipped"})
    words = set(re.findall(r"\w+", reasons))
    mentioned = sorted(name for name in _imports(tree) if name.lower() in words) if words else []
    if not mentioned:
        return []
    findings = []
    absent = tree.run(shlex.join(["python3", "-c", _PRINT_ABSENT, *mentioned])).split()
    for name in absent[:_MOST_MODULES]:
        hint = provider("module", name)
        if not (hint and hint.large):
            cause = f"Some tests are skipped for want of the Python module {name}."
            lack = Finding(
                id="tests-need-package", kind="test-package", cause=cause, evidence="", fix=""
            )
            findings.append(lookups.missing_thing(lack, "module", name, system))
    return [each for each in findings if each.remedy]


def _imports(tree: BuiltTree) -> set[str]:
    source, names = tree.project.source, set[str]()
    files = [name for name in tree.sources if name.endswith(".py") and tree.is_own(name)]
    for file in files[:_MOST_FILES]:
        names.update(map("".join, _IMPORT.findall(text_of(source / file, source))))
    return names
