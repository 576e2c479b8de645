"""A project for Autotools, and its ways to touch an axis."""

from support.planted.systems.ways import SKIPS_CUDA, System, Way, options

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
