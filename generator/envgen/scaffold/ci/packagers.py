"""Reads Spack's specs and Conan's profiles, and gives the options of CMake that say the same."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from envgen.buildsystems.command_line import split
from envgen.scaffold.ci import settings
from envgen.scaffold.ci.files import Files, as_list, as_mapping
from envgen.scaffold.ci.model import HOME, UNKNOWN, Build, Command, Job
from envgen.scaffold.ci.preparation import changes_before
from envgen.scaffold.ci.shell.changes import text_at

_LONGEST = 2000
_SPACK_VALUES = (
    "-e",
    "--env",
    "-j",
    "-C",
    "-D",
    "-d",
    "--test",
    "--use-buildcache",
    "--only",
    "-u",
)
_SPEC_PART = re.compile(r"([%^]?) ?([\w-]++)(?:@=?([\w.:-]*+))?(?:==?([^\s]*+))?|([+~])++([\w-]++)")
_COMPILERS = {
    "gcc": "g++",
    "clang": "clang++",
    "llvm": "clang++",
    "oneapi": "icpx",
    "intel-cc": "icpx",
    "intel-oneapi": "icpx",
    "intel-oneapi-compilers": "icpx",
}
_STANDARD_NAMES = {
    "build_type": "CMAKE_BUILD_TYPE",
    "cxxstd": "CMAKE_CXX_STANDARD",
    "cuda_arch": "CMAKE_CUDA_ARCHITECTURES",
    "cxxflags": "CMAKE_CXX_FLAGS",
    "shared": "BUILD_SHARED_LIBS",
}
_CONAN_VALUES = tuple(
    f"{name}{context}"
    for name in ("-s", "--settings", "-o", "--options", "-pr", "--profile")
    for context in ("", ":h", ":a", ":host", ":all")
)


def specs_in(command: Command, job: Job, files: Files) -> list[str]:
    """Give the specs that a command of Spack's adds or installs. Each starts with its name."""
    if command.program != "spack":
        return []
    words = [value for option, value in split(command.words[1:100], _SPACK_VALUES) if not option]
    if words[:1] not in (["install"], ["add"], ["dev-build"]):
        return []
    if words[1:]:
        return re.split(r" (?=[a-z][\w.-]*+(?!=))", " ".join(words[1:])[:_LONGEST])
    return _specs_of_environment(command, job, files)


def _environment(command: Command) -> str:
    given = dict(split(command.words[1:100], _SPACK_VALUES))
    return given.get("-e") or given.get("--env", ".")


