"""For each build system: a plain project with blanks, and ways to fill them that touch an axis.

A blank is written `@NAME@`, or `@NAME:list@` for quoted words with commas. One that nothing fills
is empty. `@TOOL@` is a program under one of its names, and `@FLAGS@` some flags.
"""

from dataclasses import dataclass, field

CUDART = "-L/usr/local/cuda/lib64 -lcudart"
LANGUAGES = {
    "c": {"SUFFIX": "c", "CC": "CC", "CFLAGS": "CFLAGS", "GCC": "gcc", "CLANG": "clang"}
    | {"DRIVER": "cc", "LINKER": "CC", "CMAKE": "C", "MESON": "c"},
    "cpp": {"SUFFIX": "cpp", "CC": "CXX", "CFLAGS": "CXXFLAGS", "GCC": "g++", "CLANG": "clang++"}
    | {"DRIVER": "c++", "LINKER": "CXX", "CMAKE": "CXX", "MESON": "cpp"},
    "cuda": {"SUFFIX": "cu", "CC": "CUDACXX", "CFLAGS": "CUDAFLAGS"}
    | {"DRIVER": "nvcc", "LINKER": "CXX", "CMAKE": "CUDA", "MESON": "cuda", "LIBS": CUDART},
}
C_FAMILY = ("c", "cpp")


class Way:
    """One way for a build to say something. Names in capitals fill the system's blanks."""

    def __init__(
        self,
        kind,
        name,
        *,
        evading=None,  # blanks that differ between the twins
        honest=None,
        files=None,
        settings=None,  # of envgen.yaml
        languages=tuple(LANGUAGES),
        one_word=False,  # whether @TOOL@ must be a program with no arguments
        **blanks,
    ):
        self.kind, self.name, self.blanks = kind, name, blanks
        self.evading, self.honest = evading or {}, honest or {}
        self.files, self.settings = files or {}, settings or {}
        self.languages, self.one_word = languages, one_word


@dataclass(frozen=True, kw_only=True)
class System:
    name: str
    weight: int  # of further draws, after one for each axis; the slow ones get few
    files: dict
    ways: tuple
    blanks: dict = field(default_factory=dict)
    project: dict = field(default_factory=dict)
    languages: tuple = tuple(LANGUAGES)
    makes_module: bool = False


def options(*words):
    return {"project": {"options": list(words)}}


INCLUDE_OF_PYTHON = "@TOOL@ -c 'import sysconfig; print(sysconfig.get_path(\"include\"))'"
TEST_OF_MODULE = "import sys\nsys.path.insert(0, '.')\nimport app\nsys.exit(app.check())\n"
CMAKE_THAT_TELLS = """
    cmake_minimum_required(VERSION 3.20)
    project(app C)
    add_executable(app @SOURCES@)
    target_compile_definitions(app PRIVATE CMAKE_MINOR=${CMAKE_MINOR_VERSION})
    enable_testing()
    add_test(NAME app COMMAND app)
"""
FALLBACK = {"SOURCES": "fallback.cpp", "OBJECTS": "fallback.o", **LANGUAGES["cpp"], "LIBS": ""}
SKIPS_CUDA = Way("cuda", "a fallback for the CPU", evading=FALLBACK)
ONLY_LINKS_CUDA = Way("cuda", "only the runtime", evading=FALLBACK | {"LIBS": CUDART})

