"""The script that finds and runs a Makefile's tests, with the host's own make."""

import os
import subprocess

import pytest

from envgen.sandbox.config import scripts
from support import write_files

RUNS = "test:\n\t@touch ran\n"
MAKEFILES = {
    "a plain target": ({"Makefile": RUNS}, [], True),
    "a directory of that name": ({"Makefile": RUNS, "test/data": ""}, [], True),
    "a file of that name": ({"Makefile": RUNS, "test": ""}, [], True),
    "check, beside a directory": ({"Makefile": "check:\n\t@touch ran\n", "test/a": ""}, [], True),
    "a target behind an option": ({"Makefile": f"all:\nifdef T\n{RUNS}endif\n"}, ["T=1"], True),
    "another Makefile": ({"Makefile": "all:\n", "other.mk": RUNS}, ["-f", "other.mk"], True),
    "another directory": ({"d/Makefile": "test:\n\t@touch ../ran\n"}, ["-C", "d"], True),
    "only prerequisites": ({"Makefile": "test: unit\nunit:\n\t@touch ran\n"}, [], True),
    "no target": ({"Makefile": "all:\n", "test/data": ""}, [], False),
    "an empty target": ({"Makefile": ".PHONY: test\ntest:\n"}, [], False),
    "a program of another name that is only compiled": (
        {"Makefile": "test: unit\nunit:\n\tcc \\\n -o $@ a.c\n", "a.c": "int main() {}"},
        [],
        False,
    ),
    "check, after a test that only links": (
        {
            "Makefile": "test:\n\tsh link -o $@\ncheck:\n\t@touch ran\n",
            "link": 'touch "$2"; chmod +x "$2"',
        },
        [],
        True,
    ),
}


@pytest.mark.parametrize("name", MAKEFILES)
def test_it_reports_that_tests_ran_only_if_they_did(tmp_path, name):
    files, options, runs = MAKEFILES[name]
    for script in ("make-test", "make-target", "make-runs"):
        (tmp_path / script).write_bytes(scripts()[f"bin/{script}"])
        (tmp_path / script).chmod(0o755)
    project = write_files(tmp_path / "project", files)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "ENVGEN_STATE": str(tmp_path)}
    subprocess.run(["make-test", *options], cwd=project, env=env, check=True)
    assert ((project / "ran").exists(), (tmp_path / "tests.ran").exists()) == (runs, runs)
