"""What the command line says to a slip."""

import pytest

from support import envgen


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("run NAME cmake --version", "envgen run NAME -- cmake --version"),
        ("run NAME ls", "envgen run NAME -- cmake --version"),
        ("test -DFOO=1", "envgen test -- -DFOO=1"),
        ("bisect cmake 3 4 -DFOO=1", "BAD -- -DFOO=1"),
        ("test --strct", "--strict"),
        ("shell NAME -- ls", "envgen run NAME -- COMMAND"),
        ("tset", "Did you mean 'test'?"),
        ("report", "Name a results file, or the folder of a project"),
        ("init", "pyproject.toml, Makefile."),
    ],
)
def test_a_slip_is_shown_the_right_form(tmp_path, line, advice):
    assert advice in envgen(*line.split(), cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("group", [[], ["export"]])
def test_help_cuts_no_summary(group):
    assert "..." not in envgen(*group, "--help").stdout.split("Commands:")[1]
