"""The values in a Python package's pyproject.toml and setup.py. No code of it runs on the host."""

import functools
import re
from pathlib import Path
from typing import Any

from envgen import limits
from envgen.buildsystems.reading import text_of
from envgen.errors import InputError

# tomllib's time and memory grow with the square of a dotted key's parts.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]++|\\.)*"|'[^'\n]*+')"""
_DEEP_KEY = rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{limits.TOML_KEY_PARTS}}}"


def package_text(path: Path) -> str:
    return text_of(path, limit=limits.PACKAGE_FILE)


def pyproject(directory: Path) -> dict[str, Any]:
    path = directory / "pyproject.toml"
    return _parse_toml(package_text(path), path)


def setup_py_value(directory: Path, keyword: str) -> object:
    """Give the value of a keyword argument, if setup.py spells it out."""
    return _parse_keywords(package_text(directory / "setup.py")).get(keyword)


@functools.lru_cache(maxsize=4)
def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    import tomllib

    if re.search(_DEEP_KEY, text):
        raise InputError(f"{path} has a key past the limit of {limits.TOML_KEY_PARTS} parts.")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error!s:.300}") from error


@functools.lru_cache(maxsize=4)
def _parse_keywords(text: str) -> dict[str, object]:
    """Find the first value of each keyword that names requirements."""
    import ast
    import warnings

    if "_require" not in text:
        return {}
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two for deep nesting
        return {}
    values: dict[str, object] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg and node.arg not in values:
            try:
                values[node.arg] = ast.literal_eval(node.value)
            except (ValueError, TypeError, RecursionError):
                values[node.arg] = None
    return values
