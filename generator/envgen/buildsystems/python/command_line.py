"""Reads the command lines that build a Python package."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from envgen.buildsystems.command_line import UNKNOWN, Invocation, is_chore, program_of, split
from envgen.buildsystems.pip_command import pip_arguments
from envgen.buildsystems.survey import words_of

_BUILD_VALUES = (
    *("-o", "--outdir", "--out-dir", "--output-dir", "--only", "--platform", "--archs", "-C"),
    *("--config-file", "--config-setting", "--config-settings", "--python", "-p", "--installer"),
)
_PYTHON = re.compile(r"python[\d.\0]*[td]?(-dbg)?|\0")
_SETUP_VERBS = frozenset({"install", "develop", "build", "build_ext", "bdist_wheel"})
_SOURCE_ARCHIVE = re.compile(r"(^|/)dist/[^/]*\.tar\.gz$")  # of the directory above
_SWITCH = re.compile(
    r"CMAKE_ARGS|SKBUILD_\w+|TORCH_CUDA_ARCH_LIST|DEBUG|(\w+_)?(USE|WITH|ENABLE|DISABLE|FORCE|NO)_\w+"
)


def read(words: Sequence[str]) -> Invocation | None:
    if list(words[1:3]) == ["-m", "pip"] and _PYTHON.fullmatch(program_of(words)):
        words = words[2:]
    settings = split(words, ("-C", "--config-settings", "--config-setting"))
    options = tuple(
        f"--config-settings={value}"
        for option, value in settings
        if (option == "-C" or option.startswith("--config-setting"))
        and not re.match("build-?dir=", value)
    )
    build = Invocation(source=".", options=options, compiles=True)
    if (given := pip_arguments(words, ("install", "wheel"))) is not None:
        paths = [value.partition("[")[0] for option, value in given if option in ("", "--editable")]
        editable = [value.partition("[")[0] for option, value in given if option == "--editable"]
        local = [path for path in paths if path in editable or path[:1] == "." or "/" in path]
        local = [_SOURCE_ARCHIVE.sub(r"\1.", path[:1000]) for path in local if "://" not in path]
        local = [path for path in local if not path.endswith((".whl", ".gz", "*", UNKNOWN))]
        return replace(build, source=min(local, key=len)) if local else None
    if _PYTHON.fullmatch(program_of(words)):
        words = [word for word in words[1:] if word not in ("-m", "-u", "-I")] or [""]
    match [re.split(r"[=@\[]", posixpath.basename(words[0]))[0], *words[1:]]:
        case ["setup.py", *verbs] if _SETUP_VERBS.intersection(verbs):
            defines = tuple(word for word in verbs if word.startswith("-D") and "=" in word)
            return replace(build, source=posixpath.dirname(words[0]), options=defines)
        case ["build" | "pyproject-build" | "cibuildwheel", *arguments] | [
            "uv",
            "build",
            *arguments,
        ]:
            is_source = {"--sdist", "-s"} & {*arguments} and not {"--wheel", "-w"} & {*arguments}
            if is_source or "--print-build-identifiers" in arguments:
                return None
            pairs = split(arguments, _BUILD_VALUES)
            return replace(build, source=dict(pairs).get("", "."))
        case ["spin", "build" | "install", *arguments]:
            passed = [re.sub("^(--setup-args=|-Csetup-args=)", "", word) for word in arguments]
            defines = tuple(word for word in passed if word.startswith("-D"))
            return replace(
                build, options=tuple(f"--config-settings=setup-args={d}" for d in defines)
            )
        case ["spin", "test", *arguments] if "--no-build" not in arguments:
            return replace(build, is_implied=True)
        case ["hatch" | "pdm" | "poetry" | "maturin", "build", *_] | ["maturin", "develop", *_]:
            return replace(build, options=())
        case ["uv", "sync" | "run", *_] | ["poetry" | "pdm", "install", *_] | ["tox" | "nox", *_]:
            if not any(map(is_chore, words)):
                return replace(build, is_implied=True)
    return None


def is_switch(variable: str) -> bool:
    """Tell whether an environment variable is of the kind that steers a build backend."""
    return _SWITCH.fullmatch(variable[:100]) is not None


def options_in(env: Mapping[str, str]) -> list[str]:
    """Give the options that a backend takes from the environment and passes to CMake."""
    text = " ".join(env.get(name, "")[:5000] for name in ("CMAKE_ARGS", "SKBUILD_CMAKE_ARGS"))
    return words_of(text.replace(";-D", " -D"))


def passed_on(option: str) -> str:
    """Give the part of one of pip's options that reaches the native build."""
    return re.sub(r"^--config-settings=(cmake\.define\.|(cmake\.|setup-)args=)?", "", option)
