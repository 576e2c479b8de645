"""The one spelling of each value, from the many that people type."""

import re
from collections.abc import Collection, Mapping, Sequence

from envgen.catalog.definitions import VERSION, Component
from envgen.catalog.flags import ARCHITECTURE, CPUS, STANDARDS
from envgen.errors import InputError
from envgen.model import Base
from envgen.util.patterns import matches, version_key
from envgen.util.text import suggestion

NONE = ("none", "off", "false", "no", "null", "~", "")
ANY = ("any", "on", "true", "yes", "default", "auto")
CHOICES = {
    "platform": ("linux/amd64", "linux/arm64"),
    "provider": ("apt", "conda"),
    "driver": ("stub", "host"),
    "std": STANDARDS,
    "cpu": tuple(CPUS),
}
_SYNONYMS = {
    "platform": {"x86-64": "amd64", "x64": "amd64", "aarch64": "arm64", "arm64/v8": "arm64"},
    "provider": {"conda-forge": "conda", "debian": "apt", "ubuntu": "apt", "pypi": "pip"},
    "driver": {"nostub": "host", "no-stub": "host"},
    "std": {"0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"},
    "cpu": {"x86-64-v1": "x86-64", "amd64": "x86-64"},
}
_IMAGE = re.compile(
    r"(?P<repository>(?:[a-z0-9][a-z0-9.-]*:\d+/)?[a-z0-9][a-z0-9._/-]*)"
    r"(?::(?P<tag>\w[\w.-]*))?(?:@sha256:[0-9a-f]{64})?",
    re.ASCII,
)
_RELEASE = re.compile(r"(debian|ubuntu)[-:_ ]?((?<!ubuntu.)\d\d?(?![\d.])|\d\d\.\d\d)", re.ASCII)


def choice(axis: str, text: str) -> str:
    word = text.lower().replace("_", "-")
    if word in NONE or (word in ANY and axis != "driver"):
        return "none"
    if axis == "std":
        word = re.sub(r"^(-?std=)?(c\+\+|cxx|cpp) ?|^(19|20)(?=\d\d$)", "", word)
    elif axis == "platform":
        word = word.removeprefix("linux/")
    word = "stub" if word in ANY else _SYNONYMS[axis].get(word, word)
    word = f"linux/{word}" if axis == "platform" else word
    if word not in CHOICES[axis]:
        raise InputError(f"{axis} cannot be {text!r}.", f"Use one of: {', '.join(CHOICES[axis])}.")
    return word


def cuda_arch(text: str) -> str:
    word = text.lower()
    if word in NONE + ANY:
        return "none"
    if word in ("all", "all-major", "native"):
        return word
    words = [
        re.sub(r"^(sm|compute)[_-]?|\.(?=\d\D*$)|\+ptx$", "", item)
        for item in re.split(r"[;,\s]+", word.strip(";, "))
    ]
    if not all(re.fullmatch(ARCHITECTURE, item, re.ASCII) for item in words):
        raise InputError(f"cuda_arch cannot be {text!r}.", 'Write numbers such as 75 or "61;75".')
    return ";".join(dict.fromkeys(words))


def base(text: str, bases: Collection[Base]) -> tuple[str, Base]:
    """The value, which is a base's name or another image's reference, and its release."""
    short = re.sub(r"[-:_ @]", "", text.lower())
    for known in bases:
        words = (known.release, known.codename, known.release.replace(".", ""))
        if short in (known.codename, *(known.distribution + word for word in words)):
            return known.name, known
    reference, _, suffix = text.partition(" ")
    image = _IMAGE.fullmatch(reference)
    told = suffix.strip(" ()") or (_release_words(image) if image else "")
    for known in bases:
        release = known.release.replace(".", r"\.?")
        numbered = rf"{known.distribution}[-:_]?{release}(?!\d)"
        telling = rf"(?<![a-z])({known.codename}(?![a-z])|{numbered})"
        if image and re.search(telling, told.lower()):
            return f"{reference} ({known.name})" if suffix else reference, known
    names = [known.name for known in bases]
    if other := _RELEASE.search((told or text).lower()):
        raise InputError(
            f"envgen does not support the release {other[1]}:{other[2]}.",
            f"Use one of: {', '.join(names)}.",
        )
    raise InputError(
        f"base {text!r} does not tell which Debian or Ubuntu release it is.",
        f"{suggestion(text, names)} For an image of your own, put its "
        "release in the tag, or after it: `example.org/tools:2 (debian:12)`.",
    )


