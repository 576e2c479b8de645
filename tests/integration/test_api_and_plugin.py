"""The API and the pytest plugin, as far as they go with no engine."""

import subprocess
import sys

import pytest

import envgen
from support import write_files
from support.plugin import run_pytest

MATRIX = "name: app\nmatrix: {compiler: [gcc-12, clang-14, gcc-15], cuda: [none, 12.0]}"


def test_load_selects_like_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"envgen.yaml": MATRIX}))
    assert len(envgen.load().environments) == 5
    matrix = envgen.load("envgen.yaml", names="app-gcc-*", where="cuda=any")
    assert [axes["compiler"] for axes in matrix.environments.values()] == ["gcc-12"]
    assert list(matrix.rejected) == ["app-gcc-15-cuda-12.0"]
    assert "cuda10-nostub" in envgen.load(names=["cuda10"]).environments
    with pytest.raises(envgen.InputError, match="Use app-gcc-12-cuda-12"):
        matrix.run("app", "true")
    with pytest.raises(envgen.EnvgenError, match="not a directory"):
        envgen.load(source="missing")


def test_the_public_names_exist_and_no_others():
    assert all(getattr(envgen, name).__name__ == name for name in envgen.__all__)
    assert envgen.ToolchainContainer.__name__ == "ToolchainContainer"
    assert not hasattr(envgen, "Recipe")


def test_the_plugin_imports_nothing_but_itself():
    script = (
        "import sys, pytest; before = set(sys.modules); import envgen.pytest_plugin;"
        "print(*sorted(set(sys.modules) - before))"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert imported.split() == ["envgen", "envgen.pytest_plugin"]


def test_a_projects_own_toolchain_is_left_alone(tmp_path):
    tests = """
        import sys, pytest

        @pytest.fixture
        def toolchain():
            return "own"

        def test_fixture(toolchain):
            assert toolchain == "own" and "envgen.api" not in sys.modules

        @pytest.mark.parametrize("toolchain", ["given"])
        def test_parameter(toolchain):
            assert toolchain == "given"
    """
    assert "2 passed" in run_pytest(write_files(tmp_path, {"test_it.py": tests}))


def test_a_test_is_collected_for_each_environment_that_it_asks_for(tmp_path):
    tests = """
        import pytest

        def test_all(toolchain): ...

        @pytest.mark.envgen("cuda=any")
        def test_cuda(toolchain): ...

        @pytest.mark.envgen("opencv=any")
        def test_opencv(toolchain): ...
    """
    files = {"envgen.yaml": MATRIX, "pytest.ini": "[pytest]", "tests/test_it.py": tests}
    folder = write_files(tmp_path, files) / "tests"
    listed = run_pytest(folder, "--collect-only", "--envgen-where=compiler=gcc-12").split()
    assert [word.partition("::")[2] for word in listed if "::" in word] == [
        "test_all[app-gcc-12-cuda-none]",
        "test_all[app-gcc-12-cuda-12.0]",
        "test_cuda[app-gcc-12-cuda-12.0]",
        "test_opencv[NOTSET]",
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [({}, "there is no envgen.yaml here"), ({"envgen.yaml": MATRIX}, "did you mean")],
)
def test_a_mistake_is_said_plainly(tmp_path, files, message):
    tests = "import pytest\n@pytest.mark.envgen('cudaa=any')\ndef test_it(toolchain): ..."
    said = run_pytest(write_files(tmp_path, {"test_it.py": tests, **files}), status=2)
    assert message in said and "pytest_plugin.py" not in said
