"""Finds the archives and repositories that a job fetches, and where it puts their files."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from envgen.buildsystems.command_line import split
from envgen.scaffold.ci.carrying import is_plain, paths_in
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import UNKNOWN, Command, Job, is_known
from envgen.scaffold.ci.shell.launchers import clone_of
from envgen.scaffold.ci.shell.words import matches

_MOST_FETCHES = 30  # of one job
_VERSION = r"(\d{1,4}(?:[._]\d{1,4}){1,3})"
_ARCHIVE = re.compile(r"\.(tar(\.\w{1,4})?|tgz|tbz2?|txz|zip)$")
# Each gives a name, and may give a version.
_IN_URLS = (
    rf"/([\w.-]{{1,60}})/(?:-/)?(?:archive|releases/download)/(?:refs/tags/)?[A-Za-z_-]{{0,20}}{_VERSION}",
    rf"/(libtorch)[a-z\d-]{{0,40}}-{_VERSION}",
    rf"/([A-Za-z][A-Za-z\d+]{{0,30}})[A-Za-z\d_-]{{0,30}}?[-_.]v?{_VERSION}[^/]{{0,60}}$",
    r"/([\w.-]{1,60})/(?:-/)?archive/()",
    r"/([A-Za-z][A-Za-z\d+]{0,30})[^/]{0,60}()$",
)
_PUBLIC_URL = re.compile(r"https?://[\w.:-]++/[\w./+~%=-]++")
_LOGIN = re.compile(r"-[uH]|--(http-)?(user|password|header|netrc|oauth2|cert)")
# An axis gives these, or a build does without them.
_TOOLS = re.compile(
    r"(cuda|s?ccache|ninja|doxygen|mini(conda|forge)\d?|micromamba|llvm|clang|gcc|cmake|node|qemu"
    r"|sde|lcov|bazelisk|intel|patchelf|mold|spack|pyenv|emsdk|android|sonar|cov)(?![a-z]).*"
    r"|.*toolchain.*|build|c?python|cppcheck|include-what-you-use"
)


@dataclass(kw_only=True)
class Fetch:
    command: Command
    url: str
    name: str
    version: str = ""
    root: str = ""  # the job's directory for its files, if that was seen
    needs_login: bool = False
    clone_options: tuple[str, ...] | None = None  # None for a download
    file: str = ""  # the name under which a download is saved
    stripped: int = 0  # leading directories of an archive that are above `root`

    @property
    def is_repeatable(self) -> bool:
        """Tell whether anyone can fetch the same."""
        text = " ".join([self.url, *(self.clone_options or ())])
        return not self.needs_login and is_plain(text) and bool(_PUBLIC_URL.fullmatch(self.url))


def is_tool(name: str) -> bool:
    return _TOOLS.fullmatch(name.lower()) is not None


def fetches_in(commands: Sequence[Command], job: Job, files: Files) -> list[Fetch]:
    """List what some commands fetch of other projects, but for tools."""
    fetches: list[Fetch] = []
    for position, command in enumerate(commands):
        if fetch := _download(command) or _clone(command, files):
            if len(fetches) < _MOST_FETCHES:
                fetches.append(fetch)
        elif command.program in ("tar", "bsdtar", "unzip"):
            _note_unpacking(fetches, command, commands[position + 1 :], job, files)
        elif command.program in ("git", "mv"):
            for fetch in fetches:
                _note_change(fetch, command)
    kept = []
    for position, fetch in enumerate(fetches, 1):
        is_replaced = fetch.root and any(each.root == fetch.root for each in fetches[position:])
        is_other = fetch.name not in ("", files.root.name.lower()) and is_known(fetch.name)
        if is_other and not is_tool(fetch.name) and not is_replaced:
            kept.append(fetch)
    return kept


def _download(command: Command) -> Fetch | None:
    if command.program not in ("wget", "curl", "aria2c"):
        return None
    words = [word[:300] for word in command.words[1:30]]
    url = next((word for word in words if "://" in word), "")
    path = re.sub(r"^\w*://[^/]*|[?#].*", "", url)
    file = posixpath.basename(path)
    letter = "O" if command.program == "wget" else "o"
    for option, value in pairwise(words):
        if re.fullmatch(rf"-[a-zA-Z]*{letter}|--output(-document)?", option) and value != "-":
            file = posixpath.basename(value)
    for pattern in _IN_URLS:
        if found := re.search(pattern, path):
            return Fetch(
                command=command,
                url=url,
                name=found[1].lower(),
                version=found[2].replace("_", "."),
                needs_login=any(_LOGIN.match(word) for word in words),
                file=file,
            )
    return None


def _clone(command: Command, files: Files) -> Fetch | None:
    words = command.words[:30]
    if words[:3] == ("git", "remote", "add"):  # after `git init`
        words = ("git", "clone", words[-1], ".")
    clone = clone_of(words)
    if clone is None or files.is_own_repository(clone[0]):
        return None
    url, directory = clone
    given = dict(split(words[2:], ("-b", "--branch", "--depth", "-c")))
    ref = given.get("-b") or given.get("--branch", "")
    options = [f"--branch={ref}"] if ref else []
    if given.get("--depth", "").isdigit():
        options.append(f"--depth={given['--depth']}")
    if "--recursive" in given or "--recurse-submodules" in given:
        options.append("--recursive")
    return Fetch(
        command=command,
        url=url,
        name=url[:300].rstrip("/").rpartition("/")[2].removesuffix(".git").lower(),
        version=_version_in(ref),
        root=command.path(directory),
        needs_login="extraheader" in given.get("-c", "").lower(),
        clone_options=tuple(options),
    )


def _version_in(ref: str) -> str:
    found = re.search(_VERSION, ref[:100])
    return found[1].replace("_", ".") if found else ""


def _note_change(fetch: Fetch, command: Command) -> None:
    match command.words:
        case ["mv", source, target] if command.path(source) == fetch.root:
            fetch.root = command.path(target)
        case ["git", "checkout", *_, ref] if command.directory == fetch.root:
            fetch.version = _version_in(ref)
        case ["git", "-C", directory, "checkout", *_, ref] if command.path(directory) == fetch.root:
            fetch.version = _version_in(ref)


def _note_unpacking(
    fetches: Sequence[Fetch], command: Command, later: Sequence[Command], job: Job, files: Files
) -> None:
    names = [posixpath.basename(word) for word in command.words[1:20] if _ARCHIVE.search(word)]
    packed = [each for each in fetches if each.file and not each.root]
    for fetch in reversed(packed):
        # With no name, it reads a pipe.
        if not names or matches(names[0], fetch.file, files.budget):
            break
    else:
        return
    given = dict(split(command.words[1:20], ("-C", "-d", "--directory", "--strip-components")))
    parent = command.path(given.get("-C") or given.get("-d") or given.get("--directory", "."))
    stripped = given.get("--strip-components") or given.get("--strip", "")
    if re.fullmatch(r"[1-9]", stripped):
        fetch.root, fetch.stripped = parent, int(stripped)
    elif top := _top_directory(fetch, parent, later, job, files):
        fetch.root, fetch.stripped = top, 1
    elif fetch.name in posixpath.basename(parent).lower():
        fetch.root = parent


def _top_directory(
    fetch: Fetch, parent: str, later: Sequence[Command], job: Job, files: Files
) -> str:
    """Tell an archive's one directory by the first path with its name that the job then uses."""
    for path in _paths_used(later, files):
        if not path.startswith(posixpath.join(parent, "")):
            continue
        name = path.removeprefix(parent).lstrip("/").partition("/")[0]
        is_other = _ARCHIVE.search(name) or re.search("install|build|prefix", name.lower())
        is_short_form = len(name) > 2 and fetch.name.startswith(name.lower())
        if (name.lower().startswith(fetch.name) or is_short_form) and not is_other:
            top = posixpath.join(parent, name)
            if not files.has_directory(job.name_of(top) or UNKNOWN):
                return top
    return ""


def _paths_used(commands: Sequence[Command], files: Files) -> Iterator[str]:
    for command in commands:
        files.budget.spend(1 + len(command.words) // 5)
        yield command.directory
        if command.program not in ("mkdir", "rm"):
            for word in command.words[:100]:
                yield command.path(word.rpartition("=")[2])
    for command in commands:
        files.budget.spend(1 + len(command.env) // 5)
        for value in command.env.values():
            yield from paths_in(value)
