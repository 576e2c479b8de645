"""A project for Bazel, and its ways to touch an axis."""

from support.planted.systems.ways import C_FAMILY, System, Way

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
