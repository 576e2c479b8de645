"""Finds the Dockerfile from which the project makes an image that its jobs run in."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from envgen.scaffold.ci import compilers, machines
from envgen.scaffold.ci.model import UNKNOWN, Job, is_known

if TYPE_CHECKING:
    from envgen.scaffold.ci.files import Files

_DEEPEST = 4  # directories, in the search for Dockerfiles
_FOR_TOOLING = re.compile(
    r"(?i).*(docker|container|image).*|\.?(ci|git(hub|lab).*)|tools?|scripts?"
)
_DOCKERFILE = re.compile(r"(?i)(.*[._-])?(docker|container)file([._-].*)?")
_SAYS_NOTHING = re.compile(r"(docker|container|image)(s|files?)?|ci|github|gitlab|tools?|scripts?")

Arguments = tuple[str, ...]
"""Those of `docker build`, with paths from the checkout's top."""


class Images:
    """A job may come before the one that publishes its image, so the CI may be read twice."""

    def __init__(self, files: "Files") -> None:
        self._files = files
        self._published: dict[str, dict[str, set[Arguments]]] = {}  # by name, and then by tag
        self._answers: dict[str, Arguments] = {}
        self.compilers: dict[str, str] = {}  # what `c++` is in each image, where a job shows that

    def publish(self, image: str, arguments: Sequence[str]) -> None:
        name, tag = _name_and_tag(image)
        self._published.setdefault(name, {}).setdefault(tag, set()).add(tuple(arguments))

    def arguments_for(self, image: str) -> Arguments:
        """Give what builds an image, or nothing."""
        if image not in self._answers:
            self._answers[image] = self._found(image)
        return self._answers[image]

    def learn(self) -> bool:
        """Answer anew, from all that was published. Tell whether any answer has changed."""
        before, self._answers = self._answers, {}
        return before != {image: self.arguments_for(image) for image in before}

    def learn_compilers(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._files.budget.spend(len(job.commands) // 10)
            for command in job.commands:
                image = command.image or job.image
                is_build = image and is_known(image) and (command.configures or command.compiles)
                if is_build and (compiler := compilers.shown_by_flags(command)):
                    self.compilers[image] = max(compiler, self.compilers.get(image, ""), key=len)

    def _found(self, image: str) -> Arguments:
        name, tag = _name_and_tag(image)
        if "/" not in image.replace(UNKNOWN, "/"):  # one of Docker's own
            return ()
        tags = self._published.get(name, {})
        self._files.budget.spend(len(tags))
        fitting = tags.get(tag, set())
        for published, each in tags.items() if not fitting else ():
            if _may_be(published, tag) or _may_be(tag, published) or len(tags) == 1:
                fitting = fitting | each
        if len(fitting) == 1 and (name + tag).strip(UNKNOWN):
            return next(iter(fitting))
        says_enough = machines.base_in(image) or machines.versions_in(image)
        return () if says_enough else self._named_like(f"{name} {tag}")

    def _named_like(self, image: str) -> Arguments:
        """Take the Dockerfile whose path has the most of the image's words, and no other."""
        self._files.budget.spend(len(self._dockerfiles))
        wanted = _words(image)
        fitting = [each for each in self._dockerfiles if _words(each) and _words(each) <= wanted]
        fitting.sort(key=lambda path: -len(_words(path)))
        if not fitting or (fitting[1:] and len(_words(fitting[0])) == len(_words(fitting[1]))):
            return ()
        return (f"--file={fitting[0]}", ".")

    @cached_property
    def _dockerfiles(self) -> list[str]:
        found, directories = [], [""]
        for depth in range(_DEEPEST):
            paths = [path for each in directories[:50] for path in self._files.listed(each, ("",))]
            directories = []
            for path in paths[:2000]:
                name = posixpath.basename(path)[:100]
                if _DOCKERFILE.fullmatch(name) and self._files.has(path):
                    found.append(path)
                elif "." not in name[1:] or "docker" in path.lower():
                    directories += [path] * bool(depth or _FOR_TOOLING.fullmatch(name))
        return found


def _may_be(pattern: str, tag: str) -> bool:
    return not is_known(pattern) and all(part in tag for part in pattern.split(UNKNOWN))


def _name_and_tag(image: str) -> tuple[str, str]:
    name, _, tag = image[:300].lower().partition("@")[0].rpartition("/")[2].partition(":")
    return name, tag or "latest"


def _words(text: str) -> set[str]:
    words = re.findall(r"[a-z]+|\d+", text[:300].lower())
    return {word for word in words if not _SAYS_NOTHING.fullmatch(word)}
