"""An error keeps its cause, its evidence and its fix apart."""

import ast
import re
from pathlib import Path

import pytest

from envgen import errors
from envgen.errors import DownloadError, InputError

SOURCE = Path(errors.__file__).parent
ERROR_CLASS = re.compile(r"\w+Error|Unsolvable|Uneditable|MalformedFile|NothingSelected")
INSTRUCTION = re.compile(
    r"(?i)(\. |; |\n)(add|check|give|install|name|put|remove|run|set|try|use|write|did you mean) "
)


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (InputError("It is empty.", "Fill it."), "It is empty. Fill it."),
        (InputError("it is empty", "fill it"), "it is empty; fill it"),
        (InputError("No file: a.txt", "Write it."), "No file: a.txt\nWrite it."),
        (InputError("It failed.", "Retry.", evidence="E: 1"), "It failed.\nE: 1\nRetry."),
    ],
)
def test_the_text_joins_the_fields(error, text):
    assert str(error) == text


def test_wrapping_keeps_the_fields():
    error = DownloadError.wrapping("For arm64, ", InputError("apt fails:", "Retry.", evidence="E"))
    assert type(error) is DownloadError
    assert (error.cause, error.evidence, error.fix) == ("For arm64, apt fails:", "E", "Retry.")


def causes(path):
    """Give the line and the literal text of each cause that a file makes an error from."""
    for node in ast.walk(ast.parse(path.read_text())):
        if not (isinstance(node, ast.Call) and node.args):
            continue
        name = ast.unparse(node.func)
        if ERROR_CLASS.fullmatch(name) and name not in ("ValueError", "RuntimeError"):
            parts = [each for each in ast.walk(node.args[0]) if isinstance(each, ast.Constant)]
            yield node.lineno, "{}".join(str(part.value) for part in parts)


def test_no_cause_holds_an_instruction():
    found = [
        f"{path.relative_to(SOURCE)}:{line}: {cause}"
        for path in SOURCE.rglob("*.py")
        if "migrations" not in path.parts
        for line, cause in causes(path)
        if INSTRUCTION.search(cause)
    ]
    assert not found, "Pass the instruction as the error's `fix`."
