"""Names the releases that a job fetches without a package manager of envgen's."""

import posixpath
import re

from envgen.buildsystems.command_line import split
from envgen.scaffold.ci import packagers
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import Command, Job, is_known

_VERSION = r"(\d{1,4}(?:[._]\d{1,4}){1,3})"
_IN_URLS = (
    rf"/([\w.-]{{1,60}})/(?:-/)?(?:archive|releases/download)/(?:refs/tags/)?[A-Za-z_-]{{0,20}}{_VERSION}",
    rf"/(libtorch)[a-z\d-]{{0,40}}-{_VERSION}",
    rf"/([A-Za-z][A-Za-z\d+]{{0,30}})[A-Za-z\d_-]{{0,30}}?[-_.]v?{_VERSION}[^/]{{0,60}}$",
)
_TOOLS = re.compile(
    r"cuda|s?ccache|ninja|doxygen|mini(conda|forge)|micromamba|llvm|clang|gcc|cmake|node|qemu|sde"
    r"|lcov|bazelisk|intel|patchelf|mold"
)


def pins_of(command: Command, job: Job, files: Files) -> dict[str, str]:
    """Give the version of each archive, tagged clone and Spack package, by its name."""
    pins, directory = {}, job.name_of(command.directory)
    if command.program in ("wget", "curl", "aria2c"):
        for url in (word[:300] for word in command.words[1:30] if "://" in word):
            if found := next(filter(None, (re.search(each, url) for each in _IN_URLS)), None):
                pins[found[1]] = found[2]
    elif command.words[:2] == ("git", "clone"):
        pairs = list(split(command.words[2:30], ("-b", "--branch", "--depth", "-j", "-c")))
        given, urls = dict(pairs), [value for option, value in pairs if not option]
        version = re.search(_VERSION, (given.get("-b") or given.get("--branch", ""))[:100])
        if urls and version and not files.is_own_repository(urls[0]):
            pins[urls[0].rstrip("/").rpartition("/")[2].removesuffix(".git")] = version[1]
    elif command.words[:2] == ("git", "checkout") and (
        directory is None or not files.has_directory(directory)
    ):
        for word in command.words[2:5]:
            if version := re.fullmatch(rf"[\w-]{{0,20}}?{_VERSION}", word):
                pins[posixpath.basename(command.directory)] = version[1]
    for spec in packagers.specs_in(command, job, files):
        pins |= {name: version for name, version in packagers.pins_in(spec) if version}
    return {
        name.lower(): version.replace("_", ".")
        for name, version in pins.items()
        if is_known(name) and not _TOOLS.match(name.lower())
    }
