"""A project for the user's own commands, and its ways to touch an axis."""

from support.planted.systems.ways import (
    CMAKE_THAT_TELLS,
    INCLUDE_OF_PYTHON,
    ONLY_LINKS_CUDA,
    SKIPS_CUDA,
    TEST_OF_MODULE,
    System,
    Way,
)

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
