import io
import queue
import re

import pytest

from envgen.cli.progress import showing_progress
from envgen.image.captions import caption
from envgen.image.stages import Stage
from envgen.matrix import load
from envgen.runner.step_log import StepLog
from envgen.secrets import Secrets
from envgen.util import heartbeat
from support import write_files
from support.locks import BASE, package
from support.runs import result


def test_a_heartbeat_shows_the_time_the_silence_and_the_last_line(monkeypatch):
    monkeypatch.setattr(heartbeat, "FIRST_BEAT", 0.01)
    monkeypatch.setattr(heartbeat, "INTERVAL", 0.01)
    log, shown = StepLog(io.BytesIO(), Secrets.among({}, {})), queue.Queue()
    with heartbeat.heartbeat(shown.put, log.ending):
        assert shown.get(timeout=30).endswith("with no output yet")
        log.write(b"one\n\x1b[1mtests/test_slow.py\x1b[0m ..")
        beats = iter(lambda: shown.get(timeout=30), None)
        assert re.fullmatch(
            r"for \d+s: tests/test_slow.py \.\.", next(b for b in beats if "py" in b)
        )
        assert re.fullmatch(r"for \d+s, silent for over \d+s: tests/test_slow.py \.\.", next(beats))


def test_a_heartbeat_never_shows_a_secret_or_the_start_of_one():
    log = StepLog(io.BytesIO(), Secrets.among({"TOKEN": "correct-horse-battery"}, {}))
    log.write(b"using correct-horse-battery\nagain correct-horse")
    assert heartbeat.last_line(log.ending()) == "using ***"


def test_a_layer_is_named_by_what_it_holds_and_whom_it_is_for(tmp_path):
    text = "matrix: {compiler: gcc-12}\npackages: {apt: [jq]}"
    (environment,) = load(write_files(tmp_path, {"envgen.yaml": text}) / "envgen.yaml").environments

    def layer(*names):
        files = {name: package(name) for name in names}
        fields = {"parent": None, "body": "", "folder": "", "base": BASE}
        return Stage(kind="layer", files=files, recipe=environment.recipe, **fields)

    assert (
        caption(layer("g++-12", "jq", "libc6"), "abc") == "layer of gcc 12.2, jq for a and 2 more"
    )
    assert caption(layer("libicu72"), ["a"]) == "layer of libicu72 for a"


def test_verdicts_are_left_to_the_summary_unless_the_run_is_cut_short(capsys):
    with showing_progress(summarised=True) as progress:
        progress.verdict(result("failed"))
    assert capsys.readouterr().err == "demo: done\n"
    with pytest.raises(KeyboardInterrupt), showing_progress(summarised=True) as progress:
        progress.verdict(result("failed"))
        raise KeyboardInterrupt
    assert "demo: failed" in capsys.readouterr().err