def _release_words(image: re.Match[str]) -> str:
    return f"{image['repository'].rpartition('/')[2]}:{image['tag'] or ''}"


def word_of(component: Component, text: str) -> str:
    """Read a value of a component that has words in place of versions."""
    word = text.lower()
    if word in NONE:
        return "none"
    word = component.aliases.get(word, word)
    # Where the words are versions that name a package, as glibc's do, the solver knows the others.
    is_open = component.name in component.package_facts and all(
        re.fullmatch(r"\d{1,9}\.\d{1,9}", each, re.ASCII) for each in (word, *component.values)
    )
    if word not in component.values and not is_open:
        known = ", ".join(component.values)
        raise InputError(f"{component.axis} cannot be {text!r}.", f"Use one of: {known}.")
    return word


def component(axis: str, text: str, choices: Sequence[Component]) -> str:
    if choices[0].values:
        return word_of(choices[0], text)
    word, provider = text.lower(), ""
    if found := re.fullmatch(r"(.*?) *@ *([a-z][a-z-]+)", word):
        word, provider = found[1] or "any", _SYNONYMS["provider"].get(found[2], found[2])
    if word in NONE:
        return "none"
    names = {name: each for each in choices for name in (each.name, *_other_names(each.aliases))}
    name, version = _name_and_version("any" if word in ANY else word, names)
    picked = names.get(name) or (choices[0] if choices[0].name == axis and not name else None)
    if picked and version.endswith("t") and not _takes_suffix(picked):
        raise InputError(
            f"{axis} cannot be {text!r}.", f"Did you mean {picked.label(version[:-1])}?"
        )
    if picked:
        value = picked.label(_full_version(version, picked.aliases))
    elif not name and not version:
        value = "any"
    else:
        raise InputError(f"{axis} cannot be {text!r}.", _fix(word, name, version, choices))
    offered = dict.fromkeys(p for each in ([picked] if picked else choices) for p in each.providers)
    if provider and provider not in offered:
        raise InputError(f"{axis} has no provider {provider!r}.", suggestion(provider, offered))
    return f"{value}@{provider}" if provider else value


def _takes_suffix(component: Component) -> bool:
    """Tell whether a version may end in `t`, as a free-threaded Python's does."""
    lists = [provider.versions_on(None) for provider in component.providers.values()]
    return not all(lists) or any(each.endswith("t") for listed in lists for each in listed)


def _other_names(aliases: Mapping[str, str]) -> list[str]:
    return [alias for alias in aliases if not alias[:1].isdigit()]


def _name_and_version(word: str, names: Collection[str]) -> tuple[str, str]:
    if word == "any" or word in names:
        return word if word in names else "", ""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found = re.fullmatch(rf"({known}|[a-z+]*?)[-_@:= ]*v?({VERSION})(?:\.[x*])?", word, re.ASCII)
    return (found[1], found[2]) if found else (word, "")


def _full_version(version: str, aliases: Mapping[str, str]) -> str:
    first, dot, rest = version.partition(".")
    return aliases.get(first, first) + dot + rest


def _newest(component: Component) -> str:
    return max(component.versions, key=version_key, default="1.2")


def _fix(word: str, name: str, version: str, choices: Sequence[Component]) -> str:
    if re.search(r"[,;]|\d \S", word):
        return "For several values, write a list: [first, second]."
    if choices[0].name == choices[0].axis:
        return f"Write a version such as {_newest(choices[0])}, or any, or none."
    having = [each for each in choices if any(matches(version, v) for v in each.versions)]
    return suggestion(word, [each.label(version) for each in having or choices])
