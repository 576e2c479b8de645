"""What the command line says to a slip."""

import pkgutil

import pytest

from envgen.cli import commands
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
        ("clean", "Did you mean 'prune'?"),
        ("help tset", "Did you mean 'test'?"),
        ("tset", "Did you mean 'test'?"),
        ("report", "Name a results file, or the directory of a project"),
        ("init", "pyproject.toml, Makefile."),
    ],
)
def test_a_slip_is_shown_the_right_form(tmp_path, line, advice):
    assert advice in envgen(*line.split(), cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("group", [[], ["export"]])
def test_help_cuts_no_summary(group):
    assert "..." not in envgen(*group, "--help").stdout.split("Commands:")[1]


@pytest.mark.parametrize("command", [[], ["test"], ["export", "github"]])
def test_help_is_also_a_command(command):
    assert envgen("help", *command).stdout == envgen(*command, "--help").stdout


def test_help_lists_every_command_and_the_exit_statuses():
    text = envgen("--help").stdout
    for module in pkgutil.iter_modules(commands.__path__):
        assert f"\n  {module.name} " in text
    assert "envgen render cuda10-nostub" in text
    assert "130  interrupted" in text


def test_the_catalog_lists_the_shipped_matrices(tmp_path):
    assert "cuda10               CUDA 10.0 from" in envgen("catalog", cwd=tmp_path).stdout