def _specs_of_environment(command: Command, job: Job, files: Files) -> list[str]:
    """Read spack.yaml. Each spec gets what the file requires of compilers, MPI and BLAS."""
    path = posixpath.join(command.directory, _environment(command), "spack.yaml")
    files.budget.spend(len(job.commands) // 20)
    position = job.position_of(command)
    changes = [change for change in job.changes if change.position <= position]
    text = text_at(posixpath.normpath(path), job, files, changes)
    environment = as_mapping(as_mapping(files.data(text.replace(UNKNOWN, "_"))).get("spack"))
    required = ""
    for name, sign in (("cxx", "%"), ("all", ""), ("mpi", "^"), ("blas", "^")):
        written = as_mapping(as_mapping(environment.get("packages")).get(name)).get("require")
        for each in as_list(written)[: 1 if sign else 10]:
            required += f" {sign}{each}" if isinstance(each, str) else ""
    specs = [each for each in as_list(environment.get("specs"))[:50] if isinstance(each, str)]
    return [
        f"{spec.partition('^')[0]}{required}{''.join(spec.partition('^')[1:])}"[:_LONGEST]
        for spec in specs
    ]


def spec_of_project(command: Command, job: Job, files: Files) -> str:
    """Give the spec with which a command of Spack's builds the checkout."""
    if command.program != "spack":
        return ""
    files.budget.spend(len(job.commands) // 10)
    installs = []
    for each in job.commands:
        is_install = each.program == "spack" and "install" in each.words
        if is_install and _environment(each) == _environment(command):
            installs.append(each)
    last = installs[-1] if installs and "add" in command.words else command
    if "dependencies" in last.words or "--only=dependencies" in last.words:
        return ""
    own = files.root.name.lower().replace("_", "-")
    for spec in specs_in(command, job, files):
        name = re.split(r"[^\w.-]", spec)[0].rpartition(".")[2]  # after its repository's
        if "dev-build" in command.words or f"-{name}".endswith(f"-{own}"):
            return spec
    return ""


def pins_in(spec: str) -> Iterator[tuple[str, str]]:
    """Give each package that a spec names, with its version or else nothing."""
    for number, (sign, name, version, *_) in enumerate(_SPEC_PART.findall(spec[:_LONGEST])):
        if sign == "^" or (name and not number):
            yield name, version if version[:1].isdigit() else ""


def specs_of(job: Job, build: Build, files: Files) -> list[str]:
    """Give the spec for a hidden build, from its command or from the job's variables."""
    if not build.is_hidden or build.own_build:
        return []
    specs = [spec_of_project(build.command, job, files)]
    for name, value in job.hints.items():
        if re.search("(?i)spec$|variants$|^spack", name[:100]) and re.search("[%+~^]", value):
            specs.append(f"own {value}")
    return list(filter(None, specs))


def options_of(job: Job, build: Build, files: Files) -> list[str]:
    """Give the -D options for what the job tells Spack or Conan of a build."""
    asked: dict[str, str] = {}
    for spec in specs_of(job, build, files):
        asked |= _variants(spec[:_LONGEST])
    for command in job.commands[: job.position_of(build.command) + 1]:
        if command.program == "conan" and {"install", "create", "build"} & {*command.words[1:2]}:
            asked = _conan(command, job, build, files, has_options=command is build.command)
    if not asked:
        return []
    declared = settings.declared_options(build, files)
    options = []
    for name, value in list(asked.items())[:100]:
        files.budget.spend(len(declared) // 10)
        if variable := _variable_for(name, declared):
            options.append(f"-D{variable}={value}")
    return options


def _variable_for(name: str, declared: Sequence[str]) -> str:
    """Find the project's option that a variant stands for, such as OWN_WITH_MPI for mpi."""
    if name.startswith("CMAKE_") or name in _STANDARD_NAMES:
        return _STANDARD_NAMES.get(name, name)
    own = re.escape(re.sub("^(with|enable|use|build)_", "", name.lower().replace("-", "_")))
    pattern = re.compile(rf"([a-z\d]++_)??((with|enable|use|build)_)?{own}")
    return min((each for each in declared if pattern.fullmatch(each.lower())), key=len, default="")


def _compiler(name: str, version: str) -> dict[str, str]:
    major = re.match(r"\d+", version)
    suffix = f"-{major[0]}" if major and name in _COMPILERS else ""
    return {"CMAKE_CXX_COMPILER": _COMPILERS.get(name, name) + suffix}


def _variants(spec: str) -> dict[str, str]:
    asked: dict[str, str] = {}
    is_own = True
    for sign, name, version, value, switch, variant in _SPEC_PART.findall(spec):
        if sign == "%" and is_own:
            asked |= _compiler(value or name, version or value.partition("@")[2])
        is_own = is_own and sign != "^"
        if is_own and switch:
            asked[variant] = "ON" if switch == "+" else "OFF"
        elif is_own and value and not sign:
            asked[name] = UNKNOWN if value == "_" else value.strip("'\"")
    return asked


def _conan(
    command: Command, job: Job, build: Build, files: Files, *, has_options: bool
) -> dict[str, str]:
    pairs = [(option.partition(":")[0], value) for option, value in _conan_pairs(command.words)]
    profiles = [value for option, value in pairs if option in ("-pr", "--profile")]
    lines, changes = [], changes_before(build, job)
    for profile in profiles[:5] or ["default"]:
        for directory in (command.directory, f"{HOME}/.conan2/profiles", f"{HOME}/.conan/profiles"):
            path = posixpath.normpath(posixpath.join(directory, profile))
            lines += text_at(path, job, files, changes).splitlines()[:200]
    lines += [value for option, value in pairs if option in ("-s", "--settings")]
    given = {key.strip(): value.strip() for key, _, value in (e.partition("=") for e in lines)}
    asked = _conan_settings(given)
    for option, value in pairs if has_options else ():
        name, _, setting = value.rpartition(":")[2].partition("=")
        if option in ("-o", "--options"):
            asked[name] = {"True": "ON", "False": "OFF"}.get(setting, setting)
    return asked


def _conan_pairs(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words[2:200])
    for word in rest:
        option, has_value, value = word.partition("=")
        if option in _CONAN_VALUES:
            yield option, value if has_value else next(rest, "")


def _conan_settings(given: Mapping[str, str]) -> dict[str, str]:
    asked: dict[str, str] = {}
    if given.get("compiler", "").replace("-", "").isalpha():
        asked |= _compiler(given["compiler"], given.get("compiler.version", ""))
    if given.get("build_type", "").isalpha():
        asked["build_type"] = given["build_type"]
    if standard := re.fullmatch(r"(?:gnu)?(\d\d)", given.get("compiler.cppstd", "")):
        asked["cxxstd"] = standard[1]
    if given.get("compiler.libcxx") == "libc++":
        asked["cxxflags"] = "-stdlib=libc++"
    return asked
