"""Reads Meson's testlog.json, which has a line for each test."""

from collections.abc import Iterator
from typing import IO

from envgen import limits
from envgen.formats.junit import Status, make_case
from envgen.model import Case
from envgen.util import bounded_json

_STATUSES: dict[str, Status] = {
    "OK": "passed",
    "EXPECTEDFAIL": "passed",
    "SKIP": "skipped",
    "IGNORED": "skipped",
}


def read(report: IO[bytes]) -> Iterator[Case]:
    while line := report.readline(limits.REPORT_LINE + 1):
        if len(line) > limits.REPORT_LINE:
            raise ValueError(f"a line is past the limit of {limits.REPORT_LINE // limits.MIB} MiB")
        test = bounded_json.loads(line, limits.REPORT_VALUES)
        output = (test.get("stdout") or "") + (test.get("stderr") or "")
        status = _STATUSES.get(test["result"], "failed")
        yield make_case(str(test["name"]), status, test.get("duration"), output)