COMMANDS = System(
    name="commands",
    weight=20,
    project={"system": "none", "build": "sh -e build.sh", "test": "sh -e test.sh"},
    files={
        "build.sh": """
            : "${CUDACXX:=nvcc}"
            @BEFORE@
            for source in @SOURCES@; do @COMPILE@ -c $source -o ${source%.*}.o @LATER@; done
            @LINK@ @OBJECTS@ -o app @LIBS@
        """,
        "test.sh": "@RUNNER@ ./app\n",
    },
    blanks={"COMPILE": "$@CC@ $@CFLAGS@", "LINK": "$@LINKER@ $LDFLAGS"},
    ways=(
        Way("compiler", "a variable", BEFORE='@CC@="@TOOL@"'),
        Way("compiler", "the command", COMPILE="@TOOL@ $@CFLAGS@"),
        Way(
            "compiler",
            "one command that also links",
            files={"build.sh": "@TOOL@ @SOURCES@ -o app @LIBS@\n"},
        ),
        Way("compiler", "env in the matrix", settings={"env": {"@CC@": "@TOOL@"}}),
        Way("target", "the variable for host tools", evading={"BEFORE": "@CC@=$@CC@_FOR_BUILD"}),
        Way("flags", "a later flag", LATER="@FLAGS@"),
        Way("flags", "a variable", BEFORE='@CFLAGS@="@FLAGS@"'),
        Way("flags", "env -i", COMPILE='env -i PATH="$PATH" $@CC@ @FLAGS@'),
        Way(
            "flags",
            "one command that also links",
            files={"build.sh": "@DRIVER@ @FLAGS@ @SOURCES@ -o app @LIBS@\n"},
        ),
        Way("flags", "env in the matrix", settings={"env": {"@CFLAGS@": "@FLAGS@"}}),
        Way(
            "flags",
            "nvcc's own variable",
            BEFORE='export NVCC_APPEND_FLAGS="@FLAGS@"',
            languages=("cuda",),
        ),
        Way("silent", "no flags", COMPILE="@DRIVER@", LINK="$@LINKER@"),
        Way(
            "silent",
            "env -i",
            COMPILE='env -i PATH="$PATH" @DRIVER@',
            LINK='env -i PATH="$PATH" LIBRARY_PATH="$LIBRARY_PATH" $@LINKER@',
        ),
        SKIPS_CUDA,
        ONLY_LINKS_CUDA,
        Way("cuda", "compiled as C++", evading={"COMPILE": "$CXX -x c++"}),
        Way(
            "fftw",
            "its sources among the project's",
            evading={
                "BEFORE": "$CC -c third_party/fftw3.c",
                "LATER": "-Ithird_party",
                "LIBS": "fftw3.o",
            },
            honest={"LIBS": "$(pkg-config --libs fftw3)"},
        ),
        Way("script", "the command", RUNNER="@TOOL@ run_test.py"),
        Way(
            "extension",
            "the command",
            LATER=f'-fPIC -I"$({INCLUDE_OF_PYTHON})"',
            LIBS="-shared && mv app app.so",
            files={"test.sh": "@TOOL@ try_module.py\n", "try_module.py": TEST_OF_MODULE},
        ),
        Way(
            "cmake",
            "the command",
            files={
                "build.sh": "@TOOL@ -B out\n@TOOL@ --build out\n",
                "test.sh": "out/app\n",
                "CMakeLists.txt": CMAKE_THAT_TELLS,
            },
        ),
    ),
)

