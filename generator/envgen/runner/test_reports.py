"""Reads a test report with the parser of its format, and masks secrets in it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO
from xml.parsers import expat

from envgen import limits
from envgen.buildsystems import SYSTEMS
from envgen.formats import junit
from envgen.model import Case
from envgen.secrets import Secrets

MAX_MESSAGE = 4000


class NotAReport(ValueError):
    """The file is well-formed XML of some other kind."""


def read_cases(name: str, report: IO[bytes], secrets: Secrets) -> list[Case]:
    """Read a report. Raises ValueError for one that cannot be read, or is past a limit."""
    cases = []
    try:
        for case in _cases(PurePosixPath(name), report):
            message = secrets.mask(case.message[-junit.MAX_TEXT :]).strip()[-MAX_MESSAGE:]
            label = secrets.mask(case.name[: junit.MAX_TEXT])[:MAX_MESSAGE]
            cases.append(replace(case, name=label, message=message))
            if len(cases) > limits.TEST_CASES:
                raise ValueError(f"it is past the limit of {limits.TEST_CASES:,} tests")
    except (expat.ExpatError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(error) from error
    return cases


def _cases(path: PurePosixPath, report: IO[bytes]) -> Iterable[Case]:
    for system in SYSTEMS.values():
        if (cases := system.read_report(path, report)) is not None:
            return cases
    root = junit.parse_xml(report)
    for system in SYSTEMS.values():
        if (cases := system.read_xml_report(root)) is not None:
            return cases
    if not junit.is_report(root):
        raise NotAReport(f"its root element is <{root.tag}>")
    return junit.read(root)
