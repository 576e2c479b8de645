"""Test cases, read from the runners' own reports."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, Literal
from xml.etree import ElementTree
from xml.parsers import expat

from envgen import limits
from envgen.model import Case
from envgen.secrets import Secrets
from envgen.util import bounded_json

Status = Literal["passed", "failed", "skipped"]
MAX_MESSAGE = 4000
_MAX_TEXT = 2**16  # far more than a message, so that no half of a secret is left in one
_CONTROLS = bytes(ord("?") if 0 < n < 32 and n not in b"\t\n\r" else n for n in range(256))
_VERDICTS: dict[str, Status] = {
    **dict.fromkeys(("PASS", "XFAIL", "OK", "EXPECTEDFAIL"), "passed"),
    **dict.fromkeys(("SKIP", "IGNORED"), "skipped"),
}


class NotAReport(ValueError):
    """The file is well-formed XML of some other kind."""


def read_cases(name: str, report: IO[bytes], secrets: Secrets) -> list[Case]:
    """Read a report. Raises ValueError for one that cannot be read, or is past a limit."""
    cases = []
    try:
        for case in _cases(PurePosixPath(name), report):
            message = secrets.mask(case.message[-_MAX_TEXT:]).strip()[-MAX_MESSAGE:]
            label = secrets.mask(case.name[:_MAX_TEXT])[:MAX_MESSAGE]
            cases.append(replace(case, name=label, message=message))
            if len(cases) > limits.TEST_CASES:
                raise ValueError(f"it is past the limit of {limits.TEST_CASES:,} tests")
    except (expat.ExpatError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(error) from error
    return cases


def _cases(path: PurePosixPath, report: IO[bytes]) -> Iterator[Case]:
    if path.suffix == ".trs":
        return _automake(path.stem, report.read())
    if path.name == "check.out":
        return _automake_serial(report.read())
    if path.name == "testlog.json":
        return _meson(report)
    root = _parse_xml(report)
    if root.tag == "Site":
        return _ctest(root)
    if all(element.tag not in ("testsuites", "testsuite", "testcase") for element in root.iter()):
        raise NotAReport(f"its root element is <{root.tag}>")
    return _junit(root)


class _TailBuilder:
    """Keeps only the end of each text, so that a test's output does not fill the memory."""

    def __init__(self) -> None:
        self.tree, self._text, self._values = ElementTree.TreeBuilder(), "", 0

    def data(self, text: str) -> None:
        self._text += text
        if len(self._text) > 2 * _MAX_TEXT:
            self._text = self._text[-_MAX_TEXT:]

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


def _parse_xml(report: IO[bytes]) -> ElementTree.Element:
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


def _lines(report: IO[bytes]) -> Iterator[bytes]:
    while line := report.readline(limits.REPORT_LINE + 1):
        if len(line) > limits.REPORT_LINE:
            raise ValueError(f"a line is past the limit of {limits.REPORT_LINE // limits.MIB} MiB")
        yield line


def _case(name: str, status: Status, seconds: str | float | None = 0, message: str = "") -> Case:
    number = re.match(r"\d{1,30}(\.\d+)?([eE][-+]?\d)?", str(seconds))
    return Case(
        name=name,
        status=status,
        seconds=float(number[0]) if number else 0.0,
        message="" if status == "passed" else message,
    )


def _junit(root: ElementTree.Element) -> Iterator[Case]:
    any_failed = False
    for test in root.iter("testcase"):
        name = ".".join(dict.fromkeys(filter(None, (test.get("classname"), test.get("name")))))
        errors = test.findall("failure") + test.findall("error")
        skips = test.findall("skipped")
        message = "\n".join(each.text or each.get("message", "") for each in errors + skips)
        status: Status = "passed"
        if errors or test.get("status") in ("fail", "failed"):
            status, any_failed = "failed", True
        elif skips or test.get("status") in ("notrun", "disabled"):
            status = "skipped"
        yield _case(name, status, test.get("time"), message)
    if not any_failed:
        yield from _failed_suites(root)


def _failed_suites(root: ElementTree.Element) -> Iterator[Case]:
    """The suites that failed outside any of their cases, as in a fixture."""
    for suite in root.iter("testsuite"):
        errors = suite.findall("failure") + suite.findall("error")
        counted = any(re.match("[1-9]", suite.get(key, "")) for key in ("failures", "errors"))
        if errors or counted:
            message = "\n".join(each.text or each.get("message", "") for each in errors)
            yield _case(suite.get("name", "suite"), "failed", 0, message)


def _ctest(root: ElementTree.Element) -> Iterator[Case]:
    for test in root.iterfind("Testing/Test"):
        measured = {m.get("name"): m.findtext("Value", "") for m in test.iter("NamedMeasurement")}
        # A test whose program is missing is "notrun" too, and CTest fails it.
        chosen = measured.get("Completion Status", "").startswith(("SKIP_", "Disabled"))
        otherwise: Literal["skipped", "failed"] = "skipped" if chosen else "failed"
        yield _case(
            test.findtext("Name", ""),
            "passed" if test.get("Status") == "passed" else otherwise,
            measured.get("Execution Time"),
            test.findtext("Results/Measurement/Value", ""),
        )


def _meson(report: IO[bytes]) -> Iterator[Case]:
    for line in _lines(report):
        test = bounded_json.loads(line, limits.REPORT_VALUES)
        output = (test.get("stdout") or "") + (test.get("stderr") or "")
        status = _VERDICTS.get(test["result"], "failed")
        yield _case(str(test["name"]), status, test.get("duration"), output)


def _automake(name: str, text: bytes) -> Iterator[Case]:
    found = islice(re.finditer(rb"(?m)^:test-result: *(\w+)", text), limits.TEST_CASES + 1)
    verdicts = [each[1].decode() for each in found]
    for number, verdict in enumerate(verdicts, 1):
        label = f"{name} {number}" if len(verdicts) > 1 else name
        yield _case(label, _VERDICTS.get(verdict, "failed"))


def _automake_serial(output: bytes) -> Iterator[Case]:
    for found in re.finditer(rb"(?m)^(X?PASS|X?FAIL|SKIP): (\S++)$", output):
        yield _case(found[2].decode(errors="replace"), _VERDICTS.get(found[1].decode(), "failed"))