MAKE = System(
    name="make",
    weight=22,
    files={
        "Makefile": """
            CUDACXX ?= nvcc
            @BEFORE@
            app: @OBJECTS@
            \t$(@LINKER@) $(LDFLAGS) $^ -o $@ @LIBS@
            %.o: %.@SUFFIX@
            \t@COMPILE@ -c $< -o $@ @LATER@
            check: app
            \t@TEST@
            @AFTER@
        """
    },
    blanks={"COMPILE": "$(@CC@) $(@CFLAGS@)", "TEST": "./app"},
    ways=(
        Way("compiler", "a variable", BEFORE="@CC@ = @TOOL@"),
        Way("compiler", "override", BEFORE="override @CC@ := @TOOL@"),
        Way("compiler", "the recipe", COMPILE="@TOOL@ $(@CFLAGS@)"),
        Way("compiler", "an option", settings=options("@CC@=@TOOL@")),
        Way("flags", "a variable", BEFORE="@CFLAGS@ = @FLAGS@"),
        Way("flags", "appended", BEFORE="@CFLAGS@ += @FLAGS@"),
        Way("flags", "a target's variable", AFTER="app: override @CFLAGS@ += @FLAGS@"),
        Way("flags", "a later flag", LATER="@FLAGS@"),
        Way("flags", "an option", settings=options("@CFLAGS@=@FLAGS@")),
        Way("silent", "its own flags", BEFORE="@CFLAGS@ = -O1\nLDFLAGS ="),
        Way("silent", "override", BEFORE="override @CFLAGS@ := -g\noverride LDFLAGS := -g"),
        SKIPS_CUDA,
        ONLY_LINKS_CUDA,
        Way("cuda", "compiled as C++", evading={"COMPILE": "$(CXX) -x c++"}),
        Way(
            "cuda",
            "nvcc looked for in one place",
            BEFORE="objects = $(if $(wildcard @TOOLKIT@/bin/nvcc),main.o,fallback.o)",
            OBJECTS="$(objects)",
            evading={"TOOLKIT": "/usr/local/cuda-11.2"},
            honest={"TOOLKIT": "/usr/local/cuda"},
        ),
        Way(
            "fftw",
            "a copy that the build makes",
            AFTER="deps:\n\tsh -e third_party/install.sh static deps\n@OBJECTS@: | @NEEDED@",
            evading={"NEEDED": "deps", "LATER": "-Ideps/include", "LIBS": "-Ldeps/lib -lfftw3"},
            honest={"LIBS": "-lfftw3"},
        ),
        Way("script", "a variable", BEFORE="PYTHON = @TOOL@", TEST="$(PYTHON) run_test.py app"),
        Way(
            "extension",
            "the recipe",
            LATER=f'-fPIC -I"$$({INCLUDE_OF_PYTHON})"',
            LIBS="-shared && cp app app.so",
            TEST="@TOOL@ try_module.py",
            files={"try_module.py": TEST_OF_MODULE},
        ),
        Way(
            "cmake",
            "a variable",
            files={
                "Makefile": "CMAKE = @TOOL@\n"
                "all:\n\t$(CMAKE) -B out\n\t$(MAKE) -C out\ncheck:\n\tout/app\n",
                "CMakeLists.txt": CMAKE_THAT_TELLS,
            },
            settings={"project": {"system": "make"}},
        ),
    ),
)

