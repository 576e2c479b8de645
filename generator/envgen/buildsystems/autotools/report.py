"""Reads the results of Automake's two test harnesses."""

import re
from collections.abc import Iterator
from itertools import islice

from envgen import limits
from envgen.formats.junit import Status, make_case
from envgen.model import Case

_STATUSES: dict[bytes, Status] = {b"PASS": "passed", b"XFAIL": "passed", b"SKIP": "skipped"}


def read_trs(name: str, text: bytes) -> Iterator[Case]:
    """Read the parallel harness's file for one test program."""
    found = islice(re.finditer(rb"(?m)^:test-result: *(\w+)", text), limits.TEST_CASES + 1)
    verdicts = [each[1] for each in found]
    for number, verdict in enumerate(verdicts, 1):
        label = f"{name} {number}" if len(verdicts) > 1 else name
        yield make_case(label, _STATUSES.get(verdict, "failed"))


def read_serial(output: bytes) -> Iterator[Case]:
    """Read what the serial harness printed."""
    for found in re.finditer(rb"(?m)^(X?PASS|X?FAIL|SKIP): (\S++)$", output):
        yield make_case(found[2].decode(errors="replace"), _STATUSES.get(found[1], "failed"))
