"""A Makefile written by hand, which builds in the source folder."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice

from envgen.buildsystems.base import (
    COMPILERS,
    JOBS,
    BuildSystem,
    BuiltTree,
    Commands,
    Lead,
    Only,
    target_lead,
)
from envgen.buildsystems.names import is_about_tests
from envgen.model import Project

_TEST_MAKEFILE = re.compile(r"(?i)((?:src/)?(?:unit_?)?test(?:s|suite)?|t)/(?:GNU)?makefile")
_MOST_RULES = 200_000
_RULE = re.compile(r"(?m)^(?<!# Not a target:\n)([\w-]+)::?(?: |$)")


def _commands(project: Project, only: Only) -> Commands:
    options = "".join(f" {shlex.quote(option)}" for option in project.options)
    return {
        # Objects that came with the source are another toolchain's.
        "configure": (
            f"if make-target clean{options} >/dev/null; then make{options} clean || true; fi",
        ),
        "build": (f"make{options} -j{JOBS} {only.targets}".rstrip(),),
        "test": (f"make-test{options}",),
    }


def _leads(tree: BuiltTree) -> Iterator[Lead]:
    options = list(tree.project.options)
    yield from target_leads(tree, options)
    if any(option.startswith("-C") for option in options):
        return
    for found in filter(None, map(_TEST_MAKEFILE.fullmatch, tree.sources)):
        below = ["-C", found[1], *options]
        yield from target_leads(tree, below, also=("run", "all"))


def target_leads(
    tree: BuiltTree, options: Sequence[str], also: Sequence[str] = ()
) -> Iterator[Lead]:
    """Ask make for the targets that are named after tests, and that run something."""
    make = shlex.join(["make", *options])
    listed = tree.run(f"LC_ALL=C {make} -npq .envgen-nothing 2>/dev/null || true")
    rules = {found[1] for found in islice(_RULE.finditer(listed), _MOST_RULES)}
    named = sorted(filter(is_about_tests, rules), key=lambda name: (len(name), name))
    targets = [*named[:6], *(name for name in also if name in rules)]
    for target in targets:
        if tree.run(f"make-runs {shlex.join(options)} {target} && echo yes"):
            yield target_lead([f"{make} {target}"], [target])
            return
    unmade = [each for each in targets if each not in ("test", "check")]  # the test step made those
    if tree.project.build is None and (also or (unmade and not options)):
        usual = shlex.join(["make", *tree.project.options])
        command = " ".join([make, *(targets if also else unmade)[:1]])
        yield Lead(
            id="tests-not-built",
            cause=f"The default build leaves out what `{command}` makes.",
            remedy={"project": {"build": [usual, command]}},
        )


MAKE = BuildSystem(
    name="make",
    files=("Makefile", "makefile", "GNUmakefile"),
    commands=_commands,
    filters=False,
    shims=(*COMPILERS, "nvcc"),
    leads=_leads,
)
