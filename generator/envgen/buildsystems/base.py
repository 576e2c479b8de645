"""The interface of a build system."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING

from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.buildsystems.survey import Survey
from envgen.layout import SYSTEM_SCRIPTS
from envgen.model import Case, Packages, Toolchain
from envgen.project import Project

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from envgen.buildsystems.command_line import Invocation
    from envgen.buildsystems.scan import ProjectScan

BUILD = '"$ENVGEN_BUILD_DIR"'
JOBS = '"$ENVGEN_JOBS"'
TEST_JOBS = '"${ENVGEN_TEST_JOBS:-$ENVGEN_JOBS}"'

Commands = Mapping[str, tuple[str, ...]]
"""Shell commands, by step."""


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a project's build asks of its environment."""

    axes: tuple[str, ...] = ()  # switched on when the matrix file leaves them out
    packages: Packages = field(default_factory=Packages)
    system: str = "none"  # whose needs these are, for the catalog's rules
    files: tuple[str, ...] = ()  # read or looked for, from its directory; any may be absent

    def __add__(self, other: "Needs") -> "Needs":
        return Needs(
            axes=tuple(dict.fromkeys(self.axes + other.axes)),
            packages=self.packages + other.packages,
            files=tuple(dict.fromkeys(self.files + other.files)),
        )


@dataclass(frozen=True, kw_only=True)
class Subset:
    """The tests and targets to which the steps are limited, as shell words. Empty means all."""

    tests: str = ""  # a pattern
    targets: str = ""
    left_out: tuple[str, ...] = ()  # the names of tests not to run, unquoted; * is any text
    only: str = ""  # the one test to run, unquoted, where all would share a process


