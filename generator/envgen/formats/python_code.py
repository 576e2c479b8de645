"""Reads the literal values in Python code, such as the arguments of setup(). Runs none of it."""

import ast
import warnings
from collections import Counter
from dataclasses import dataclass, field

COMPUTED = object()
"""Stands for a value that only running the code would give."""


@dataclass(frozen=True, kw_only=True)
class SetupCall:
    arguments: dict[str, object] = field(default_factory=dict)  # each is certain, or COMPUTED
    has_others: bool = False  # it may get further arguments, as from **options
    guesses: dict[str, object] = field(default_factory=dict)  # the first value of any keyword


def setup_call(text: str) -> SetupCall:
    """Read a setup.py."""
    if not text.strip():
        return SetupCall()
    module = _parse(text)
    nodes = list(ast.walk(module))
    assigned = _constants(module)
    guesses: dict[str, object] = {}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg and node.arg not in guesses:
            value = _value(node.value, assigned)
            if value is not COMPUTED:
                guesses[node.arg] = value
    calls = [node for node in nodes if isinstance(node, ast.Call) and _is_setup(node.func)]
    if len(calls) != 1:
        return SetupCall(has_others=True, guesses=guesses)
    # A list that is named again, beside its assignment and its use, may have been added to.
    uses = Counter(node.id for node in nodes if isinstance(node, ast.Name))
    certain = {k: v for k, v in assigned.items() if isinstance(v, str) or uses[k] == 2}
    keywords = calls[0].keywords
    return SetupCall(
        arguments={each.arg: _value(each.value, certain) for each in keywords if each.arg},
        has_others=any(each.arg is None for each in keywords),
        guesses=guesses,
    )


def constants(text: str) -> dict[str, object]:
    """Give the values of the names that a module assigns just once, at its top level."""
    return _constants(_parse(text))


def _constants(module: ast.Module) -> dict[str, object]:
    names = (node for node in ast.walk(module) if isinstance(node, ast.Name))
    assignments = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    found = {}
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            value = _value(node.value, {})
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name) and assignments[target.id] == 1:
                    found[target.id] = value
    return found


def _is_setup(function: ast.expr) -> bool:
    if isinstance(function, ast.Attribute) and isinstance(function.value, ast.Name):
        return (function.value.id, function.attr) == ("setuptools", "setup")
    return isinstance(function, ast.Name) and function.id == "setup"


def _value(node: ast.expr, known: dict[str, object]) -> object:
    if isinstance(node, ast.Name):
        return known.get(node.id, COMPUTED)
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return COMPUTED


def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two for deep nesting
        return ast.Module([], [])
