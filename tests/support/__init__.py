"""What tests share: running the real command, and laying out projects."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from envgen import cli

ROOT = Path(__file__).parents[2]
ENVGEN = [sys.executable, "-m", "envgen"]


def in_new_process(arguments, cwd, env):
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "errors": "replace"}
    return subprocess.run([*ENVGEN, *arguments], cwd=cwd, env=env, **streams)


def in_this_process(arguments, cwd, env):
    with chdir(cwd or "."), CliRunner().isolation(env=env) as (output, errors, _):
        try:
            status = cli.run(arguments)
        except SystemExit as ended:  # as shell completion does
            status = ended.code
        sys.stdout.flush()
        sys.stderr.flush()
        texts = [stream.getvalue().decode(errors="replace") for stream in (output, errors)]
    return subprocess.CompletedProcess(arguments, status, *texts)


launch = in_new_process


@pytest.fixture(autouse=True)
def no_new_interpreter(monkeypatch):
    """Have `envgen` below call the command line in this process. A conftest.py imports it."""
    monkeypatch.setattr("support.launch", in_this_process)


def envgen(*arguments, cwd=None, status=0, env=None):
    """Run the command, and check its exit status unless `status` is None."""
    variables = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = launch(list(map(str, arguments)), cwd, variables)
    assert "Traceback" not in done.stderr, done.stderr
    assert status in (None, done.returncode), (
        f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    )
    return done


def envgen_json(command, *arguments, **options):
    return json.loads(envgen(command, "--json", *arguments, **options).stdout)


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def copy_example(name, folder):
    leftovers = shutil.ignore_patterns(".envgen", "*.lock")
    return shutil.copytree(ROOT / "examples" / name, folder / name, ignore=leftovers)
