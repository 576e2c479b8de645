from envgen.bisect import without_general_advice
from envgen.model import Finding, Result
from envgen.runner.step_failures import with_next_step


def test_bisect_does_not_advise_itself():
    unknown = Finding(cause="A command failed.", evidence="", fix="")
    advised = with_next_step(unknown, "test", no_network=True)
    assert "envgen bisect" in advised.fix
    known = Finding(cause="zlib.h is missing.", evidence="", fix="Add zlib.")
    result = Result(name="a", toolchain={}, status="failed", findings=(advised, known))
    assert [each.fix for each in without_general_advice(result).findings] == ["", "Add zlib."]
