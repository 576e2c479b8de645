"""Values for the variables that a project wants from its user, and declares no default for."""

import re
from collections.abc import Iterator, Sequence

from envgen.buildsystems import names
from envgen.buildsystems.cmake.switches import Experiments, Settings
from envgen.buildsystems.cmake.trace import Trace, cache_of
from envgen.buildsystems.suggestions import BuiltTree

_VARIABLE = re.compile(r"\b[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+\b|\b[A-Z][A-Z\d]{2,}\b")
_ARCHITECTURE = "75"  # which every toolkit from 10 to 13 knows
_MOST_VARIABLES = 4


def settings_for(
    refusal: str, conditions: Sequence[Sequence[str]], experiments: Experiments, tree: BuiltTree
) -> Iterator[Settings]:
    """List settings of the empty variables that a refusal or its nearest condition names."""
    usual = experiments.usual
    tested = [word for words in conditions[:1] for word in words if word.isidentifier()]
    named = dict.fromkeys([*_VARIABLE.findall(refusal), *tested])
    conditional = {word for words in usual.conditions() for word in words}
    # A trace goes on past the refusal, to where the variable may get a value.
    cache = cache_of(tree)
    unset = [name for name in named if not cache.get(name) and _is_variable(name)]
    choices = []
    for name in [name for name in unset if name in conditional][:_MOST_VARIABLES]:
        if value := _value_by_name(name, refusal, tree):
            yield {name: value}
        else:
            choices.append(name)
    # The refusal may also come from the backend that the project falls back on.
    choices += [name for name in usual.left_to_the_user() if name not in named]
    yield from experiments.cuda_as_value(choices)


def usual_settings(run: Trace) -> Iterator[Settings]:
    """List a build type and single GPU architectures. An empty value or a list breaks much code."""
    if not run.cache.get("CMAKE_BUILD_TYPE"):
        yield {"CMAKE_BUILD_TYPE": "Release"}
    for name in filter(names.is_for_gpu_architecture, run.cache):
        listed = re.findall(r"\d\d+", run.cache[name])
        yield {name: listed[0] if ";" in run.cache[name] and listed else _ARCHITECTURE}


def _is_variable(word: str) -> bool:
    keywords = ("NOT", "AND", "OR", "DEFINED", "EXISTS", "STREQUAL", "MATCHES", "IS_DIRECTORY")
    return word not in keywords and not word.upper().endswith("_FOUND")


def _value_by_name(name: str, refusal: str, tree: BuiltTree) -> str:
    if names.is_for_nvcc(name):
        return "nvcc"
    if names.is_for_gpu_architecture(name):
        return f"sm_{_ARCHITECTURE}" if "sm_" in refusal else _ARCHITECTURE
    if (part := names.part_of_toolkit(name)) is not None:
        return (tree.run('echo "$CUDA_HOME"').strip() or "/usr/local/cuda") + part
    if (part := names.part_of_prefix(name)) is not None:
        return f"/usr{part}"
    return ""
