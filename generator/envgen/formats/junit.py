"""Reads JUnit's XML, within limits of memory."""

import re
from collections.abc import Iterator
from typing import IO, Literal
from xml.etree import ElementTree
from xml.parsers import expat

from envgen import limits
from envgen.model import Case

Status = Literal["passed", "failed", "skipped"]
LOAD_FAILURE = "collection failure"  # what pytest says of a file that it cannot import
MAX_TEXT = 2**16  # far more than a message, so that no half of a secret is left in one
_CONTROLS = bytes(ord("?") if 0 < n < 32 and n not in b"\t\n\r" else n for n in range(256))


class _TailBuilder:
    """Keeps only the end of each text, so that a test's output does not fill the memory."""

    def __init__(self) -> None:
        self.tree, self._text, self._values = ElementTree.TreeBuilder(), "", 0

    def data(self, text: str) -> None:
        self._text += text
        if len(self._text) > 2 * MAX_TEXT:
            self._text = self._text[-MAX_TEXT:]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._text = ""
        self._values += 1 + len(attributes)
        if self._values > limits.REPORT_VALUES:
            raise ValueError(f"it is past the limit of {limits.REPORT_VALUES:,} values")
        self.tree.start(tag.rpartition(":")[2], attributes)

    def end(self, tag: str) -> None:
        if tag not in ("system-out", "system-err"):
            self.tree.data(self._text)
        self._text = ""
        self.tree.end(tag.rpartition(":")[2])


def parse_xml(report: IO[bytes]) -> ElementTree.Element:
    builder, parser, size = _TailBuilder(), expat.ParserCreate(), 0
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    while chunk := report.read(2**20):
        # Runners copy colour codes into their reports, where XML forbids them.
        parser.Parse(chunk.translate(_CONTROLS))
        size += len(chunk)
        if size - parser.CurrentByteIndex > limits.REPORT_TAG:
            raise ValueError(f"a tag is past the limit of {limits.REPORT_TAG // limits.MIB} MiB")
    parser.Parse(b"", True)
    return builder.tree.close()


def _refuse_declaration(*_: object) -> None:
    raise ValueError("it declares entities or attributes, which can swell without limit")


def is_report(root: ElementTree.Element) -> bool:
    return any(element.tag in ("testsuites", "testsuite", "testcase") for element in root.iter())


def make_case(
    name: str, status: Status, seconds: str | float | None = 0, message: str = ""
) -> Case:
    number = re.match(r"\d{1,30}(\.\d+)?([eE][-+]?\d)?", str(seconds))
    return Case(
        name=name,
        status=status,
        seconds=float(number[0]) if number else 0.0,
        message="" if status == "passed" else message,
    )


def read(root: ElementTree.Element) -> Iterator[Case]:
    any_failed = False
    for test in root.iter("testcase"):
        name = ".".join(dict.fromkeys(filter(None, (test.get("classname"), test.get("name")))))
        errors = test.findall("failure") + test.findall("error")
        skips = test.findall("skipped")
        message = "\n".join(each.text or each.get("message", "") for each in errors + skips)
        if any(each.get("message") == LOAD_FAILURE for each in errors):
            message = f"{LOAD_FAILURE}\n{message}"
        status: Status = "passed"
        if errors or test.get("status") in ("fail", "failed"):
            status, any_failed = "failed", True
        elif skips or test.get("status") in ("notrun", "disabled"):
            status = "skipped"
        yield make_case(name, status, test.get("time"), message)
    if not any_failed:
        yield from _failed_suites(root)


def _failed_suites(root: ElementTree.Element) -> Iterator[Case]:
    """List the suites that failed outside any of their cases, as in a fixture."""
    for suite in root.iter("testsuite"):
        errors = suite.findall("failure") + suite.findall("error")
        counted = any(re.match("[1-9]", suite.get(key, "")) for key in ("failures", "errors"))
        if errors or counted:
            message = "\n".join(each.text or each.get("message", "") for each in errors)
            yield make_case(suite.get("name", "suite"), "failed", 0, message)


def is_load_failure(case: Case) -> bool:
    """Tell whether a case stands for a file that pytest could not import, and not for a test."""
    return case.message.startswith(LOAD_FAILURE)
