"""A project for Make, and its ways to touch an axis."""

from support.planted.systems.ways import (
    CMAKE_THAT_TELLS,
    INCLUDE_OF_PYTHON,
    ONLY_LINKS_CUDA,
    SKIPS_CUDA,
    TEST_OF_MODULE,
    System,
    Way,
    options,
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
