"""Find the smallest changes that turn a refused toolchain into one that works."""

from collections.abc import Callable, Iterator, Sequence

from envgen.catalog import unlisted
from envgen.catalog.planner import Evaluation
from envgen.model import Toolchain
from envgen.util.patterns import matches, version_key

_MAX_CHANGES = 3
_MAX_SHOWN = 3
_ABSENT = ("not-offered", unlisted.RULE)


def nearest(
    toolchain: Toolchain,
    plan: Callable[[Toolchain], Evaluation],
    values: Callable[[str], Sequence[str]],
) -> list[Toolchain]:
    """For each axis that the first problem involves, the closest value that ends the refusal."""

    def mend(changes: Toolchain, refused: Evaluation, spare: int) -> Iterator[Toolchain]:
        problem = refused.problems[0]
        for axis in dict.fromkeys(problem.axes):
            current = toolchain.get(axis, "none")
            for value in () if axis in changes else _by_distance(current, values(axis)):
                changed = {**changes, axis: value}
                tried = plan({**toolchain, **changed})
                if not tried.problems:
                    yield changed
                    break
                if spare and problem.rule not in (each.rule for each in tried.problems):
                    if further := next(mend(changed, tried, spare - 1), None):
                        yield further
                    break

    refused = plan(toolchain)
    found = list(mend({}, refused, 0))
    if not found:
        found = list(mend({}, refused, _MAX_CHANGES - 1))
    elif refused.problems[0].rule in _ABSENT and not any("base" in each for each in found):
        # Another base keeps the version that was asked for, so it is worth several changes.
        found += [each for each in mend({}, refused, _MAX_CHANGES - 1) if "base" in each]
    return [each for n, each in enumerate(found) if each not in found[:n]][:_MAX_SHOWN]


def _by_distance(current: str, values: Sequence[str]) -> list[str]:
    """The other values: first those of the same family, and the closer in version the sooner."""
    plain = current.partition("@")[0]
    if plain == "none" or not values:
        return list(values)
    family, version = plain.rstrip("0123456789.;"), version_key(plain.partition(";")[0])
    kin = [value for value in values if value.rstrip("0123456789.") == family]
    older = sum(version_key(value) < version for value in kin)
    position = next((index for index, value in enumerate(kin) if matches(value, plain)), older)
    closest = sorted(kin, key=lambda value: abs(kin.index(value) - position + 0.25))
    return [value for value in dict.fromkeys((plain, *closest, *values)) if value != current]
