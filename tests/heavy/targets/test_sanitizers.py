"""Sanitizers and gdb get fixed addresses, and nothing else gets through the seccomp profile."""

import re

import pytest

from envgen.engine import seccomp
from envgen.engine.containers import container
from support import envgen, envgen_json
from support.engines import private_podman
from support.projects import lay_out, log_of, project_folder, results_of

folder = pytest.fixture(project_folder)

PROGRAM = {
    "Makefile": "where: where.c\ncheck: where\n\t./where >a && ./where >b && cmp a b\n",
    "where.c": '#include <stdio.h>\nint main(void) { printf("%p\\n", (void *)main); }\n',
}
KINDS = {
    "plain": {},
    "address": {"env": {"CFLAGS": "-fsanitize=address"}},
    "thread": {"project": {"options": ["CFLAGS=-fsanitize=thread"]}},
}
# Each x86-64 call is made in a child, with arguments that nothing accepts. Some are also tried
# with the values that a profile may single out.
REFUSED_CALLS = r"""
    my %slow_or_harmful = map { $_ => 1 } (15, 34, 57, 58, 162, 335, 336);
    my @calls = map { [$_, (-1) x 6] } grep { !$slow_or_harmful{$_} } 0 .. 480;
    push @calls, map { [41, $_, 1, 0] } 0 .. 50;
    push @calls, map { [135, 1 << $_] } 0 .. 27;
    push @calls, map { [56, 1 << $_ | 17, 0, 0, 0, 0] } 17, 25 .. 30;
    for my $call (@calls) {
        my ($number, @arguments) = @$call;
        my $child = fork;
        if (!$child) { alarm 2; exit(syscall($number, @arguments) == -1 ? $! + 0 : 0) }
        waitpid $child, 0;
        print "$number:$arguments[0]\n" if $? >> 8 == 1 || $? >> 8 == 38;
    }
"""


@pytest.mark.parametrize("podman", [False, True])
def test_only_builds_that_ask_for_a_sanitizer_have_fixed_addresses(folder, tmp_path, podman):
    lay_out(folder, PROGRAM, variants=KINDS)
    with private_podman(tmp_path / "home") as private:
        found = results_of(folder, status=1, env=private if podman else None)
    statuses = {name: result["status"] for name, result in found.items()}
    assert statuses == {"plain": "failed", "address": "passed", "thread": "passed"}
    assert "a b differ" in log_of(found["plain"])


# The Makefile sets its own flags, and ignores how the program ends.
CARELESS = {
    "Makefile": "CFLAGS = -pthread\nmain: main.c\ncheck: main\n\t-./main $(BUG) 2>/dev/null\n",
    "main.c": """
        #include <pthread.h>
        #include <stdlib.h>
        static volatile int shared = 2147483647;
        static void *change(void *unused) { shared = 0; return unused; }
        int main(int count, char **words) {
          pthread_t thread;
          char *volatile memory = malloc(1);
          if (*words[1] == 'a') memory[1] = 0;
          if (*words[1] == 'u') shared += count;
          if (*words[1] == 't') {
            pthread_create(&thread, NULL, change, NULL);
            change(NULL);
            pthread_join(thread, NULL);
          }
          free(memory);
        }
    """,
}


@pytest.mark.parametrize("compiler", ["gcc-12", "clang-14", "gcc-13"])
def test_any_report_fails_the_test_and_all_sanitizers_share_an_image(folder, compiler):
    sanitizers = ["none", "address", "undefined", "thread", "address+undefined"]
    bugs = {name: {"env": {"BUG": name}} for name in ("address", "undefined", "thread", "clean")}
    lay_out(folder, CARELESS, matrix={"compiler": compiler, "sanitizer": sanitizers}, variants=bugs)
    found = results_of(folder, status=1)
    for result in found.values():
        toolchain = result["toolchain"]
        shows = toolchain["kind"] in toolchain["sanitizer"]
        assert result["status"] == ("failed" if shows else "passed"), log_of(result)
        assert not shows or "Sanitizer reports" in result["findings"][0]["cause"]
        assert not shows or re.search(r"main\.c:\d+", log_of(result))
    images = {each["image"] for each in envgen_json("build", cwd=folder)["images"]}
    assert len(images) == (2 if compiler == "clang-14" else 1)  # with llvm-symbolizer


@pytest.mark.parametrize("compiler", ["gcc-12", "clang-14"])
def test_a_python_module_is_tested_under_a_sanitizer(folder, compiler):
    files = {
        "setup.py": """
            from setuptools import Extension, setup
            setup(name="peek", ext_modules=[Extension("peek", ["peek.c"])])
        """,
        "peek.c": """
            #include <Python.h>
            static PyObject *at(PyObject *self, PyObject *index) {
              char *volatile memory = calloc(4, 1);
              long found = memory[PyLong_AsLong(index)];
              free(memory);
              return PyLong_FromLong(found);
            }
            static PyMethodDef methods[] = {{"at", at, METH_O}, {0}};
            static PyModuleDef module = {PyModuleDef_HEAD_INIT, "peek", NULL, -1, methods};
            PyMODINIT_FUNC PyInit_peek(void) { return PyModule_Create(&module); }
        """,
        "test_peek.py": "import os, peek\ndef test_at(): peek.at(int(os.environ['AT']))\n",
    }
    places = {"inside": {"env": {"AT": "3"}}, "beyond": {"env": {"AT": "4"}}}
    matrix = {"compiler": compiler, "sanitizer": ["address+undefined", "undefined", "thread"]}
    found = results_of(lay_out(folder, files, matrix=matrix, variants=places), status=1)
    failed = {name: result for name, result in found.items() if result["status"] != "passed"}
    assert "address+undefined-beyond" in failed
    assert not [log_of(result) for name, result in failed.items() if "inside" in name]


def test_meson_links_a_shared_library_under_clangs_sanitizer(folder):
    files = {
        "meson.build": """
            project('app', 'c')
            test('app', executable('app', 'main.c', link_with: shared_library('part', 'part.c')))
        """,
        "part.c": "int first(int *numbers) { return *numbers; }\n",
        "main.c": "int first(int *);\nint main(void) { int zero = 0; return first(&zero); }\n",
    }
    lay_out(folder, files, matrix={"compiler": "clang-14", "sanitizer": "address"})
    assert [each["status"] for each in results_of(folder).values()] == ["passed"]


def test_gdb_turns_randomisation_off_in_a_shell(folder):
    lay_out(folder, PROGRAM)
    script = "make -s where && gdb -q -batch -ex run ./where 2>&1"
    said = envgen("run", "--with", "gdb", "--", "sh", "-c", script, cwd=folder).stdout
    assert "0x5555555" in said and "Error disabling" not in said


@pytest.mark.parametrize("capabilities", [{"cap_add": ["SYS_PTRACE"]}, {"cap_drop": ["ALL"]}])
def test_the_profile_allows_one_call_more_than_the_engines_own(folder, engine, capabilities):
    image = envgen_json("build", cwd=lay_out(folder))["images"][0]["image"]

    def refused(options):
        with container(engine, image, security_opt=options, **capabilities) as box:
            return set(box.run(["perl", "-e", REFUSED_CALLS])[1].split())

    theirs, ours = refused([]), refused(seccomp.fixed_addresses(engine))
    assert theirs - ours == {f"135:{0x40000}"}
    assert "41:38" in ours and "425:-1" in ours  # AF_ALG and io_uring, which later Dockers refuse
