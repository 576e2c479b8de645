"""CMake with Ninja, and CTest."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from envgen.buildsystems.base import BUILD, JOBS, BuildSystem, Commands, Subset
from envgen.buildsystems.cmake import missing_tests
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.model import Case
from envgen.project import Project

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from envgen.buildsystems.scan import ProjectScan

_NINJA_REFUSED = re.compile(r"ninja: error|does not support|Ninja generator")


class CMake(BuildSystem):
    name = "cmake"
    files = ("CMakeLists.txt",)
    order = 10
    preset_files = ("CMakePresets.json",)
    directory_option = "-S"
    build_markers = ("CMakeCache.txt",)
    runners = ("ctest",)
    reports = ("{build}/Testing/*/Test.xml",)
    probe_paths = ("/CMakeScratch/", "/CMakeTmp/", "/CompilerId", "/_CMakeLTOTest-")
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
        return {
            "configure": (f"cmake {' '.join(words)}",),
            "build": (f"cmake --build {BUILD} -- -j{JOBS} {subset.targets}".rstrip(),),
            "test": (
                f"cd {BUILD}; {self.script('prepare-ctest')};"
                f" ctest -T Test --no-compress-output --output-on-failure{tests}",
            ),
        }

    def scan(self, scan: "ProjectScan") -> None:
        from envgen.buildsystems.cmake import reader

        reader.read(scan)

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
        return list(dict.fromkeys(PurePosixPath(path).name for path in paths))

    def way_to_build(self, tree: BuiltTree, programs: Collection[str]) -> Suggestion | None:
        return missing_tests.way_to_build(tree, programs)

    def not_found(self, tree: BuiltTree) -> Mapping[str, str]:
        return dict.fromkeys(missing_tests.not_found(tree), "cmake")

    def way_past_error(self, evidence: str) -> Suggestion | None:
        if not _NINJA_REFUSED.search(evidence):
            return None
        return Suggestion(
            id="needs-makefiles",
            cause="Its CMake files do not work with Ninja.",
            remedy={"project": {"options": ["-GUnix Makefiles"]}},
        )


def _axis_settings(project: Project) -> list[str]:
    settings = []
    if standard := project.cxx_standard:
        number = "98" if standard == "03" else standard
        settings += [f"CMAKE_CXX_STANDARD={number}", f"CMAKE_CUDA_STANDARD={number}"]
    if project.cuda_architectures:
        settings.append(f"CMAKE_CUDA_ARCHITECTURES={project.cuda_architectures}")
    return settings


def _has_option(project: Project, flag: str) -> bool:
    return any(option.startswith(flag) for option in project.options)


SYSTEM = CMake()