class BuildSystem(ABC):
    """All that envgen knows of one build system. Only `name`, `files` and `commands` are required.

    Each `scripts/NAME.sh` beside the class is put in the container, where `script` gives its path,
    and each `scripts/bin/NAME.sh` is put on PATH. `setup-container.sh` is a hook: it runs as root
    in each new container, whatever the project's system is.
    """

    name: str  # that of its directory
    files: tuple[str, ...]  # any of them marks a project as this system's; the usual one first
    other_files: tuple[str, ...] = ()  # those that `is_present` and `wraps_others` also read
    machine_files = ""  # a glob for build files that are named after a machine
    file_option = ""  # what goes before the path of such a file, to build with it
    order = 1000  # in a project with the files of several systems, the lowest wins

    takes_filter = True  # its test runner takes a pattern
    preset_files: tuple[str, ...] = ()  # where `project.preset` is defined, if it takes one
    fills_build_dir = True  # a configure command that names the build directory leaves files there
    build_markers: tuple[str, ...] = ()  # the files that only a build directory has

    loads_into_python = False  # its tests load what was built into the image's Python

    runners: tuple[str, ...] = ()  # its programs that run tests, each by starting another
    reports: tuple[str, ...] = ()  # globs of its test reports; {build} is the build directory
    fallback_report = ""  # one more path, whose cases count only if `reports` hold none
    probe_paths: tuple[str, ...] = ()  # any of these in a path marks a trial of the compiler
    idle_lookups: tuple[str, ...] = ()  # programs that it always looks for, and never needs
    native_probe = ""  # its program that prints the architectures of the GPUs, as 80;86
    uncaptured_output = "true"  # a command after which the runner shows all that tests print
    keep_going = "MAKEFLAGS=-k step build"  # a command that builds all that can be built
    planned_commands = ""  # a command that prints compile_commands.json with nothing built yet

    runs_generated_files = False  # in a CI job, it may only be running what another system wrote
    files_that_read_env: tuple[str, ...] = ()  # a CI job's variable is kept if one of them reads it

    # Detection and needs

    def is_present(self, directory: Path) -> bool:
        """Tell whether this system could build a directory."""
        return any(os.path.isfile(directory / name) for name in self.files)  # noqa: PTH113

    def wraps_others(self, directory: Path) -> bool:
        """Tell whether it runs another system's files in a directory, and so wins over that."""
        return False

    def reason_to_prefer(self, scan: "ProjectScan") -> str:
        """Say why a draft should name this system, though another is detected first."""
        return ""

    def needs(self, project: Project) -> Needs:
        """Read what this system's commands need from the environment."""
        return Needs()

    def setup_needs(self, project: Project) -> Needs:
        """Read what `project.setup` needs if it runs this system, whichever builds the project."""
        return Needs()

    def scan(self, scan: "ProjectScan") -> None:  # noqa: B027
        """Add what the project declares as data to a draft. Its build files are not read here."""

    def survey(self, tree: BuiltTree) -> Survey:
        """Ask the system what it lacks and would build, once configuring has ended or failed."""
        return Survey()

    # Running

    @abstractmethod
    def commands(self, project: Project, subset: Subset) -> Commands:
        """Give the default commands of each step that it has any for."""

    def script(self, name: str) -> str:
        """Give the path in the container of this system's `scripts/NAME.sh`."""
        return f"{SYSTEM_SCRIPTS}/{self.name}/{name}"

    def install_command(self, directory: str, options: Sequence[str] = ()) -> str:
        """Give a command that installs a directory's project for later steps, if it can."""
        return ""

    def builds_in_source(self, directory: Path) -> bool:
        """Tell whether a project is likelier to build in its source than anywhere else."""
        return False

    def lasting_path(self, path: str) -> str:
        """Give a path's place after the build, if it is in a sandbox that this system removes."""
        return path

    def runs_on_java(self, toolchain: Toolchain) -> bool:
        """Tell whether a toolchain has this system, and that needs a trust store for Java."""
        return False

    # Commands of a project's CI. The words start with the program, and may have UNKNOWN parts.

    def read_command(self, words: Sequence[str]) -> "Invocation | None":
        """Read a command if it starts a build with this system, most often by configuring."""
        return None

    def compiles(self, words: Sequence[str]) -> bool:
        """Tell whether a command builds a configured tree, and not just its manual or a check."""
        return False

    def packages_for(self, program: str) -> tuple[str, ...]:
        """Name the apt packages that a program of this system's needs, if images lack them."""
        return ()

    def script_run_by(self, words: Sequence[str]) -> str:
        """Name, for a remark, a script of this system's through which a command builds."""
        return ""

    def options_for_script(self, words: Sequence[str]) -> tuple[str, ...]:
        """Pick this system's options from the command of any script that builds the project."""
        return ()

    # Test reports. Every system is asked, since `project.junit` may name any report.

    def read_report(self, path: PurePosixPath, report: IO[bytes]) -> Iterable[Case] | None:
        """Read a report if its name is that of this system's format."""
        return None

    def read_xml_report(self, root: "Element") -> Iterable[Case] | None:
        """Read a parsed report if it is in this system's dialect of XML."""
        return None

    # Tests that did not run, and builds that failed

    def files_that_declare_tests(self, tree: BuiltTree) -> list[str]:
        """Name the build files that declare a test."""
        return []

    def ways_to_tests(self, tree: BuiltTree) -> Iterable[Suggestion]:
        """Suggest settings under which more tests may run, the likeliest first."""
        return ()

    def ways_to_cuda(self, tree: BuiltTree) -> Iterable[Suggestion]:
        """Suggest settings under which the CUDA sources would be compiled."""
        return ()

    def way_to_more_sources(self, tree: BuiltTree, compiled: Collection[str]) -> Suggestion | None:
        """Suggest the project's whole build, if its default one compiles only a part."""
        return None

    def way_past_examples(self, tree: BuiltTree, cases: Sequence[Case]) -> Suggestion | None:
        """Suggest passing over the examples that the runner took for tests, and cannot load."""
        return None

    def test_commands(self, tree: BuiltTree) -> Mapping[str, Sequence[str]]:
        """Give each test's command, by the name that leaves it out, if each has a process."""
        return {}

    def test_that_ended_process(self, tree: BuiltTree) -> str:
        """Name the test in which the last run of a subset died, where all share a process."""
        return ""

    def own_causes(self, tree: BuiltTree, evidence: str) -> Iterable[Suggestion]:
        """Name what the system itself shows to be amiss, for a build that printed an error."""
        return ()

    def options_to_link(self, tree: BuiltTree, flags: str) -> list[str]:
        """Give the options under which the link commands get some more flags, if it has any."""
        return []

    def ways_to_collect(self, tree: BuiltTree, test_files: Sequence[str]) -> Iterable[Suggestion]:
        """Suggest settings under which the test runner would collect some files."""
        return ()

    def files_with_cases(self, test_files: Sequence[str], cases: Sequence[Case]) -> dict[str, bool]:
        """Tell whether each file gave a case, for those of which the cases' names show that."""
        return {}

    def absent_programs(self, cases: Sequence[Case]) -> list[str]:
        """Name the programs that the test runner was to start, and did not find."""
        return []

    def way_to_build(self, tree: BuiltTree, programs: Collection[str]) -> Suggestion | None:
        """Suggest how to build those of the absent programs that are the project's own."""
        return None

    def not_found(self, tree: BuiltTree) -> Mapping[str, str]:
        """Name what the build did without and printed nothing of, each with its kind of lookup."""
        return {}

    def ways_past_absent_file(self, project: Project) -> Iterable[Suggestion]:
        """Suggest other ways to configure, for a build that failed for want of a file."""
        return ()

    def way_past_refusal(self, tree: BuiltTree, evidence: str) -> Suggestion | None:
        """Suggest an option under which configuring would go on, where no package would help."""
        return None

    def way_past_broken_target(self, tree: BuiltTree) -> Suggestion | None:
        """Suggest an option of the project's under which a target that failed was seen to build."""
        return None

    def way_past_error(self, evidence: str) -> Suggestion | None:
        """Suggest another way to drive this system, for a build that printed an error."""
        return None
