"""A user's own component or variant wins over a built-in one of the same name. Pure.

So a new built-in name breaks nobody's files, and needs no entry anywhere.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from envgen.catalog.definitions import Component, Fragment, Rule
from envgen.catalog.facts import Condition, evaluate

EXTENDED = frozenset(
    {
        *("bazel", "blas", "blis", "clang", "cmake", "compiler", "cuda", "cudnn", "fftw", "gcc"),
        *("googletest", "mkl", "mpi", "mpich", "onednn", "openblas", "opencl", "opencv"),
        *("openmpi", "pocl", "protobuf", "pybind11", "python", "pytorch", "tools"),
    }
)
"""A component file of such a name adds to the built-in one. The format fixes these for good."""

REQUIRED_AXES = ("compiler", "cmake", "python", "cuda", "bazel")
"""envgen sets or reads these itself, so no variant can take their names."""


def components_without(
    components: Mapping[str, Component], names: Collection[str]
) -> dict[str, Component]:
    """Leave some built-in names out. The conditions of the rest then read them as absent."""
    kept = {}
    for name, component in components.items():
        if name not in names and component.axis not in names:
            providers = {
                key: replace(provider, fragments=_fragments(provider.fragments, names))
                for key, provider in component.providers.items()
            }
            kept[name] = replace(
                component,
                providers=providers,
                fragments=_fragments(component.fragments, names),
                rules=rules_without(component.rules, names),
            )
    return kept


def rules_without(rules: Iterable[Rule], names: Collection[str]) -> tuple[Rule, ...]:
    kept = []
    for rule in rules:
        when, unless = _rest(rule.when, names), _rest(rule.unless, names)
        always_excused = bool(rule.unless) and unless == {}
        if when is not None and not always_excused:
            kept.append(replace(rule, when=when, unless=unless or {}))
    return tuple(kept)


def _fragments(fragments: Iterable[Fragment], names: Collection[str]) -> tuple[Fragment, ...]:
    kept = []
    for fragment in fragments:
        if (when := _rest(fragment.when, names)) is not None:
            kept.append(replace(fragment, when=when))
    return tuple(kept)


def _rest(condition: Condition, names: Collection[str]) -> Condition | None:
    """Give what is left to test once `names` are absent, or None if the condition is then false."""
    about_them = {k: v for k, v in condition.items() if k.partition(".")[0] in names}
    if not evaluate(about_them, dict.fromkeys(about_them, "none")):
        return None
    return {fact: patterns for fact, patterns in condition.items() if fact not in about_them}