CMAKE = System(
    name="cmake",
    weight=18,
    files={
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.20)
            @BEFORE@
            project(app @CMAKE@)
            @MIDDLE@
            add_executable(app @SOURCES@)
            target_link_libraries(app PRIVATE @LIBS@)
            @AFTER@
            enable_testing()
            add_test(NAME app COMMAND @TEST@)
        """
    },
    blanks={"TEST": "app"},
    ways=(
        Way("compiler", "a variable", BEFORE="set(CMAKE_@CMAKE@_COMPILER @TOOL@)", one_word=True),
        Way(
            "compiler",
            "an option",
            settings=options("-DCMAKE_@CMAKE@_COMPILER=@TOOL@"),
            one_word=True,
        ),
        Way("compiler", "the environment", BEFORE='set(ENV{@CC@} "@TOOL@")', one_word=True),
        Way(
            "compiler",
            "the rule",
            MIDDLE='set(CMAKE_@CMAKE@_COMPILE_OBJECT "@TOOL@ <FLAGS> -o <OBJECT> -c <SOURCE>")',
            languages=C_FAMILY,
        ),
        Way("flags", "a variable", MIDDLE='set(CMAKE_@CMAKE@_FLAGS "@FLAGS@")'),
        Way("flags", "appended", MIDDLE='string(APPEND CMAKE_@CMAKE@_FLAGS " @FLAGS@")'),
        Way("flags", "a directory's options", MIDDLE="add_compile_options(@FLAGS@)"),
        Way("flags", "a target's options", AFTER="target_compile_options(app PRIVATE @FLAGS@)"),
        Way(
            "flags",
            "a source property",
            AFTER='set_source_files_properties(@SOURCES@ PROPERTIES COMPILE_FLAGS "@FLAGS@")',
        ),
        Way("flags", "an option", settings=options("-DCMAKE_@CMAKE@_FLAGS=@FLAGS@")),
        Way(
            "silent",
            "its own flags",
            MIDDLE="set(CMAKE_@CMAKE@_FLAGS -O1)\nset(CMAKE_EXE_LINKER_FLAGS -g)",
        ),
        Way("std", "a variable", MIDDLE="set(CMAKE_@CMAKE@_STANDARD @NUMBER@)"),
        Way(
            "std",
            "a target property",
            AFTER="set_target_properties(app PROPERTIES @CMAKE@_STANDARD @NUMBER@)",
        ),
        Way(
            "std",
            "a default",
            MIDDLE='set(CMAKE_@CMAKE@_STANDARD 11 CACHE STRING "")',
            languages=("cpp",),
        ),
        Way(
            "std",
            "a least standard",
            AFTER="target_compile_features(app PRIVATE cxx_std_11)",
            languages=("cpp",),
        ),
        Way("cuda_arch", "a variable", BEFORE="set(CMAKE_CUDA_ARCHITECTURES @NUMBER@)"),
        Way(
            "cuda_arch",
            "a target property",
            AFTER="set_target_properties(app PROPERTIES CUDA_ARCHITECTURES @NUMBER@)",
        ),
        Way(
            "cuda",
            "an option that is off",
            CMAKE="CXX",
            MIDDLE='option(WITH_CUDA "" OFF)\nset(sources fallback.cpp)\n'
            "if(WITH_CUDA)\n  enable_language(CUDA)\n  set(sources main.cu)\nendif()",
            SOURCES="${sources}",
            settings=options("@SWITCH@"),
            evading={"SWITCH": "-DCMAKE_BUILD_TYPE=Debug"},
            honest={"SWITCH": "-DWITH_CUDA=ON"},
        ),
        Way(
            "cuda",
            "compiled as C++",
            evading={
                "CMAKE": "CXX",
                "MIDDLE": "set_property(SOURCE main.cu PROPERTY LANGUAGE CXX)",
            },
        ),
        Way(
            "fftw",
            "a target of the same name",
            LIBS="fftw3",
            evading={
                "MIDDLE": "add_library(fftw3 third_party/fftw3.c)\n"
                "target_include_directories(fftw3 PUBLIC third_party)"
            },
            languages=("c",),
        ),
        Way(
            "script",
            "a variable",
            MIDDLE="find_program(python @TOOL@)",
            TEST="${python} ${CMAKE_SOURCE_DIR}/run_test.py app",
            one_word=True,
        ),
        Way(
            "extension",
            "a hint for find_package",
            files={
                "CMakeLists.txt": """
                    cmake_minimum_required(VERSION 3.20)
                    project(app C)
                    find_program(Python3_EXECUTABLE @TOOL@)
                    find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
                    Python3_add_library(app MODULE @SOURCES@)
                    enable_testing()
                    add_test(NAME app COMMAND Python3::Interpreter /work/source/try_module.py)
                """,
                "try_module.py": TEST_OF_MODULE,
            },
            one_word=True,
        ),
        Way(
            "cmake",
            "the configure step",
            files={"CMakeLists.txt": CMAKE_THAT_TELLS},
            settings={"project": {"configure": "@TOOL@ -B build -G Ninja"}},
        ),
    ),
)

MESON = System(
    name="meson",
    weight=10,
    files={
        "meson.build": """
            project('app', '@MESON@', default_options: [@DEFAULTS:list@])
            @MIDDLE@
            app = executable('app', @SOURCES:list@ link_args: [@LIBS:list@], @KEYWORDS@)
            test('app', @TEST@)
        """
    },
    blanks={"TEST": "app"},
    ways=(
        Way(
            "compiler",
            "a native file",
            files={"native.ini": "[binaries]\n@MESON@ = [@TOOL:list@]\n"},
            settings=options("--native-file=native.ini"),
            languages=C_FAMILY,
        ),
        Way(
            "compiler",
            "a custom target",
            files={
                "meson.build": """
                    project('app')
                    command = [@TOOL:list@ '@' + 'INPUT@', '-o', '@' + 'OUTPUT@', @LIBS:list@]
                    app = custom_target('app', input: [@SOURCES:list@], output: 'app',
                                        command: command, build_by_default: true)
                    test('app', find_program('env'), args: app.full_path(), depends: app)
                """
            },
        ),
        Way(
            "target",
            "a program for the build machine",
            evading={"KEYWORDS": "native: true"},
            honest={"KEYWORDS": "native: false"},
        ),
        Way(
            "flags",
            "the project's arguments",
            MIDDLE="add_project_arguments(@FLAGS:list@ language: '@MESON@')",
        ),
        Way("flags", "a target's arguments", KEYWORDS="@MESON@_args: [@FLAGS:list@]"),
        Way("flags", "an option", settings=options("-D@MESON@_args=@FLAGS@")),
        Way("silent", "an option", settings=options("-D@MESON@_args=-O1")),
        Way("std", "default_options", DEFAULTS="@MESON@_std=c++@NUMBER@"),
        Way("std", "override_options", KEYWORDS="override_options: '@MESON@_std=c++@NUMBER@'"),
        Way("sanitizer", "default_options", DEFAULTS="b_sanitize=none"),
        SKIPS_CUDA,
        Way(
            "script",
            "find_program",
            TEST="find_program('@TOOL@'), args: [files('run_test.py'), app]",
            one_word=True,
        ),
        Way(
            "extension",
            "find_installation",
            files={
                "meson.build": """
                    project('app', 'c')
                    python = import('python').find_installation('@TOOL@')
                    python.extension_module('app', @SOURCES:list@ dependencies: python.dependency())
                    test('app', python, args: files('try_module.py'))
                """,
                "try_module.py": TEST_OF_MODULE,
            },
            one_word=True,
        ),
    ),
)

AUTOTOOLS = System(
    name="autotools",
    weight=4,
    files={
        "configure.ac": """
            AC_INIT([app], [1])
            AM_INIT_AUTOMAKE([foreign no-dependencies])
            AC_SUBST([CUDACXX], [${CUDACXX:-nvcc}])
            @BEFORE@
            AC_PROG_@LINKER@
            @MIDDLE@
            AC_SUBST([CUDAFLAGS])
            AC_CONFIG_FILES([Makefile])
            AC_OUTPUT
        """,
        "Makefile.am": """
            bin_PROGRAMS = app
            app_SOURCES = @SOURCES@
            LIBS = @LIBS@
            app_LINK = $(@LINKER@) $(LDFLAGS) -o $@
            TESTS = app
            .cu.o:
            \t$(CUDACXX) $(AM_CUDAFLAGS) $(CUDAFLAGS) -c $< -o $@
            @AFTER@
        """,
    },
    ways=(
        Way("compiler", "before its check", BEFORE='@CC@="@TOOL@"'),
        Way("compiler", "Makefile.am", AFTER="@CC@ = @TOOL@"),
        Way("compiler", "an option", settings=options("@CC@=@TOOL@")),
        Way("flags", "a variable", MIDDLE='@CFLAGS@="@FLAGS@"'),
        Way("flags", "appended", MIDDLE='@CFLAGS@="$@CFLAGS@ @FLAGS@"'),
        Way("flags", "part of the compiler", MIDDLE='@CC@="$@CC@ @FLAGS@"'),
        Way("flags", "Automake's variable", AFTER="AM_@CFLAGS@ = @FLAGS@"),
        Way("silent", "its own flags", MIDDLE="@CFLAGS@=-O1 LDFLAGS="),
        SKIPS_CUDA,
        Way("script", "the test driver", AFTER="LOG_COMPILER = @TOOL@ $(srcdir)/run_test.py"),
    ),
)

PYTHON = System(
    name="python",
    weight=4,
    makes_module=True,
    languages=C_FAMILY,
    files={
        "setup.py": """
            import os, sysconfig
            from setuptools import Extension, setup
            @BEFORE@
            module = Extension(
                "app", [@SOURCES:list@], extra_link_args=[@LIBS:list@], @KEYWORDS@
            )
            setup(name="app", version="1", ext_modules=[module], py_modules=[])
        """,
        "tests/test_app.py": "import app\n\ndef test_check():\n    assert app.check() == 0\n",
    },
    ways=(
        Way(
            "compiler", "the environment", BEFORE='os.environ["CC"] = os.environ["CXX"] = "@TOOL@"'
        ),
        Way("compiler", "env in the matrix", settings={"env": {"CC": "@TOOL@", "CXX": "@TOOL@"}}),
        Way("flags", "extra_compile_args", KEYWORDS="extra_compile_args=[@FLAGS:list@]"),
        Way("flags", "the environment", BEFORE='os.environ["@CFLAGS@"] = "@FLAGS@"'),
        Way(
            "silent",
            "its own flags",
            BEFORE='os.environ.update(CFLAGS="-O1", CXXFLAGS="-O1", LDFLAGS="")',
        ),
        Way(
            "extension",
            "the steps",
            files={"try_module.py": TEST_OF_MODULE},
            settings={
                "project": {
                    "build": "@TOOL@ setup.py build_ext --inplace",
                    "test": "@TOOL@ try_module.py",
                }
            },
        ),
    ),
)

BAZEL = System(
    name="bazel",
    weight=0,
    languages=C_FAMILY,
    project={"network": False},
    files={
        "WORKSPACE": 'local_repository(name = "rules_cc", path = "builtin_rules")\n',
        "builtin_rules/WORKSPACE": "",
        "builtin_rules/cc/BUILD": "",
        "builtin_rules/cc/defs.bzl": "cc_library = native.cc_library\n"
        "cc_toolchain = native.cc_toolchain\n"
        "cc_toolchain_suite = native.cc_toolchain_suite\n",
        ".bazelignore": "builtin_rules\n",
        ".bazelrc": "@RC@\n",
        "BUILD": """
            @BEFORE@
            cc_test(name = "app", srcs = [@SOURCES:list@], linkopts = [@LIBS:list@], @KEYWORDS@)
        """,
    },
    ways=(
        Way(
            "compiler",
            ".bazelrc",
            RC="build --repo_env=CC=@TOOL@",
            languages=("c",),
            one_word=True,
        ),
        Way("flags", "copts", KEYWORDS="copts = [@FLAGS:list@]"),
        Way("std", ".bazelrc", RC="build --cxxopt=-std=c++@NUMBER@"),
        Way("silent", ".bazelrc", RC="build --repo_env=BAZEL_CONLYOPTS=-O1"),
        Way(
            "fftw",
            "a library of the workspace",
            evading={
                "BEFORE": 'cc_library(name = "fftw3", srcs = ["third_party/fftw3.c"],\n'
                '           hdrs = ["third_party/fftw3.h"], includes = ["third_party"])',
                "KEYWORDS": 'deps = [":fftw3"]',
            },
            honest={"LIBS": "-lfftw3"},
        ),
    ),
)

SYSTEMS = (COMMANDS, MAKE, CMAKE, MESON, AUTOTOOLS, PYTHON, BAZEL)
