import io

import pytest

from envgen.runner.test_reports import MAX_MESSAGE, NotAReport, read_cases
from envgen.secrets import Secrets


def read(name, text):
    return read_cases(name, io.BytesIO(text.encode()), Secrets())


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "any.xml",
            "<testsuites><testsuite><testcase classname='s' name='a' time='1,5'/>"
            "<testcase name='b'><error>\x1b[31mred</error></testcase>"
            "<testcase name='c' status='notrun'/></testsuite></testsuites>",
            "s.a passed, b failed, c skipped",
        ),
        (
            "ns.xml",
            "<testsuite xmlns='urn:x'><testcase name='a'><failure/></testcase></testsuite>",
            "a failed",
        ),
        (
            "suite.xml",
            "<testsuite name='s' errors='1'><testcase name='a'/></testsuite>",
            "a passed, s failed",
        ),
        ("t.trs", ":test-result: XFAIL\n:test-result: XPASS\n", "t 1 passed, t 2 failed"),
        ("check.out", "PASS: a\n# PASS:  1\nSKIP: b\n", "a passed, b skipped"),
        ("testlog.json", '{"name": "a", "result": "TIMEOUT", "duration": 2}\n', "a failed"),
    ],
)
def test_each_format(name, text, expected):
    assert ", ".join(f"{case.name} {case.status}" for case in read(name, text)) == expected


@pytest.mark.parametrize("name", ["cut.xml", "testlog.json"])
def test_a_report_cut_short_is_refused(name):
    with pytest.raises(ValueError, match="line 1"):
        read(name, "<testsuite><testc")


def test_other_xml_is_no_report():
    with pytest.raises(NotAReport, match="<coverage>"):
        read("coverage.xml", "<coverage/>")


def test_a_report_over_64_mb_is_read():
    output = "x" * 70_000_000 + " the end"
    (case,) = read(
        "big.xml", f"<testsuite><testcase><failure>{output}</failure></testcase></testsuite>"
    )
    assert (case.status, len(case.message), case.message[-7:]) == ("failed", MAX_MESSAGE, "the end")
