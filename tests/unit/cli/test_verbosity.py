import pytest

import support


def stderr_of(folder, *arguments):
    return support.in_new_process(list(arguments), folder, None).stderr


@pytest.mark.parametrize("arguments", [["-vv", "list"], ["list", "-vv"], ["-v", "list", "-v"]])
def test_only_vv_adds_a_traceback(tmp_path, arguments):
    said = stderr_of(tmp_path, *arguments)
    assert "Traceback" in said and "envgen: there is no envgen.yaml" in said


def test_v_prints_no_traceback(tmp_path):
    assert "Traceback" not in stderr_of(tmp_path, "list", "-v")
