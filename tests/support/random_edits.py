"""Small projects of each build system, and seeded edits that may break or mend them.

Every project adds up terms that come from different kinds of input, and its test wants 0.
"""

import json
import random
import shutil

from support import envgen
from support.projects import WIDE, lay_out

_SUM = """
    #include <value.h>
    #include "generated.h"
    #if __has_include(<optional.h>)
    #include <optional.h>
    #else
    #define OPTIONAL 0
    #endif
    int extra(void) __attribute__((weak));
    int part(void);
    int sum(void) { return VALUE + GENERATED + OPTIONAL + DEFAULT + OPTION + part()
                           + (extra ? extra() : 0); }
"""
_MAIN = "int sum(void);\nint main(void) { return sum() != 0; }\n"

_CMAKE = """
    cmake_minimum_required(VERSION 3.16)
    project(sum C)
    set(DEFAULT @DEFAULT@ CACHE STRING "")
    set(OPTION 0 CACHE STRING "")
    execute_process(COMMAND sh ${CMAKE_SOURCE_DIR}/generate.sh OUTPUT_FILE generated.h
                    WORKING_DIRECTORY ${CMAKE_BINARY_DIR})
    file(GLOB sources src/*.c)
    add_executable(sum main.c ${sources})
    target_include_directories(sum PRIVATE first second ${CMAKE_BINARY_DIR})
    target_compile_definitions(sum PRIVATE DEFAULT=${DEFAULT} OPTION=${OPTION})
    enable_testing()
    add_test(NAME sum COMMAND sum)
"""
_MESON = """
    project('sum', 'c')
    configure_file(output: 'generated.h', command: ['sh', files('generate.sh')], capture: true)
    sources = run_command('sh', '-c', 'ls src/*.c', check: true).stdout().split()
    flags = ['-DDEFAULT=' + get_option('DEFAULT'), '-DOPTION=' + get_option('OPTION')]
    paths = include_directories('first', 'second')
    test('sum', executable('sum', 'main.c', sources, c_args: flags, include_directories: paths))
"""
_MESON_OPTIONS = """
    option('DEFAULT', type: 'string', value: '@DEFAULT@')
    option('OPTION', type: 'string', value: '0')
"""
_CONFIGURE = """
    AC_INIT([sum], [1])
    AM_INIT_AUTOMAKE([foreign subdir-objects])
    AC_PROG_CC
    AC_DEFINE([DEFAULT], [@DEFAULT@])
    AC_DEFINE_UNQUOTED([OPTION], [${OPTION:-0}])
    AM_CONDITIONAL([EXTRA], [test -f $srcdir/src/extra.c])
    sh $srcdir/generate.sh >generated.h
    AC_CONFIG_FILES([Makefile])
    AC_OUTPUT
"""
_AUTOMAKE = """
    AM_CPPFLAGS = -I$(srcdir)/first -I$(srcdir)/second
    check_PROGRAMS = sum
    sum_SOURCES = main.c src/sum.c src/part.c
    if EXTRA
    sum_SOURCES += src/extra.c
    endif
    TESTS = sum
"""
_MAKE = """
    OPTION = 0
    CPPFLAGS = -I. -Ifirst -Isecond -DDEFAULT=@DEFAULT@ -DOPTION=$(OPTION)
    OBJECTS = main.o $(patsubst %.c,%.o,$(wildcard src/*.c))
    sum: $(OBJECTS)
    \t$(CC) -o $@ $^
    $(OBJECTS): | generated.h
    generated.h:
    \tsh generate.sh >$@
    check: sum
    \t./sum
"""
_SETUP = """
    import glob, os, subprocess
    from setuptools import Extension, setup

    subprocess.run("sh generate.sh >generated.h", shell=True, check=True)
    macros = [("DEFAULT", "@DEFAULT@"), ("OPTION", os.environ["OPTION"])]
    library = Extension(
        "libsum", sorted(glob.glob("src/*.c")), [".", "first", "second"], define_macros=macros
    )
    setup(name="sum", version="1", ext_modules=[library], packages=[])
"""
_PYTEST = """
    import ctypes, importlib.util

    def test_sum():
        assert ctypes.CDLL(importlib.util.find_spec("libsum").origin).sum() == 0
"""

