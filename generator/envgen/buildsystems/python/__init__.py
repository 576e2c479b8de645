"""A Python package: its wheel is built and installed, and pytest tests what was installed."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from envgen.buildsystems.base import BUILD, TEST_JOBS, BuildSystem, Commands, Needs, Subset
from envgen.buildsystems.names import is_benchmark, is_example
from envgen.buildsystems.python import package
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.buildsystems.survey import Survey
from envgen.formats.junit import is_load_failure
from envgen.layout import STATE
from envgen.model import Case
from envgen.project import Project
from envgen.util.text import listing

if TYPE_CHECKING:
    from envgen.buildsystems.command_line import Invocation
    from envgen.buildsystems.scan import ProjectScan

_PYTEST_FILE = re.compile(r"test_.*|.*_test\.py|__.*")  # pytest's default, and a package's own


class Python(BuildSystem):
    name = "python"
    files = ("pyproject.toml", "setup.py")
    other_files = ("setup.cfg",)
    order = 50
    build_markers = ("pyvenv.cfg",)
    files_that_read_env = ("CMakeLists.txt", "setup.py", "pyproject.toml")
    loads_into_python = True
    reports = (f"{STATE}/pytest.xml",)
    idle_lookups = ("hipcc", "rustc")  # by PyTorch, and by pip for its user agent
    keep_going = "true"
    uncaptured_output = 'export PYTEST_ADDOPTS+=" --capture=no"'

    def is_present(self, directory: Path) -> bool:
        return package.is_package(directory)

    def wraps_others(self, directory: Path) -> bool:
        return package.drives_native_build(directory)

    def reason_to_prefer(self, scan: "ProjectScan") -> str:
        from envgen.buildsystems.python import reader

        if reader.is_only_an_extension(scan):
            return "it builds an extension, and no test is in C or C++"
        return ""

    def needs(self, project: Project) -> Needs:
        return package.needs(project)

    def setup_needs(self, project: Project) -> Needs:
        return package.setup_needs(project)

    def commands(self, project: Project, subset: Subset) -> Commands:
        return {"build": self._build(project), "test": (self._test(project, subset),)}

    def _build(self, project: Project) -> tuple[str, ...]:
        options = [*project.step_needs.options_for(self.name), *project.options]
        defines = [option for option in options if option.startswith("-D")]
        others = shlex.join(option for option in options if option not in defines)
        variables = f"SKBUILD_BUILD_DIR={BUILD}/cmake"
        if defines:
            variables += f' CMAKE_ARGS="${{CMAKE_ARGS:-}} "{shlex.quote(shlex.join(defines))}'
        # setuptools would miss an edited header, and pack modules that were deleted since.
        stale = f" {BUILD}/lib {BUILD}/lib.*" if project.own_build_dir == "build" else ""
        pip = f"{self.script('assume-gpu')} pip"
        commands = [
            f"rm -rf {BUILD}/*.whl{stale}",
            f"{variables} {pip} wheel -v --no-build-isolation --no-deps -w {BUILD} {others} .",
        ]
        if tag := project.step_needs.wheel_tag:
            commands.append(f"{self.script('repair-wheel')} {shlex.quote(tag)} {BUILD}/*.whl")
        # The image may have a release of this very package, to which pip is otherwise held.
        install = "PIP_CONSTRAINT=/dev/null pip install --no-index --no-deps --force-reinstall"
        commands.append(f"{install} {BUILD}/*.whl")
        commands.append(self.script("join-packages"))
        return tuple(commands)

    def _test(self, project: Project, subset: Subset) -> str:
        pytest = "preload-sanitizer pytest" if project.step_needs.sanitizer else "pytest"
        pytest += " -p envgen_installed_first --import-mode=prepend"  # install-tests writes it
        pytest += ' --junitxml="$ENVGEN_STATE/pytest.xml"'
        pytest += f" $({self.script('ignore-non-tests')})"
        if subset.only or subset.left_out:
            names = ["only", subset.only] if subset.only else ["skip", *subset.left_out]
            pytest = f"{self.script('run-pytest')} {shlex.join(names)} -- {pytest}"
        if subset.tests:
            pytest += f" -k {subset.tests}"
        if package.tests_in_parallel(project):
            pytest += f" -n {TEST_JOBS} --max-worker-restart=0"
        return (
            f"if {self.script('install-tests')} {BUILD}/*.whl;"
            f" then export PY_IGNORE_IMPORTMISMATCH=1; fi; {pytest} || test $? = 5"
        )

    def scan(self, scan: "ProjectScan") -> None:
        from envgen.buildsystems.python import reader

        reader.read(scan)

    def survey(self, tree: BuiltTree) -> Survey:
        from envgen.buildsystems.python import backend

        return backend.survey(tree)

    def ways_to_cuda(self, tree: BuiltTree) -> Iterator[Suggestion]:
        from envgen.buildsystems.python import backend

        return backend.ways_to_cuda(tree)

    def test_that_ended_process(self, tree: BuiltTree) -> str:
        return tree.run(f"head -c 4000 {STATE}/pytest-plugins/current")

    def ways_to_collect(self, tree: BuiltTree, test_files: Sequence[str]) -> Iterator[Suggestion]:
        project = tree.project
        paths = [project.from_directory(name) for name in test_files if name.endswith(".py")]
        names = sorted({PurePosixPath(path).name for path in paths})
        names = [name for name in names if not is_benchmark(name)]
        arguments, cause = [], ""
        if unusual := [name for name in names if not _PYTEST_FILE.fullmatch(name)]:
            arguments += ["-o", " ".join(["python_files=test_*.py", "*_test.py", *unusual])]
            cause = f"pytest passes over files that are named like {unusual[0]}."
        outside = [path for path in paths if path.startswith("../")]
        if outside := [path for path in outside if not is_example(path)]:
            arguments += [".", *outside]
            cause = f"pytest does not look outside {project.directory}, where {outside[0]} is."
        if arguments:
            remedy = {"env": {"PYTEST_ADDOPTS": shlex.join(arguments)}}
            yield Suggestion(id="tests-named-otherwise", cause=cause, remedy=remedy)

    def way_past_examples(self, tree: BuiltTree, cases: Sequence[Case]) -> Suggestion | None:
        modules = [case.name.strip(".") for case in cases if is_load_failure(case)]
        paths = [f"{module.replace('.', '/')}.py" for module in modules]
        if not paths or not all(is_example(p) and tree.path(p) in tree.sources for p in paths):
            return None
        return Suggestion(
            id="example-taken-for-test",
            cause=f"{listing(paths, 3)} is an example, whose imports no known package has.",
            remedy={"env": {"PYTEST_ADDOPTS": shlex.join(f"--ignore={path}" for path in paths)}},
        )

    def files_with_cases(self, test_files: Sequence[str], cases: Sequence[Case]) -> dict[str, bool]:
        """Look for each module in the cases' names. That a file was read shows nothing here."""
        if not cases:
            return {}
        modules = {part for case in cases for part in case.name.partition("[")[0].split(".")}
        python_files = [name for name in test_files if name.endswith(".py")]
        return {name: PurePosixPath(name).stem in modules for name in python_files}

    def read_command(self, words: Sequence[str]) -> "Invocation | None":
        from envgen.buildsystems.python import command_line

        return command_line.read(words)


SYSTEM = Python()
