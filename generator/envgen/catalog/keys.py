"""The keys of a component file. These tables both validate it and make its JSON Schema."""

import re
from collections.abc import Callable, Collection
from typing import Any

from envgen.buildsystems import SYSTEMS
from envgen.catalog.definitions import KINDS, PROVIDERS, VERSION
from envgen.catalog.facts import PLACEHOLDER
from envgen.config.document import String, is_null
from envgen.config.repository import repository_validator
from envgen.config.validators import (
    ListOf,
    MapOf,
    OneOf,
    Record,
    Scalar,
    Validator,
    choice,
    matching,
)
from envgen.errors import InputError
from envgen.util import observed
from envgen.util.text import quote, suggest

NAME = r"[a-z][a-z0-9_]*(?:-[a-z][a-z0-9_]*)*"
Keys = dict[str, tuple[Validator, str]]

_name = matching(NAME, "a lower-case name such as my_library")
_version = matching(VERSION, "a version such as 1.2")
_variable = matching(r"[A-Za-z_]\w*", "the name of a variable")
_path = matching(r"[/@][\w@+./-]+", "an absolute path with no spaces")
_line = matching(r"[^\n]*\n?", "one line; make it a list, or put a script under `files`")
_platform = matching("linux/(amd64|arm64)", "linux/amd64 or linux/arm64")
_flag = matching("(?i)(true|false|yes|no)?", "true or false")
_PACKAGES = {
    "apt": matching(r"[a-z0-9@][\w@+.:~=-]*", "an apt package such as zlib1g-dev"),
    "conda": matching(r"[\w@][\w@.*=<>!,|~+ -]*", "a conda package such as zlib>=1.2"),
    "pip": matching(r"[\w@][^\n]*", "a pip requirement such as numpy<2"),
}
_PACKAGES["target"] = _PACKAGES["apt"]
_wheel_tag = matching(r"[\w@.]*", "a platform tag such as manylinux_2_28_x86_64")
_word = matching(r"[a-z0-9][a-z0-9_.+]*", "a lower-case word such as fast")


def string(parse: Callable[[str], Any] = str) -> Scalar:
    """One string, which is empty where nothing is written."""
    return Scalar(lambda node: parse("" if is_null(node) else node))


def strings(parse: Callable[[str], Any] = str) -> ListOf:
    """A tuple of the strings that are written."""
    item = Scalar(lambda node: None if is_null(node) else parse(node))
    return ListOf(item, lambda found, _: tuple(found), most=100_000)


def _source_url(text: String) -> str:
    url = matching(r"[^\s-].*", "a URL, or a path beside this file")(text)
    if ":" in url:
        return url
    observed.note(text.location.path.parent / url)
    return (text.location.path.parent / url).resolve().as_uri()


_SOURCE = Record(
    {
        "url": (Scalar(_source_url), "An archive or a git repository."),
        "sha256": (
            string(matching("(sha256:)?[0-9a-fA-F]{64}", "64 hex digits")),
            "For an archive.",
        ),
        "commit": (string(matching("[0-9a-fA-F]{40}", "a commit of 40 hex digits")), "For git."),
    },
    required=("url",),
)
_STEPS = Record(
    {
        "flags": (string(_line), "Flags for every compilation and link."),
        "env": (MapOf(string(_variable), string(_line)), "Environment variables."),
        "colon_lists": (
            MapOf(string(_variable), strings(_line)),
            "Environment variables whose words are joined by colons.",
        ),
        "options": (
            Record({name: (strings(_line), "") for name in SYSTEMS}, noun="build system"),
            "Options for each build system's default commands.",
        ),
        "fixed_addresses": (string(_flag), "Whether address randomisation must be off."),
        "sanitizer": (
            string(_flag),
            "Whether the flags link a sanitizer, whose reports fail tests.",
        ),
        "wheel_tag": (string(_wheel_tag), "The platform tag that a wheel must earn."),
    }
)
_BY_BASE = OneOf(strings(_version), MapOf(string(), strings(_version)))


