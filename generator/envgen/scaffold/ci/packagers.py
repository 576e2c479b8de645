"""Reads Spack's specs and Conan's profiles, and gives the options of CMake that say the same."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from envgen.buildsystems.command_line import split
from envgen.scaffold.ci import settings
from envgen.scaffold.ci.files import Files, as_list, as_mapping
from envgen.scaffold.ci.model import HOME, UNKNOWN, Build, Command, Job
from envgen.scaffold.ci.preparation import changes_before
from envgen.scaffold.ci.shell.changes import text_at

_LONGEST = 2000
_SPACK_VALUES = (
    *("-e", "--env", "-D", "--env-dir", "-c", "--config", "-C", "--config-scope", "--scope"),
    *("-j", "--jobs", "-d", "--test", "--use-buildcache", "--only", "-u", "--until"),
    *("-p", "--path", "-b", "--build-directory", "--with-view"),
)
_SPACK_SWITCHES = {"env": ("-d", "-p")}  # which take a value in other commands
_SPEC_PART = re.compile(
    r"""([%^]?) ?([\w-]++)(?:@=?([\w.:-]*+))?(?:==?("[^"]*+"|'[^']*+'|\S*+))?|([+~])++([\w-]++)"""
)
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
    words = _operands(command)
    if words[:1] not in (["install"], ["add"], ["dev-build"]):
        return []
    earlier = _spack_before(command, job, files)
    environment = _environment_file(command, earlier, job, files)
    specs = _specs(words[1:])
    if not specs:
        specs = [each for each in as_list(environment.get("specs"))[:50] if isinstance(each, str)]
        specs = specs or list(_developed(earlier))
    preferences = _preferences(environment, earlier)
    return [_completed(spec, preferences) for spec in specs]


def _operands(command: Command) -> list[str]:
    """Give the words of a command of Spack's that are no options."""
    if command.program != "spack":
        return []
    words = command.words[1:100]
    switches = _SPACK_SWITCHES.get("".join(words[:1]), ())
    with_value = tuple(each for each in _SPACK_VALUES if each not in switches)
    return [value for option, value in split(words, with_value) if not option]


def _specs(words: Sequence[str]) -> list[str]:
    return re.split(r" (?=[a-z][\w.-]*+(?!=))", " ".join(words)[:_LONGEST]) if words else []


def _name(spec: str) -> str:
    return re.split(r"[^\w.-]", spec)[0].rpartition(".")[2]  # after its repository's


def _spack_before(command: Command, job: Job, files: Files) -> list[Command]:
    files.budget.spend(len(job.commands) // 10)
    earlier = [each for each in job.before(command).commands if each.program == "spack"]
    files.budget.spend(len(earlier))
    return earlier


def _environment(command: Command) -> str:
    given = dict(split(command.words[1:100], _SPACK_VALUES))
    return next((given[each] for each in ("-e", "--env", "-D", "--env-dir") if each in given), "")


def _environment_file(
    command: Command, earlier: Sequence[Command], job: Job, files: Files
) -> dict[str, Any]:
    """Read the spack.yaml of the environment that a command names, or that is active."""
    name, created = _environment(command), {}
    directory = command.path(name or ".")
    for each in earlier:
        match _operands(each):
            case ["env", "create", new, file]:
                created[new] = each.path(file)
            case ["env", "activate", active] if not _environment(command):
                name, directory = active, each.path(active)
    position = job.position_of(command)
    changes = [change for change in job.changes if change.position <= position]
    text = text_at(created.get(name, f"{directory}/spack.yaml"), job, files, changes)
    return as_mapping(as_mapping(files.data(text.replace(UNKNOWN, "_"))).get("spack"))


def _preferences(
    environment: Mapping[str, Any], earlier: Sequence[Command]
) -> dict[str, list[str]]:
    """Give what is asked of each package, in spack.yaml or by `spack config add`."""
    asked: dict[str, list[str]] = {}
    for name, about in as_mapping(environment.get("packages")).items():
        for key in ("variants", "require"):
            written = as_list(as_mapping(about).get(key))[:10]
            asked.setdefault(name, []).extend(each for each in written if isinstance(each, str))
    for command in earlier:
        setting = " ".join(_operands(command))[:_LONGEST]
        if found := re.fullmatch(
            r"config add packages:([\w-]++):(?:variants|require):(.+)", setting
        ):
            asked.setdefault(found[1], []).append(found[2].strip("'\"[] "))
    return asked


def _completed(spec: str, preferences: Mapping[str, Sequence[str]]) -> str:
    """Add what is asked of the compiler, the variants, MPI and BLAS. The spec's own words win."""
    name = re.split(r"[ %+~^]", spec)[0]
    words = [name, *(f"%{each}" for each in preferences.get("cxx", [])[-1:])]
    words += [*preferences.get("all", ()), *preferences.get(_name(spec), ())]
    own = [word for word in words if not word.startswith("^")]
    libraries = [word for word in words if word.startswith("^")]
    libraries += [f"^{each}" for key in ("mpi", "blas") for each in preferences.get(key, [])[:1]]
    return " ".join([*own, spec.removeprefix(name), *libraries])[:_LONGEST]


def _developed(commands: Sequence[Command]) -> dict[str, str]:
    """Give the directory from which `spack develop` has each spec built."""
    developed: dict[str, str] = {}
    for command in commands:
        if (words := _operands(command))[:1] == ["develop"]:
            given = dict(split(command.words[1:100], _SPACK_VALUES))
            path = command.path(given.get("-p") or given.get("--path", UNKNOWN))
            developed |= dict.fromkeys(_specs(words[1:]), path)
    return developed


def installs_only_dependencies(command: Command) -> bool:
    return "dependencies" in command.words or "--only=dependencies" in command.words


def spec_of_project(command: Command, job: Job, files: Files) -> str:
    """Give the spec with which a command of Spack's builds the checkout."""
    specs = specs_in(command, job, files)
    if not specs:
        return ""
    installs = []
    for each in job.commands:
        is_install = each.program == "spack" and "install" in each.words
        if is_install and _environment(each) == _environment(command):
            installs.append(each)
    if installs_only_dependencies(installs[-1] if installs and "add" in command.words else command):
        return ""
    developed = _developed(_spack_before(command, job, files))
    names = [_name(spec) for spec, path in developed.items() if job.name_of(path) == ""]
    own = files.root.name.lower().replace("_", "-")
    for spec in specs:
        name = _name(spec)
        if "dev-build" in command.words or name in names or f"-{name}".endswith(f"-{own}"):
            return spec
    return ""


def switches_in(spec: str) -> list[str]:
    """Spell the variants that a spec turns on as a script's switches."""
    return [f"--enable-{name}" for name, value in _variants(spec).items() if value == "ON"]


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
