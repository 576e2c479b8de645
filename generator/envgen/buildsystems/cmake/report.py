"""Reads CTest's Test.xml."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from envgen.formats.junit import Status, make_case
from envgen.model import Case


def read(root: Element) -> Iterator[Case]:
    for test in root.iterfind("Testing/Test"):
        measured = {m.get("name"): m.findtext("Value", "") for m in test.iter("NamedMeasurement")}
        status: Status = "failed"  # also for "notrun", which a test with no program is
        if test.get("Status") == "passed":
            status = "passed"
        elif measured.get("Completion Status", "").startswith(("SKIP_", "Disabled")):
            status = "skipped"
        yield make_case(
            test.findtext("Name", ""),
            status,
            measured.get("Execution Time"),
            test.findtext("Results/Measurement/Value", ""),
        )
