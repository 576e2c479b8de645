"""A project for a Python package, and its ways to touch an axis."""

from support.planted.systems.ways import C_FAMILY, TEST_OF_MODULE, System, Way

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
