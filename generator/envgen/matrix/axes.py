"""The values of axes and variants, and the conditions that pick among them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from envgen.catalog import Catalog
from envgen.errors import InputError
from envgen.matrix.values import means_none
from envgen.model import Recipe, Toolchain
from envgen.util.patterns import is_glob, is_range, matches, version_key
from envgen.util.text import listing, quote, suggest

Condition = Mapping[str, tuple[str, ...]]
"""Holds where each axis matches one of its patterns."""

_BOUND = re.compile(r"([a-z][^<>=!]*)?([<>=!]=|[<>=])([^<>=!]+)")


def read_value(catalog: Catalog, axis: str, text: str) -> str:
    """The catalog's own spelling of one value."""
    if len(text) > 300 or not text.strip().isprintable():
        raise InputError(f"{quote(text)} is not a value of this axis")
    try:
        return str(catalog.normalize(axis, text))
    except InputError:
        if is_range(text) or is_glob(text):
            raise InputError(
                f"{quote(text)} is a pattern, which only exclude and when take", "list the values"
            ) from None
        if "," in text:
            raise InputError(
                f"{quote(text)} is not one value", "write a list in [ ], and versions with a dot"
            ) from None
        raise


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """The axes and variants that one matrix can speak of."""

    catalog: Catalog
    written: Mapping[str, Sequence[str]]  # the values that the file gives each axis
    variants: Mapping[str, Sequence[str]]

    @property
    def names(self) -> list[str]:
        return [*self.catalog.axes, *self.variants]

    def pattern(self, axis: str, text: str) -> str:
        """A pattern in the catalog's spelling. One that could match nothing is a mistake."""
        if len(text) > 300:
            raise InputError(f"{quote(text)} is too long for a pattern")
        if axis in self.variants:
            return self._variant_pattern(axis, text)
        pattern = text.strip().lower()
        if pattern == "any":
            return pattern
        known = [*self.written.get(axis, ()), *self.catalog.values(axis)]
        if is_range(pattern):
            bounds = re.sub(r"(?<=\d)[, ]+(?=[<>=!])", ",", pattern).replace(" ", "").split(",")
            return ",".join(self._bound(axis, bound, known) for bound in bounds)
        if is_glob(pattern):
            return self._in_family(axis, pattern, known)
        if any(matches(pattern, value) for value in known) and not version_key(pattern):
            return pattern
        try:
            value = read_value(self.catalog, axis, text)
        except InputError:
            if any(matches(pattern, value) for value in known):
                return pattern
            raise
        return pattern if matches(pattern, value) else value

    def holds(self, condition: Condition, toolchain: Toolchain) -> bool:
        return all(
            any(self._matches(axis, pattern, toolchain.get(axis, "none")) for pattern in patterns)
            for axis, patterns in condition.items()
        )

    def _matches(self, axis: str, pattern: str, value: str) -> bool:
        # A variant's name is a word, never a family: `asan` does not mean `asan-2`.
        whole = pattern in self.variants.get(axis, ())
        return pattern == value if whole else matches(pattern, value)

    def _variant_pattern(self, axis: str, text: str) -> str:
        values = self.variants[axis]
        for value in values:
            if value.lower() == text.lower():
                return value
        if means_none(text):
            return "none"
        if any(matches(text, value) for value in values):
            return str(text)
        raise InputError(f"{quote(text)} matches no variant", suggest(text, values))

    def _bound(self, axis: str, bound: str, known: Sequence[str]) -> str:
        if found := _BOUND.fullmatch(bound):
            family, sign, limit = found.groups("")
            if family:
                return self._in_family(axis, family, known) + self._bound(axis, sign + limit, known)
            if version_key(limit) and limit[0].isdigit():
                return bound
            with suppress(InputError):
                limit = self.pattern(axis, limit)
                if version_key(limit) or sign in ("=", "==", "!="):
                    return sign + limit
        raise InputError(f"{quote(bound)} is not a range such as '>=12' or '>=11,<12.4'")

    def _in_family(self, axis: str, pattern: str, known: Sequence[str]) -> str:
        """A glob or a family's name, with that name as the values spell it: `g++-*` is `gcc-*`."""
        found = re.fullmatch(r"([a-z+]+)[-:@_]?(.*)", pattern)
        if not known or not found:
            return pattern
        name, rest = found.groups()
        with suppress(InputError):
            name = self.catalog.normalize(axis, name)
        for spelling in (pattern, *([f"{name}-{rest}", f"{name}:{rest}"] if rest else [name])):
            if any(matches(spelling.partition("@")[0], value) for value in known):
                return spelling
        raise InputError(
            f"{quote(pattern)} matches none of this axis's values: {listing(dict.fromkeys(known))}"
        )


def with_provider(toolchain: Toolchain, recipe: Recipe) -> Toolchain:
    """The toolchain as conditions see it: `provider` is where its compiler comes from."""
    for part in recipe.parts:
        if re.match(rf"{re.escape(part.name)}\b", toolchain["compiler"]):
            return {**toolchain, "provider": part.provider}
    return toolchain
