"""The README and the tutorials work as written: their files and commands come from the pages."""

import json
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest

from support import ENVGEN, ROOT
from support.manual import File, shows, walk_through
from support.projects import WIDE
from support.terminals import Terminal


class Reader:
    """Follows a page in one directory."""

    def __init__(self, directory):
        self.directory = directory
        self.directory.mkdir()
        self.terminal = None

    def follow(self, actions):
        for action in actions:
            if isinstance(action, File):
                (self.directory / action.name).write_text(action.text)
            elif action.shell:
                self.type_in_shell(action)
            else:
                self.run(action)
        assert self.terminal is None, "the page leaves a shell open"

    def run(self, command):
        words = shlex.split(command.line, comments=True)
        if words[0] == "pipx":  # test_install.py installs the package
            assert words == ["pipx", "install", "."]
            package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
            assert "envgen" in package["scripts"]
        elif words[0] == "make":  # `make test` would run this test again
            assert re.search(rf"(?m)^{words[1]}:", (ROOT / "Makefile").read_text())
        elif words[:2] == ["envgen", "shell"]:
            # A failed tree opens as the test's user. Elsewhere root would get the prompt `#`.
            self.terminal = Terminal(self.directory, *words[2:], as_user="--failed" not in words)
        else:
            script = f'envgen() {{ {shlex.join(ENVGEN)} "$@"; }}\n{command.line}'
            done = subprocess.run(
                ["bash", "-c", script],
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            assert done.returncode == command.status, f"{command.line}\n{done.stdout}"
            self.compare(command, done.stdout)

    def type_in_shell(self, command):
        if not hasattr(self.terminal, "ready"):
            self.terminal.prompt(command.shell)
        if command.line == "exit":
            self.terminal.leave()
            self.terminal = None
        else:
            self.compare(command, self.terminal.type(command.line))

    def compare(self, command, output):
        if command.output is not None:
            assert shows(command.output, output), f"{command.line} printed:\n{output}"


@pytest.fixture
def median(empty_folder):
    return Reader(empty_folder / "median")


def test_the_tutorial(median):
    median.follow(walk_through(ROOT / "docs/tutorial.md"))
    assert (median.directory / ".envgen/report.html").exists()
    assert "g++-12" in (median.directory / "Dockerfile").read_text()


def test_the_readme_on_the_tutorials_project(median):
    files = [each for each in walk_through(ROOT / "docs/tutorial.md") if isinstance(each, File)]
    actions = walk_through(ROOT / "README.md")
    commands = [each.line for each in actions if not isinstance(each, File)]
    assert "envgen render cuda10-nostub" in commands
    median.follow([*files[:2], *actions])


def test_the_cuda_tutorial(wide_folder):
    """The matrix gains WIDE's packages, so that the suite's one CUDA image serves here too."""
    saxpy = Reader(wide_folder / "saxpy")
    shutil.move(wide_folder / "envgen.lock", saxpy.directory)
    actions = walk_through(ROOT / "docs/cuda-tutorial.md")
    for action in actions:
        if isinstance(action, File) and action.name == "envgen.yaml":
            action.text += f"packages: {json.dumps(WIDE['packages'])}\n"
    saxpy.follow(actions)
    assert (saxpy.directory / "saxpy").exists()
