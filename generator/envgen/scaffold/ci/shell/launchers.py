"""Sees through the programs that only start another, such as sudo, env and docker run."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from envgen.buildsystems.command_line import program_of, split
from envgen.buildsystems.survey import words_of
from envgen.scaffold.ci.model import UNKNOWN

_SLURM_VALUES = ("-A", "-C", "-G", "-J", "-N", "-c", "-n", "-o", "-p", "-q", "-t")
# Each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g"),
    "env": ("-u",),
    "time": ("-f", "-o"),
    "nice": ("-n",),
    "timeout": ("-k", "-s"),
    "xvfb-run": ("-s", "-n"),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), ("-n", "-p", "--name")),
    "cov-build": ("--dir",),
    "scan-build": ("-o", "-enable-checker", "-disable-checker", "--exclude", "-maxloop"),
    **dict.fromkeys(("build-wrapper-linux-x86-64", "build-wrapper-linux-aarch64"), ("--out-dir",)),
    "poetry run": (),
    "pdm run": (),
    "srun": _SLURM_VALUES,
    "sbatch": _SLURM_VALUES,
    "taskset": (),
    "gosu": (),
    "setarch": (),
    **dict.fromkeys(("exec", "nohup", "retry", "eatmydata", "stdbuf", "linux32", "bear"), ()),
}
_BUILDERS_OPTIONS = {
    **dict.fromkeys(("--destination", "--repository", "--tag"), "--tag="),
    "--dockerfile": "--file=",
    "--context": "",
    "--build-arg": "--build-arg=",
    "--target": "--target=",
}
_WITH_OPERAND = ("timeout", "taskset", "gosu", "setarch")  # which comes before the command
_UV_VALUES = (
    *("-p", "--python", "-w", "--with", "--with-requirements", "--extra", "--group", "--from"),
    *("--spec", "--project", "--index", "--index-url", "--extra-index-url", "-c", "--constraints"),
)
_TELLING_ARGUMENTS = {
    "ctest": r"(^| )(-S|--script) \S+\.c(make|test)\b|--output-on-failure",
    "cmake": r"^--(build|install|workflow) |--preset\b|(^| )-D ?CMAKE_|^(-[SB]|\.\. ).*-[BDG]",
    "pip": r"^(install|wheel) (.* )?(-e |\.($|[ \[])|--config-settings|--no-build-isolation)",
}
_DOCKER_SWITCHES = re.compile(
    r"-[itdPT]+|--(rm|init|privileged|tty|interactive|detach|read-only|no-deps|build)"
)
_PROGRAM = re.compile(
    r"apt(-get)?|yum|dnf|cmake|ctest|make|ninja|meson|bazel|docker|update-alternatives|bash|sh"
    r"|conda|mamba|python[\d.]*|\./configure|pip3?|rattler-build|.*-retry"
)
_WRAPPERS_NAME = re.compile(
    r"retry|wrap|launch|record|(?<![a-z])(run|exec|wait|time|env|with)(?![a-z])"
)
# No program takes these words for anything but a command.
_BUILD_COMMAND = re.compile(
    r"cmake (-[BDGS]|--build|--preset|--workflow)|ctest -[DS]|meson (setup|compile)"
)
_BUILDING_LINE = re.compile(
    r"(?m)^[ \t]*+(cmake|ctest|make|ninja|meson|bazel|pip3?|\./configure)\b"
)
# Each builds for another system, or only mentions a command.
_NO_LAUNCHER = re.compile(r"cross|^em(c?make|configure)|mingw|wine|^(git|gh|cmake|ctest)$")
_COMMAND_OPTIONS = ("--command", "--cmd", "--build-command", "--build-cmd", "--exec", "--run")
_LONGEST_LAUNCHER = 30  # words
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+)(\+?)=(.*)", re.DOTALL | re.ASCII)


@dataclass(kw_only=True)
class Container:
    """The arguments of `docker run`."""

    image: str = ""
    words: Sequence[str] = ()
    directory: str = ""
    env: list[str] = field(default_factory=list)  # NAME or NAME=VALUE
    mounts: dict[str, str] = field(default_factory=dict)  # the source of each target
    platform: str = ""
    name: str = ""


def unwrapped(words: Sequence[str]) -> tuple[Sequence[str], dict[str, str]]:
    """Give the command that wrappers start, and the variables that they set for it."""
    env = {}
    start = 0
    while start < len(words):
        name = re.sub(r"(?<=^scan-build)-\d+", "", words[start].rpartition("/")[2])
        if name not in _WRAPPERS:
            name = " ".join(words[start : start + 2])
        if assignment := ASSIGNMENT.fullmatch(words[start]):
            env[assignment[1]] = assignment[3]
            start += 1
        elif words[start] == UNKNOWN and _PROGRAM.fullmatch("".join(words[start + 1 : start + 2])):
            start += 1  # such as $SUDO
        elif name in _WRAPPERS:
            start = _after_options(words, start + len(name.split()), _WRAPPERS[name])
            start += name in _WITH_OPERAND or "".join(words[start : start + 1]).isdigit()
        else:
            break
    return words[start:], env


def is_argument(word: str) -> bool:
    """Tell whether a word cannot be a program."""
    return word.startswith("-") or word in ("..", "install", "setup.py")


def with_program(words: Sequence[str]) -> Sequence[str]:
    """Name a program that only a run knows, if just one takes such arguments."""
    if program_of(words) != UNKNOWN:
        return words
    arguments = " ".join(words[1:50])[:2000]
    for program, pattern in _TELLING_ARGUMENTS.items():
        if re.search(pattern, arguments):
            return [program, *words[1:]]
    return words


def _xargs(arguments: Sequence[str], stdin: str) -> Sequence[str]:
    start = _after_options(arguments, 0, ("-I", "-n", "-P", "-L", "-d"))
    command, mark = arguments[start:], dict(split(arguments[:start], ("-I",))).get("-I")
    if mark:
        return [word.replace(mark, stdin.partition("\n")[0][:500]) for word in command[:100]]
    return [*command, *words_of(stdin[:5000])] if command else ()


def started_by(words: Sequence[str], stdin: str) -> Sequence[str]:
    """Give the command that a program starts after some work of its own, if it is known to."""
    match [program_of(words), *words[1:]]:
        case ["uv", "tool", "run", *rest] | ["uv" | "pipx", "run", *rest] | ["uvx", *rest]:
            return rest[_after_options(rest, 0, _UV_VALUES) :]
        case ["xargs", *rest]:
            return _xargs(rest, stdin)
        case ["su" | "runuser", *_, "-c", script] | ["nix-shell", *_, "--run", script]:
            return ["sh", "-c", script]
        case ["script" | "flock", *rest] if "-c" in rest[:-1]:
            return ["sh", "-c", rest[rest.index("-c") + 1]]
        case ["scl", "enable", _, "--", *rest] | ["nix", "develop", "-c" | "--command", *rest]:
            return rest
        case ["scl", "enable", *_, "-"] | ["su" | "runuser" | "newgrp", *_] if stdin.strip(UNKNOWN):
            return ["sh"]  # which reads a here-document
        case ["scl", "enable", _, *rest]:
            return ["sh", "-c", " ".join(rest)]
        case ["buildah", "bud" | "build", *rest]:
            return ["docker", "build", *rest]
        case [_, *rest] if any(word.startswith("--dockerfile") for word in rest[:50]):
            pairs = split(rest, tuple(_BUILDERS_OPTIONS))  # kaniko, or a script of the project's
            kept = [
                _BUILDERS_OPTIONS[key] + value for key, value in pairs if key in _BUILDERS_OPTIONS
            ]
            return ["docker", "build", *kept]
        case ["apptainer" | "singularity", "exec", *rest]:
            return ["docker", "run", *rest[_after_options(rest, 0, ("-B", "--bind", "--env")) :]]
    return ()


def handed_over(
    words: Sequence[str], stdin: str, is_script: Callable[[str], bool]
) -> Sequence[str]:
    """Give the command that an unknown launcher seems to start: after `--`, or by some name."""
    if "--" in words and words[0] != "git":
        inner = words[words.index("--") + 1 :]
        if inner and (_PROGRAM.fullmatch(inner[0]) or is_script(inner[0])):
            return inner
    if "ssh" in (program_of(words), *words[1:3]) and " " in words[-1]:
        return ["sh", "-c", words[-1].removeprefix("--command=")]
    for option, value in split(words[1:_LONGEST_LAUNCHER], _COMMAND_OPTIONS):
        program = value[:300].partition(" ")[0]
        if option in _COMMAND_OPTIONS and (_PROGRAM.fullmatch(program) or is_script(program)):
            return ["sh", "-c", value]
    if tool := re.search(r"(pip|conda|mamba|apt-get)[-_]retry$", program_of(words)[-100:]):
        return [tool[1], *words[1:]]
    is_wrapper = _WRAPPERS_NAME.search(program_of(words)[:100]) is not None
    if _NO_LAUNCHER.search(program_of(words)[:100]):
        return ()
    is_shell = words[-1] in ("bash", "sh") or program_of(words) == "ssh"
    if is_shell and _BUILDING_LINE.search(stdin[:10_000]):
        return ["sh"]  # which reads a here-document
    for position, word in enumerate(words[1:_LONGEST_LAUNCHER], 1):
        is_build = _BUILD_COMMAND.match(" ".join(words[position : position + 2]))
        if is_wrapper and is_build and " " in word:
            return ["sh", "-c", word]
        if is_build or (is_wrapper and _PROGRAM.fullmatch(word)):
            while position > 1 and ASSIGNMENT.fullmatch(words[position - 1]):
                position -= 1
            return words[position:] if " " not in word else ()
    return ()


def in_image(image: str, directory: str, words: Sequence[str]) -> list[str]:
    """Give what a launcher does that an image has printed, as dockcross's images do."""
    inner = words[words.index("--") + 1 :] if "--" in words and words[1][:1] == "-" else words[1:]
    return ["run", f"-v={directory}:/work", "-w=/work", image, *inner]