class ComponentKeys:
    """Given the names of components and facts, it also refuses any other name.

    A misspelt one would make a condition false for ever, and nobody would be told.
    """

    def __init__(self, components: Collection[str] = (), facts: Collection[str] = ()) -> None:
        self._components, self._facts = components, (*components, *facts)
        self._condition = MapOf(string(self._fact), strings())

    def file(self) -> Record:
        providers = {name: (self._provider(name), f"How {name} gives it.") for name in PROVIDERS}
        version = matching("1?", "1, the version of this format; `versions` go under a provider")
        keys: Keys = {
            "providers": (Record(providers), "Where it comes from, the preferred one first."),
            "version": (string(version), "The format's version: 1."),
            "name": (string(_name), "The file's name by default."),
            "summary": (string(), "One line for `envgen catalog` and a rendered Dockerfile."),
            "kind": (choice(*KINDS), "A library goes with the compiler's provider."),
            "axis": (string(_name), "The axis on which it is one choice among several."),
            "values": (strings(_word), "The words that its axis takes, in place of versions."),
            "aliases": (MapOf(string(), string()), "Other names for it or for its versions."),
            "traits": (MapOf(string(), MapOf(string(), strings())), "Facts, by version."),
            "only_with_cuda": (string(_flag), "Whether its axis has an effect only with CUDA."),
            "cuda_libs": (strings(_word), "CUDA libraries that it needs where there is CUDA."),
            "stands_for": (
                strings(_word),
                "Its project on PyPI, which brings it in, and then any that must match its build.",
            ),
            "moves_to_conda": (
                MapOf(string(self._need), string(_line)),
                "Components that come from conda-forge beside it, each with the reason.",
            ),
            "rules": (self.rules(), "What cannot work with it."),
        }
        return Record(keys | self._contents("apt"))

    def rules(self) -> MapOf:
        reason = matching(r"(?s).+", "a sentence that says why")
        rule = Record(
            {
                "when": (ListOf(self._condition), "Conditions, any of which makes it apply."),
                "unless": (self._condition, "A condition under which it does not."),
                "reason": (string(reason), "What the user is told."),
                "source": (string(), "The evidence."),
                "since": (
                    string(matching(r"\d{1,4}", "a number")),
                    "Ignored: a rule only warns about what was locked before it.",
                ),
                "level": (choice("refuse", "warn"), "refuse by default."),
            },
            required=("when", "reason"),
        )
        return MapOf(string(matching(r"[a-z][a-z0-9.-]*", "a name such as my-rule")), rule)

    def _provider(self, name: str) -> Record:
        versions = MapOf(string(_version), _SOURCE) if name == "source" else _BY_BASE
        keys: Keys = {
            "versions": (versions, "The versions that it is known to have."),
            "default": (_BY_BASE, "The version that `any` takes."),
            "when": (ListOf(self._condition), "Conditions, any of which lets it be chosen."),
            "platforms": (strings(_platform), "The only platforms that it exists for."),
            "needs": (strings(self._need), "Components that come with it."),
        }
        return Record(keys | self._contents(name if name in _PACKAGES else "apt"), nullable=True)

    def _contents(self, solver: str) -> Keys:
        """Give the keys that add to an image. A bare list of packages is `solver`'s."""
        lists = {name: (strings(self._package(name)), "") for name in _PACKAGES}
        repository = repository_validator(placeholders=True)
        keys: Keys = {
            "packages": (OneOf(lists[solver][0], Record(lists)), "A list, or one for each solver."),
            "prefix": (string(_path), "Where its conda packages go."),
            "repositories": (ListOf(repository), "Further apt repositories."),
            "non_free": (string(_flag), "Whether it needs Debian's non-free."),
            "env": (MapOf(string(_variable), string(_line)), "Environment variables."),
            "paths": (MapOf(string(_variable), strings(_path)), "Directories for search paths."),
            "files": (MapOf(string(_path), string()), "Files to write, by their paths."),
            "setup": (strings(_line), "One-line commands, run as root with no network."),
            "check": (string(), "A script that fails unless it works."),
            "comment": (string(), "Why it is set up this way, for a rendered Dockerfile."),
            "steps": (_STEPS, "What the project's steps need beside the image."),
        }
        case = Record({"when": (self._condition, "When this case holds."), **keys})
        return keys | {"cases": (ListOf(case), "What it adds under a condition.")}

    def _fact(self, text: str) -> str:
        if text not in self._facts:
            self._require(text.partition(".")[0], self._facts)
        return str(text)

    def _need(self, text: str) -> str:
        need = matching(rf"{NAME}(@[a-z]+)?", "a component's name")(text)
        self._require(need.partition("@")[0], self._components)
        return need

    def _package(self, solver: str) -> Callable[[str], str]:
        def parse(text: str) -> str:
            for fact in re.findall(PLACEHOLDER, text):
                self._fact(fact)
            return _PACKAGES[solver](text)

        return parse

    def _require(self, name: str, known: Collection[str]) -> None:
        if known and name not in known:
            raise InputError(f"nothing is named {quote(name)}", suggest(name, known))
