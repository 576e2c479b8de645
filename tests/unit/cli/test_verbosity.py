import logging

import pytest

import support
from envgen.util import log


def stderr_of(folder, *arguments):
    return support.in_new_process(list(arguments), folder, None).stderr


@pytest.mark.parametrize("arguments", [["-vv", "list"], ["list", "-vv"], ["-v", "list", "-v"]])
def test_only_vv_adds_a_traceback(tmp_path, arguments):
    said = stderr_of(tmp_path, *arguments)
    assert "Traceback" in said and "envgen: there is no envgen.yaml" in said


def test_v_prints_no_traceback(tmp_path):
    assert "Traceback" not in stderr_of(tmp_path, "list", "-v")


def test_v_lasts_for_one_command(tmp_path, capsys):
    logger = logging.getLogger("envgen")
    level = logger.level
    assert "Traceback" in support.in_this_process(["-v", "list", "-v"], tmp_path, None).stderr
    log.debug("afterwards")
    assert (capsys.readouterr().err, logger.level) == ("", level)