def modules_in(launcher: Sequence[str]) -> list[str]:
    """Pick the environment modules, such as gcc/12, among a launcher's own arguments."""
    modules = []
    for word in re.split(r"[\s,=]+", " ".join(launcher[1:_LONGEST_LAUNCHER])[:1000]):
        if re.fullmatch(r"[A-Za-z][\w+-]*+/\d[\w./-]*+", word):
            modules.append(word)
    return modules


def image_in(launcher: Sequence[str]) -> str:
    """Give the image in which a launcher starts its command, if it seems to use one."""
    if not re.search("docker|container|image|ssh", " ".join(launcher[:20])):
        return ""
    named = (word.rpartition("=")[2] for word in launcher if re.search(r"/.*:.", word[:300]))
    return next(named, UNKNOWN)


def clone_of(words: Sequence[str]) -> tuple[str, str] | None:
    """Give the URL and the directory of `git clone`."""
    if list(words[:2]) != ["git", "clone"]:
        return None
    pairs = split(words[2:], ("-b", "--branch", "--depth", "-j", "-c", "--reference"))
    url, *directory = [value for option, value in pairs if not option] or [""]
    return url, directory[0] if directory else url.rpartition("/")[2].removesuffix(".git")


def _after_options(words: Sequence[str], position: int, with_value: Collection[str]) -> int:
    while position < len(words) and words[position].startswith("-"):
        position += 2 if words[position] in with_value else 1
    return position