BUILD_FILES = {
    "cmake": {"CMakeLists.txt": _CMAKE},
    "meson": {"meson.build": _MESON, "meson_options.txt": _MESON_OPTIONS},
    "autotools": {"configure.ac": _CONFIGURE, "Makefile.am": _AUTOMAKE},
    "make": {"Makefile": _MAKE},
    "python": {"setup.py": _SETUP, "tests/test_sum.py": _PYTEST},
}
_OPTION = {"cmake": "-DOPTION=", "meson": "-DOPTION=", "autotools": "OPTION=", "make": "OPTION="}

# Each file with a number in it.
_TERMS = {
    "src/part.c": "int part(void) { return %d; }\n",
    "src/extra.c": "int extra(void) { return %d; }\n",
    "first/value.h": "#define VALUE %d\n",
    "second/value.h": "#define VALUE %d\n",
    "second/optional.h": "#define OPTIONAL %d\n",
    "generate.sh": "echo '#define GENERATED %d'\n",
}
_START = {"src/part.c": 0, "second/value.h": 0, "generate.sh": 0, "default": 0, "option": 0}
# Edits often lead back to the same files, and a verdict with no caches depends on nothing else.
_COLD_VERDICTS = {}


class EditedProject:
    def __init__(self, folder, system, seed):
        self.folder, self.system = folder, system
        self.random = random.Random(f"{system} {seed}")
        self.terms = dict(_START)
        self.write()

    def edit(self):
        """Change one input. A broken project is mostly mended, so that both verdicts occur."""
        names = [*_TERMS, "default", "option"]
        wrong = [name for name in names if self.terms.get(name) != _START.get(name)]
        if wrong and not self.should_pass() and self.random.random() < 0.7:
            name = self.random.choice(wrong)
            value = _START.get(name)
        else:
            name = self.random.choice(names)
            values = [0, 1, 1, None] if name in _TERMS else [0, 1]
            value = self.random.choice([each for each in values if each != self.terms.get(name)])
        self.terms[name] = value
        self.write()

    def present_terms(self):
        return {name: value for name, value in self.terms.items() if value is not None}

    def state(self):
        return self.system, frozenset(self.present_terms().items())

    def should_pass(self):
        terms = self.present_terms()
        if "first/value.h" in terms:
            terms["second/value.h"] = terms.pop("first/value.h")
        return _START.keys() <= terms.keys() and not any(terms.values())

    def write(self):
        files = {"src/sum.c": _SUM, "main.c": _MAIN, "first/keep": "", "second/keep": ""}
        for name, text in BUILD_FILES[self.system].items():
            files[name] = text.replace("@DEFAULT@", str(self.terms["default"]))
        for name, template in _TERMS.items():
            if self.terms.get(name) is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                files[name] = template % self.terms[name]
        option = self.terms["option"]
        if self.system == "python":
            lay_out(self.folder, files, env={"OPTION": str(option)}, **WIDE)
        else:
            options = [_OPTION[self.system] + "1"] if option else []
            lay_out(self.folder, files, options=options, **WIDE)


def verdict(folder):
    done = envgen("test", "--json", cwd=folder, status=None)
    (result,) = json.loads(done.stdout)["results"]
    return result["status"], result["step"], result["tests"]


def check_random_edits(folder, system, seed, edits):
    """After each edit, the verdict is that of a copy with no caches, and the right one."""
    project = EditedProject(folder, system, seed)
    assert verdict(folder)[0] == "passed"
    for number in range(edits):
        project.edit()
        warm = verdict(folder)
        if project.state() not in _COLD_VERDICTS:
            copy = folder.with_name(f"cold-{number}")  # its path gives it caches of its own
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns(".envgen"))
            _COLD_VERDICTS[project.state()] = verdict(copy)
        assert warm == _COLD_VERDICTS[project.state()], project.terms
        assert (warm[0] == "passed") == project.should_pass(), project.terms
