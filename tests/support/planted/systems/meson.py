"""A project for Meson, and its ways to touch an axis."""

from support.planted.systems.ways import C_FAMILY, SKIPS_CUDA, TEST_OF_MODULE, System, Way, options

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
