"""Meson's steps with the releases of Ubuntu 18.04 and 20.04, and with a later one."""

import os
import subprocess

import pytest

from envgen.buildsystems.base import Subset
from envgen.buildsystems.meson import SYSTEM as MESON
from envgen.project import Project
from support import write_files
from support.tools import conda_tool

FILES = {
    "meson.build": """
        project('old', 'c')
        test('word', executable('word', 'word.c', c_args: '-DWORD=' + get_option('word')))
        executable('other', 'word.c', c_args: '-DWORD=0')
    """,
    "meson_options.txt": "option('word', type: 'string', value: '0')",
    "word.c": "int main(void) { return WORD; }",
}


@pytest.mark.parametrize("release", ["0.45.1", "0.53.2", "0.61.5"])
def test_a_directory_is_configured_again_and_one_target_is_built(release, tmp_path):
    python, ninja = conda_tool("python 3.7.*") / "python", conda_tool("ninja")
    subprocess.run([python, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", f"meson=={release}"], check=True)
    source = write_files(tmp_path / "source", FILES)
    variables = os.environ | {
        "PATH": f"{tmp_path}/venv/bin:{ninja}:{os.environ['PATH']}",
        "ENVGEN_BUILD_DIR": "build",
        "ENVGEN_JOBS": "1",
    }

    def run(word, *steps):
        project = Project(source=source, options=(f"-Dword={word}", "--buildtype=plain"))
        commands = MESON.commands(project, Subset(targets="word"))
        for command in (command for step in steps for command in commands[step]):
            shell = ["bash", "-e", "-o", "pipefail", "-c", command]
            subprocess.run(shell, cwd=source, env=variables, check=True)
        return subprocess.run(source / "build/word").returncode

    assert run(7, "configure", "build") == 7
    assert run(0, "configure", "build", "test") == 0
    assert not (source / "build/other").exists()
