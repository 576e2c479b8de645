import tracemalloc

import pytest

from envgen.diagnosis import diagnose, logs

HEADER = "m.c:1:10: fatal error: zlib.h: No such file or directory"


@pytest.mark.parametrize("unit", [b"x" * 64, b"a.c:1:1: warning: an error may follow \xff\n"])
def test_memory_does_not_grow_with_the_log(tmp_path, unit):
    (tmp_path / "log").write_bytes(unit * 400_000 + f"\n{HEADER}\n".encode())
    tracemalloc.start()
    (finding,) = diagnose(tmp_path / "log")
    shown = logs.excerpt(tmp_path / "log", 1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert finding.evidence == HEADER
    assert HEADER in shown
    assert peak < 8 * 2**20
