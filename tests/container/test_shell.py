"""`envgen shell` and `envgen run`, through real terminals and pipes."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

from envgen import workflow
from envgen.progress import NullProgress
from envgen.sandbox import shell
from envgen.sandbox.options import RunOptions
from support import ENVGEN, envgen, write_files
from support.projects import CMAKE, containers_under, lay_out, result_of
from support.terminals import USER, Terminal, run_as_user


def test_a_shell_has_a_terminal_a_name_and_the_callers_identity(folder, engine):
    os.chown(lay_out(folder, CMAKE), USER, -1)
    terminal = Terminal(folder).prompt("app")
    assert "/dev/pts/" in terminal.type("tty >/dev/stderr")
    assert "33 222" in terminal.type("stty size")
    assert f"{USER} user" in terminal.type("touch made ~/own && echo $(id -u) $(whoami)")
    terminal.child.sendline("sh -c 'echo $((6 * 7)); exec sleep 600'")
    terminal.child.expect_exact("42")
    terminal.child.sendintr()
    terminal.answer()
    assert "130" in terminal.type("echo $?")
    terminal.leave(7)
    assert (folder / "made").stat().st_uid == USER
    assert containers_under(engine, folder) == []


def test_run_passes_streams_arguments_and_status(folder):
    lay_out(folder)
    script = 'cat; printf "[%s]" "$@" >&2; exit 9'
    command = [*ENVGEN, "run", "--", "sh", "-c", script, "sh", "a b", "", "--", "$x"]
    done = subprocess.run(command, cwd=folder, input=b"\0\xff\n", capture_output=True)
    assert (done.returncode, done.stdout) == (9, b"\0\xff\n")
    assert done.stderr.endswith(b"[a b][][--][$x]")
    assert "not found" in envgen("run", "--", "no-such-program", cwd=folder, status=127).stderr
    assert "after --" in envgen("run", "app", cwd=folder, status=2).stderr
    assert "envgen test" in envgen("shell", "--failed", cwd=folder, status=2).stderr


def test_root_can_install_and_leaves_nothing_of_its_own(folder):
    os.chown(lay_out(folder), USER, -1)
    run_as_user(folder, "--root", "--", "sh", "-c", "touch /usr/bin/tried made ~/own build/own")
    assert (folder / "made").stat().st_uid == USER
    run_as_user(folder, "--", "sh", "-c", "test ! -e /usr/bin/tried -a -O ~/own -a -O build/own")


def test_a_build_folder_that_holds_source_is_not_covered(folder):
    lay_out(folder, {"build/version": "1.0"})
    look = 'cat build/version; echo " $ENVGEN_BUILD_DIR"'
    assert envgen("run", "--", "sh", "-c", look, cwd=folder).stdout == "1.0 /work/build\n"


def test_an_engine_elsewhere_gets_a_copy(folder, engine, capfd):
    lay_out(folder)
    remote = replace(engine, remote=True)
    job = workflow.prepare_job(
        workflow.Query(directory=folder).select_one(), remote, NullProgress()
    )
    for text in ("one", "two"):
        write_files(folder, {"file": text})
        assert (
            shell.run_interactive(
                job, remote, RunOptions(), NullProgress(), ["sh", "-c", "cat file; : >new"]
            )
            == 0
        )
    assert capfd.readouterr().out == "onetwo"
    assert not (folder / "new").exists()


def test_step_repeats_a_failure_in_a_terminal_and_the_next_test_does_not_wait(folder):
    lay_out(folder, CMAKE | {"answer.c": "#include <zlib.h>\n"})
    (finding,) = result_of(folder, status=1)["findings"]
    terminal = Terminal(folder, "--failed", as_user=False).prompt("app")
    said = terminal.type("step build; echo status=$?")
    assert "\r[0/2]" in said  # Ninja's status line, which it draws only on a terminal
    assert "zlib.h" in finding["cause"] and "zlib.h" in said and "status=1" in said

    write_files(folder, CMAKE)
    assert result_of(folder)["status"] == "passed"
    assert "zlib.h" in terminal.type("cat answer.c")
    terminal.leave()
    assert "42" in envgen("run", "--failed", "--", "cat", "answer.c", cwd=folder).stdout
    (command, _) = json.loads((folder / ".envgen/compile_commands.json").read_text())
    assert Path(command["file"]).parent == folder and Path(command["directory"]).is_dir()