def container_of(arguments: Sequence[str]) -> Container:
    container, rest = Container(), iter(arguments[:1000])
    while (word := next(rest, None)) is not None:
        if not word.startswith("-"):
            following = [*rest]
            if word == UNKNOWN and following and re.match("-|[\\w./-]+:\\w", following[0]):
                rest = iter(following)  # computed options, since the image is still to come
                continue
            container.image, container.words = word, [*container.words, *following]
            break
        option, has_value, value = re.sub("^(-[evw])(?=[^=])", r"\1=", word).partition("=")
        if not has_value and not _DOCKER_SWITCHES.fullmatch(word):
            value = next(rest, "")
        if option in ("-e", "--env"):
            container.env.append(value)
        elif option in ("-w", "--workdir"):
            container.directory = value
        elif option in ("-v", "--volume") and ":" in value:
            source, target, *_ = value.split(":")
            container.mounts[target.rstrip("/")] = source
        elif option == "--mount":
            keys = dict(each.partition("=")[::2] for each in value.split(","))
            target = keys.get("target") or keys.get("dst") or keys.get("destination", "")
            container.mounts[target.rstrip("/")] = keys.get("source") or keys.get("src", UNKNOWN)
        elif option == "--name":
            container.name = value
        elif option == "--platform":
            container.platform = value
        elif option == "--entrypoint" and value:
            container.words = [value]
    return container
