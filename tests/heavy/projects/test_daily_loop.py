"""A shell's own tools, and `step`, as a maintainer uses them at a terminal."""

import json
import os
import shutil

import pytest

from envgen.engine import images, usage
from envgen.maintenance.prune import list_disk_items
from support import envgen, envgen_json, write_files
from support.projects import CMAKE, lay_out, project_folder, result_of
from support.terminals import USER, Terminal

folder = pytest.fixture(project_folder)

TWO_TESTS = CMAKE | {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.10)
        project(answer C)
        add_compile_options(-g)
        add_executable(answer main.c answer.c)
        add_executable(crash crash.c)
        enable_testing()
        add_test(NAME answer COMMAND answer)
        add_test(NAME crash COMMAND crash)
    """,
    "crash.c": "int main(void) { return *(volatile int *)0; }\n",
}


def with_shell_packages(folder, *packages):
    settings = json.loads((folder / "envgen.yaml").read_text()) | {"shell": {"packages": packages}}
    write_files(folder, {"envgen.yaml": json.dumps(settings)})


def test_the_daily_loop_in_a_terminal(folder):
    os.chown(lay_out(folder, TWO_TESTS), USER, -1)
    result_of(folder, status=1)
    terminal = Terminal(folder, "--with", "gdb,valgrind").prompt("app")
    terminal.type("step configure build --target answer")
    assert "build/crash" not in terminal.type("ls build/[ac]*")
    assert "100% tests passed" in terminal.type("step test --filter ans")
    assert "crash (SEGFAULT)" in terminal.type("step build test")
    assert "main () at /work/source/crash.c:1" in terminal.type(
        "gdb -batch -iex 'set style enabled off' -ex run build/crash"
    )
    assert "Invalid read of size 4" in terminal.type("valgrind -q build/crash")
    write_files(folder, {"crash.c": "int main(void) { return 0; }\n"})
    said = terminal.type("step build test")
    assert "100% tests passed" in said and "out of 2" in said
    terminal.leave()


def test_a_step_keeps_its_input_its_streams_and_its_signals(folder):
    ask = 'read -p "name? " name; echo "hello $name on $(stty size <&2)"; exec sleep 600'
    both = "sleep 600 & echo out; echo 'foo.c:1:1: error: no good' >&2; exit 7"
    os.chown(lay_out(folder, setup=ask, build=both, test="echo tested"), USER, -1)
    terminal = Terminal(folder).prompt("app")
    terminal.child.sendline("step")
    terminal.child.expect(r"\nname\? ")
    terminal.child.sendline("you")
    terminal.child.expect_exact("hello you on 33 222\r\n")
    terminal.child.sendcontrol("z")
    assert "Stopped" in terminal.answer()
    terminal.child.sendline("fg")
    terminal.child.expect(r"fg\r\n.*step\r\n")
    terminal.child.sendintr()
    said = terminal.answer()
    assert "no good" not in said
    assert "130" in terminal.type("echo $?")
    terminal.leave()

    done = envgen("run", "--", "step", "build", "test", cwd=folder, status=7)
    assert done.stdout.splitlines()[1:] == ["out"]
    assert done.stderr.endswith("foo.c:1:1: error: no good\n")


def test_tools_leave_the_tested_image_its_lock_and_its_results_alone(folder, engine):
    lay_out(folder, CMAKE, test="build/answer; if type strace; then exit 1; fi")
    assert result_of(folder)["status"] == "passed"
    lock, built = (folder / "envgen.lock").read_bytes(), envgen_json("build", cwd=folder)
    with_shell_packages(folder, "strace")
    envgen("run", "--locked", "--", "strace", "-V", cwd=folder)
    envgen("run", "--locked", "--offline", "--", "strace", "-V", cwd=folder)
    envgen("run", "--with", "ed", "--", "sh", "-c", "strace -V && ed --version", cwd=folder)
    assert (folder / "envgen.lock").read_bytes() == lock
    assert envgen_json("build", "--locked", cwd=folder) == built
    assert result_of(folder, "--locked")["cached"]
    assert result_of(folder, "--no-cache")["status"] == "passed"

    listed = list_disk_items(engine, usage.measure(engine), everything=False)
    kept = {each.remove.args[1]: each.needed for each in listed if each.kind == "images"}
    layers = [tag for tag in images.tags(engine) if tag.startswith("envgen-tools:")]
    assert len(layers) >= 2 and not any(kept[tag] for tag in layers)
    assert kept[built["images"][0]["image"]]


def test_tools_that_cannot_be_had_are_refused_in_words(folder):
    lay_out(folder)

    def refusal(*arguments, status):
        return envgen("run", *arguments, "--", "true", cwd=folder, status=status).stderr

    assert "not an apt package" in refusal("--with", "gdb;id", status=2)
    assert "Unable to locate package gbd" in refusal("--with", "gbd", status=2)
    assert "once with a network" in refusal("--with", "ltrace", "--offline", status=3)
    with_shell_packages(folder, "ltrace")
    assert "shell.packages is left out" in refusal("--offline", status=0)


def test_a_tool_that_needs_a_newer_package_says_so(folder, vendor):
    vendor.add("libwidget", "1.0")
    vendor.publish()
    matrix = "matrix: {compiler: gcc-12}\npackages: {apt: [libwidget]}\n" + vendor.yaml
    envgen("build", cwd=write_files(folder, {"envgen.yaml": matrix}))
    vendor.add("libwidget", "2.0")
    vendor.add("viewer", "1.0", "libwidget")
    vendor.add("probe", "1.0", "libwidget (>= 2)")
    vendor.publish()
    show = ["--", "dpkg-query", "-Wf${Version}", "libwidget"]
    kept = envgen("run", "--with", "viewer", *show, cwd=folder)
    assert kept.stdout == "1.0" and "warning" not in kept.stderr
    for _ in ("built", "found"):
        moved = envgen("run", "--with", "probe", *show, cwd=folder)
        assert moved.stdout == "2.0" and "other versions of libwidget" in moved.stderr


def test_compile_commands_follow_the_first_environment_and_come_with_a_cached_result(folder):
    kinds = {name: {"env": {"CFLAGS": f"-D{name}"}} for name in ("one", "two")}
    lay_out(folder, CMAKE, variants=kinds)

    def flags():
        return json.loads((folder / ".envgen/compile_commands.json").read_text())[0]["arguments"]

    result_of(folder, "app-two")
    assert "-Dtwo" in flags()
    result_of(folder, "app-one")
    assert "-Done" in flags()
    shutil.rmtree(folder / ".envgen")
    assert result_of(folder, "app-two")["cached"]
    assert "-Dtwo" in flags()


def test_unreadable_compile_commands_change_no_verdict(folder):
    spoil = 'mkdir -p build; echo "[{}]" >build/compile_commands.json'
    lay_out(folder, CMAKE, configure=spoil, build="none", test="echo fine")
    assert result_of(folder)["status"] == "passed"
    assert not (folder / ".envgen/compile_commands.json").exists()
