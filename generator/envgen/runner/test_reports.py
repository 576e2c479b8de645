"""Test cases, read from the runners' own reports."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO, Literal
from xml.etree import ElementTree

from envgen.model import Case
from envgen.secrets import Secrets

Status = Literal["passed", "failed", "skipped"]
MAX_MESSAGE = 4000
_MAX_TEXT = 2**16  # far more than a message, so that no half of a secret is left in one
_VERDICTS: dict[str, Status] = {
    **dict.fromkeys(("PASS", "XFAIL", "OK", "EXPECTEDFAIL"), "passed"),
    **dict.fromkeys(("SKIP", "IGNORED"), "skipped"),
}


class NotAReport(ValueError):
    """The file is well-formed XML of some other kind."""


def read_cases(name: str, report: IO[bytes], secrets: Secrets) -> list[Case]:
    """Read a report of any size. Raises ValueError for one that cannot be read."""
    try:
        return [
            replace(
                case,
                name=secrets.mask(case.name),
                message=secrets.mask(case.message).strip()[-MAX_MESSAGE:],
            )
            for case in _cases(PurePosixPath(name), report)
        ]
    except (ElementTree.ParseError, LookupError, TypeError) as error:
        raise ValueError(error) from error


def _cases(path: PurePosixPath, report: IO[bytes]) -> Iterator[Case]:
    if path.suffix == ".trs":
        return _automake(path.stem, report.read().decode(errors="replace"))
    if path.name == "check.out":
        return _automake_serial(report)
    if path.name == "testlog.json":
        return _meson(report)
    root = _parse_xml(report)
    if root.tag == "Site":
        return _ctest(root)
    if all(element.tag not in ("testsuites", "testsuite", "testcase") for element in root.iter()):
        raise NotAReport(f"its root element is <{root.tag}>")
    return _junit(root)


class _TailBuilder(ElementTree.TreeBuilder):
    """Keeps only the end of each text, so that a test's output does not fill the memory."""

    _text = ""

    def data(self, text: str) -> None:
        self._text += text
        if len(self._text) > 2 * _MAX_TEXT:
            self._text = self._text[-_MAX_TEXT:]

    def start(self, tag: str, attributes: dict[str, str]) -> ElementTree.Element:
        self._text = ""
        return super().start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str) -> ElementTree.Element:
        if tag not in ("system-out", "system-err"):
            super().data(self._text)
        self._text = ""
        return super().end(tag.rpartition("}")[2])


def _parse_xml(report: IO[bytes]) -> ElementTree.Element:
    parser = ElementTree.XMLParser(target=_TailBuilder())
    while chunk := report.read(2**20):
        # Runners copy colour codes into their reports, where XML forbids them.
        parser.feed(re.sub(rb"[\x01-\x08\x0b\x0c\x0e-\x1f]", b"?", chunk))
    return parser.close()


def _case(name: str, status: Status, seconds: str | float | None = 0, message: str = "") -> Case:
    number = re.match(r"\d+(\.\d+)?([eE][-+]?\d)?", str(seconds))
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
    for test in map(json.loads, report):
        output = (test.get("stdout") or "") + (test.get("stderr") or "")
        status = _VERDICTS.get(test["result"], "failed")
        yield _case(test["name"], status, test.get("duration"), output)


def _automake(name: str, text: str) -> Iterator[Case]:
    verdicts = re.findall(r"(?m)^:test-result: *(\w+)", text)
    for number, verdict in enumerate(verdicts, 1):
        label = f"{name} {number}" if len(verdicts) > 1 else name
        yield _case(label, _VERDICTS.get(verdict, "failed"))


def _automake_serial(output: IO[bytes]) -> Iterator[Case]:
    for line in output:
        if found := re.fullmatch(r"(X?PASS|X?FAIL|SKIP): (\S+)\n?", line.decode(errors="replace")):
            yield _case(found[2], _VERDICTS.get(found[1], "failed"))
