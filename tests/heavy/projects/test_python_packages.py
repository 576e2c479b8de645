"""Packages from URLs, git and a second index, in a real image and in a bundle."""

import json

from support import envgen, envgen_json, write_files
from support.python_packages import Index, commit, pyproject, require_login, wheel
from support.servers import serving

ORIGINAL = "https://code.invalid"
MATRIX = f"""
    name: app
    matrix: {{compiler: gcc-12}}
    packages: {{pip: [-r requirements.txt], pip_indexes: [{ORIGINAL}/simple]}}
"""
LIBRARY = """
    [build-system]
    requires = ["setuptools", "setuptools-scm"]
    [project]
    name = "lib"
    dynamic = ["version"]
    dependencies = ["inhouse"]
    [tool.setuptools_scm]
"""
TEST = """
    import importlib.metadata, inhouse, lib, mine

    def test_all():
        assert (inhouse.VERSION, mine.VERSION, lib.WORD) == ("0.5", "1.0+cpu", "first")
        assert importlib.metadata.version("lib") == "1.2"
"""


def test_they_are_locked_installed_and_bundled(engine, tmp_path):
    www = tmp_path / "www"
    Index(www / "simple").wheel("inhouse", "0.5")
    mine = f"mine @ {ORIGINAL}/{wheel(www, 'mine', '1.0+cpu').name}"
    files = {"py/pyproject.toml": LIBRARY, "py/lib.py": "WORD = 'first'"}
    first = commit(www / "lib", files, "v1.2")
    project = write_files(
        tmp_path / "project",
        {
            "envgen.yaml": MATRIX,
            "requirements.txt": f"git+{ORIGINAL}/lib/.git@v1.2#egg=lib&subdirectory=py",
            "pyproject.toml": pyproject("app", requires=[mine]),
            "app.py": "",
            "tests/test_it.py": TEST,
        },
    )
    lock = project / "envgen.lock"
    with serving(www) as server:
        env = {"ENVGEN_REWRITE": f"{ORIGINAL}={require_login(server)}"}
        envgen("lock", cwd=project, env=env)
        second = commit(www / "lib", {"py/lib.py": "WORD = 'second'"}, "v1.2")
        envgen("lock", "--replan", cwd=project, env=env)
        envgen("bundle", "--out", tmp_path / "bundle.tar", cwd=project, env=env)
        before = lock.read_text()
        assert first in before and "127.0.0.1" not in before and "s3cret" not in before

        envgen("lock", "--update", "lib", cwd=project, env=env)
        assert second in lock.read_text() and first not in lock.read_text()
        lock.write_text(before)

    empty = {"ENVGEN_HOME": tmp_path / "home"}
    envgen("bundle", "--load", tmp_path / "bundle.tar", cwd=project, env=empty)
    envgen("render", "--locked", "--out", tmp_path / "context", cwd=project, env=empty)
    assert (tmp_path / "context/finish/pip-source/lib-1.2.tar").is_file()
    (result,) = envgen_json("test", "--locked", "--offline", cwd=project)["results"]
    assert result["status"] == "passed"
    components = json.loads(envgen("sbom", "--locked", cwd=project).stdout)["components"]
    assert any(first in each.get("purl", "") for each in components)


def test_a_build_may_have_pip_install_its_own_cmake(engine, tmp_path):
    files = {
        "envgen.yaml": "matrix: {compiler: gcc-12}\npackages: {pip: [cmake==3.30.*]}",
        "pyproject.toml": pyproject("app"),
        "app.py": "",
        "tests/test_it.py": """
            import app, subprocess
            def test_cmake():
                assert b"3.30" in subprocess.check_output(["cmake", "--version"])
        """,
    }
    (result,) = envgen_json("test", cwd=write_files(tmp_path, files))["results"]
    assert result["status"] == "passed"


def test_the_wheel_wins_over_the_source_and_tests_over_pythons_own(engine, tmp_path):
    test = """
        import app, space.part
        from test import helper

        def test_all():
            assert "site-packages" in app.__file__ and "site-packages" in space.part.__file__
            assert helper.WORD == "mine"
    """
    packages = '\n[tool.setuptools]\npackages = ["app", "space"]\n'
    files = {
        "envgen.yaml": "matrix: {compiler: gcc-12}",
        "pyproject.toml": pyproject("app") + packages,
        "app/__init__.py": "",
        "space/part.py": "",
        "test/__init__.py": "",
        "test/helper.py": "WORD = 'mine'",
        "test/test_it.py": test,
    }
    (result,) = envgen_json("test", cwd=write_files(tmp_path, files))["results"]
    assert result["status"] == "passed"


def test_cmakes_old_module_finds_a_python_from_conda_forge(engine, tmp_path):
    lists = """
        cmake_minimum_required(VERSION 3.5)
        project(app C)
        find_package(PythonInterp 3 REQUIRED)
        find_package(PythonLibs 3 REQUIRED)
        add_executable(app app.c)
        target_include_directories(app PRIVATE ${PYTHON_INCLUDE_DIRS})
        target_link_libraries(app ${PYTHON_LIBRARIES})
        enable_testing()
        add_test(NAME version COMMAND app)
    """
    files = {
        "envgen.yaml": "matrix: {python: '3.10'}",
        "CMakeLists.txt": lists,
        "app.c": """
            #include <Python.h>
            int main(void) { return strncmp(Py_GetVersion(), "3.10.", 5) != 0; }
        """,
    }
    (result,) = envgen_json("test", cwd=write_files(tmp_path, files))["results"]
    assert result["status"] == "passed"
