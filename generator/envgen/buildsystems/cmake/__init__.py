"""CMake with Ninja, and CTest."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from envgen.buildsystems.base import BUILD, JOBS, BuildSystem, Commands, Subset
from envgen.buildsystems.cmake import (
    broken_targets,
    bundled_warnings,
    environment,
    foreign_paths,
    missing_tests,
    refusals,
    searches,
)
from envgen.buildsystems.cmake.switches import Experiments, as_options
from envgen.buildsystems.cmake.trace import trace
from envgen.buildsystems.names import builds_docs
from envgen.buildsystems.suggestions import BuiltTree, Suggestion, extended, suggest_cuda
from envgen.buildsystems.survey import Survey, planned_in
from envgen.model import Case
from envgen.project import Project

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from envgen.buildsystems.command_line import Invocation
    from envgen.buildsystems.scan import ProjectScan

_NINJA_REFUSED = re.compile(r"ninja: error|does not support|Ninja generator")


class CMake(BuildSystem):
    name = "cmake"
    files = ("CMakeLists.txt",)
    order = 10
    preset_files = ("CMakePresets.json",)
    files_that_read_env = files
    build_markers = ("CMakeCache.txt",)
    runners = ("ctest",)
    reports = ("{build}/Testing/*/Test.xml",)
    probe_paths = ("/CMakeScratch/", "/CMakeTmp/", "/CompilerId", "/_CMakeLTOTest-")
    idle_lookups = ("ccmake", "cmake-gui")
    native_probe = "CMakeDetermineCompilerABI_CUDA.bin"
    keep_going = f"ninja -C {BUILD} -k 0 || test -f {BUILD}/build.ninja || make -C {BUILD} -k"
    # Ninja is asked afterwards, since a project can see and act on CMAKE_EXPORT_COMPILE_COMMANDS.
    planned_commands = (
        f"cd {BUILD} || exit; test -f build.ninja || exec cat compile_commands.json;"
        r" exec ninja -t compdb none $(sed -En 's/^rule ((C|CXX|CUDA)_COMPILER.*)/\1/p'"
        " rules.ninja CMakeFiles/rules.ninja)"
    )

    def commands(self, project: Project, subset: Subset) -> Commands:
        # -H and -T Test work in every version, unlike -S (3.13) and --output-junit (3.21).
        words = [] if _has_option(project, "-S") else ["-H."]
        words.append(f"-B{BUILD}")
        if project.preset:  # whose own compilers would replace the environment's
            words += [f"--preset {shlex.quote(project.preset)}", "--no-warn-unused-cli"]
            words += ['-DCMAKE_C_COMPILER="$CC"', '-DCMAKE_CXX_COMPILER="$CXX"']
        words += map(shlex.quote, project.step_needs.options_for(self.name))
        if settings := _axis_settings(project):
            words.append(f"$({self.script('replace-defaults')} {shlex.join(settings)})")
        if not _has_option(project, "-G"):
            words.append("-GNinja")
        words += map(shlex.quote, project.options)
        tests = f" -R {subset.tests}" if subset.tests else ""
        if subset.left_out:
            tests += f" -E {shlex.quote(_pattern_of(subset.left_out))}"
        return {
            "configure": (f"cmake {' '.join(words)}",),
            "build": (f"cmake --build {BUILD} -- -j{JOBS} {subset.targets}".rstrip(),),
            "test": (
                f"cd {BUILD}; {self.script('prepare-ctest')};"
                f" ctest -T Test --no-compress-output --output-on-failure{tests}",
            ),
        }

    def scan(self, scan: "ProjectScan") -> None:
        from envgen.buildsystems.cmake import presets

        presets.read(scan)

    def survey(self, tree: BuiltTree) -> Survey:
        run = trace(tree, tree.project.own_build_dir)
        documents = [name for name in run.options if run.is_on(name) and builds_docs(name)]
        return Survey(
            missing=searches.missing(run),
            sources=run.sources,
            commands=planned_in(tree.ask_json(f"exec 2>/dev/null; {self.planned_commands}")),
            documentation=as_options(dict.fromkeys(documents, "OFF")),
        )

    def install_command(self, directory: str, options: Sequence[str] = ()) -> str:
        build = '"$ENVGEN_STATE/installed"'
        given = "".join(f" {shlex.quote(option)}" for option in options)
        return (
            f"cmake -S {shlex.quote(directory)} -B {build} -GNinja -DCMAKE_BUILD_TYPE=Release"
            ' -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$ENVGEN_PREFIX"'
            f"{given} && cmake --build {build} && cmake --install {build}"
        )

    def ways_to_cuda(self, tree: BuiltTree) -> Iterator[Suggestion]:
        for settings in Experiments(tree, tree.project.own_build_dir).cuda():
            options = as_options(settings)
            yield suggest_cuda(" ".join(options), {"project": {"options": options}})
        yield from environment.ways_to_cuda(tree)

    def test_commands(self, tree: BuiltTree) -> Mapping[str, Sequence[str]]:
        listed = tree.ask_json(f"cd {BUILD} && ctest --show-only=json-v1 2>/dev/null")
        tests = listed.get("tests") if isinstance(listed, dict) else None
        commands = {}
        for test in tests if isinstance(tests, list) else ():
            if isinstance(test, dict) and isinstance(test.get("command"), list):
                commands[str(test.get("name"))] = list(map(str, test["command"]))
        return commands

    def read_xml_report(self, root: "Element") -> Iterable[Case] | None:
        from envgen.buildsystems.cmake import report

        return report.read(root) if root.tag == "Site" else None

    def files_that_declare_tests(self, tree: BuiltTree) -> list[str]:
        return missing_tests.files_that_declare_tests(tree)

    def ways_to_tests(self, tree: BuiltTree) -> Iterable[Suggestion]:
        return missing_tests.ways_to_tests(tree)

    def absent_programs(self, cases: Sequence[Case]) -> list[str]:
        messages = "\n".join(case.message for case in cases if case.status == "failed")
        paths = re.findall(r"Unable to find executable: (\S+)", messages)
        # The modules that discover tests register this in place of a target that was not built.
        names = (PurePosixPath(path).name.partition("_NOT_BUILT")[0] for path in paths)
        return list(dict.fromkeys(names))

    def way_to_build(self, tree: BuiltTree, programs: Collection[str]) -> Suggestion | None:
        return missing_tests.way_to_build(tree, programs)

    def not_found(self, tree: BuiltTree) -> Mapping[str, str]:
        return dict.fromkeys(missing_tests.not_found(tree), "cmake")

    def own_causes(self, tree: BuiltTree, evidence: str) -> Iterable[Suggestion]:
        yield from bundled_warnings.ways_past(tree, evidence)
        yield from foreign_paths.ways_past(tree, evidence)

    def options_to_link(self, tree: BuiltTree, flags: str) -> list[str]:
        starts = (f"-DCMAKE_{language}_STANDARD_LIBRARIES=" for language in ("C", "CXX"))
        return [extended(tree.project.options, start, flags) for start in starts]

    def way_past_refusal(self, tree: BuiltTree, evidence: str) -> Suggestion | None:
        return refusals.way_past(tree, evidence)

    def way_past_broken_target(self, tree: BuiltTree) -> Suggestion | None:
        return broken_targets.way_past(tree)

    def way_past_error(self, evidence: str) -> Suggestion | None:
        if not _NINJA_REFUSED.search(evidence):
            return None
        return Suggestion(
            id="needs-makefiles",
            cause="Its CMake files do not work with Ninja.",
            remedy={"project": {"options": ["-GUnix Makefiles"]}},
        )

    def read_command(self, words: Sequence[str]) -> "Invocation | None":
        from envgen.buildsystems.cmake import command_line

        return command_line.read(words)

    def compiles(self, words: Sequence[str]) -> bool:
        from envgen.buildsystems.cmake import command_line

        return command_line.compiles(words)

    def script_run_by(self, words: Sequence[str]) -> str:
        from envgen.buildsystems.cmake import command_line

        return command_line.script_run_by(words)

    def options_for_script(self, words: Sequence[str]) -> tuple[str, ...]:
        from envgen.buildsystems.cmake import command_line

        return command_line.options_for_script(words)


def _axis_settings(project: Project) -> list[str]:
    settings = []
    if standard := project.cxx_standard:
        number = "98" if standard == "03" else standard
        settings += [f"CMAKE_CXX_STANDARD={number}", f"CMAKE_CUDA_STANDARD={number}"]
    if project.cuda_architectures:
        settings.append(f"CMAKE_CUDA_ARCHITECTURES={project.cuda_architectures}")
    return settings


def _pattern_of(names: Sequence[str]) -> str:
    """Give a regular expression of CMake's for whole names, in which * stands for any text."""
    escaped = (re.sub(r"[][\\^$.|?+(){}]", r"\\\g<0>", name).replace("*", ".*") for name in names)
    return f"^({'|'.join(escaped)})$"


def _has_option(project: Project, flag: str) -> bool:
    return any(option.startswith(flag) for option in project.options)


SYSTEM = CMake()
