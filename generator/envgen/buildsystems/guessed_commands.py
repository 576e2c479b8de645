"""Commands for tests that no build system runs."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence

from envgen.buildsystems import names
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.layout import SOURCE
from envgen.util.text import listing

_INPUT = "unread"
_USAGE = re.compile(r"(?im)^\W*usage\b|--help\b")


def programs(
    tree: BuiltTree, linked: Sequence[str], test_sources: Sequence[str]
) -> Iterator[Suggestion]:
    """Suggest running all the test programs: from the top, beside them or their source."""
    if not linked:
        return
    # A build may remove what it linked.
    script = f'for each in {shlex.join(linked)}; do test ! -x "$each" || echo "$each"; done'
    present = set(tree.run(f"cd {SOURCE}; {script}").splitlines())
    tests = [path for path in linked if path in present and not _is_a_tool(tree, path)]
    if not tests:
        return
    of_source = _directory(next(iter(test_sources), ""))
    ways = (
        tuple(_command(tree, tree.path("."), path) for path in tests),
        tuple(_command(tree, _directory(path), path) for path in tests),
        tuple(_command(tree, of_source, path) for path in tests),
    )
    for commands in dict.fromkeys(ways):
        yield Suggestion(
            id="tests-not-registered",
            kind="test-program",
            cause=f"The build makes {listing(tests, 3)}, which nothing runs.",
            remedy={"project": {"test": list(commands)}},
        )


def _is_a_tool(tree: BuiltTree, path: str) -> bool:
    """Tell whether a program that is not named as a test asks for arguments or for input."""
    if names.mentions_tests(posixpath.basename(path)):
        return False
    run = f"timeout 2 {shlex.quote(f'{SOURCE}/{path}')} 2>&1"
    # What the program leaves of its input is printed first.
    script = f'said=$({run}) && said=; echo "$(cat)${{said:0:2000}}"'
    printed = tree.run(f"echo {_INPUT} | {{ {script}; }}")
    return not printed.startswith(_INPUT) or _USAGE.search(printed.removeprefix(_INPUT)) is not None


def scripts(
    tree: BuiltTree, files: Sequence[str], is_wanted: Callable[[str], bool]
) -> Iterator[Suggestion]:
    """Suggest running a script: from the top, beside it, or from the build directory."""
    from_top = tree.project.from_directory
    wanted = [path for path in files if is_wanted(path) or is_wanted(from_top(path))]
    wanted = [path for path in wanted if not names.is_of_one_example(path)]
    script = min(wanted, key=len, default=None)
    if script is None:
        return
    interpreter = "python3" if script.endswith(".py") else "bash"
    needs = {"matrix": {"python": "any"}} if interpreter == "python3" else {}
    directories = [tree.path("."), _directory(script)]
    if tree.run('test -d "$ENVGEN_BUILD_DIR" && echo yes'):
        directories.append(tree.project.build_dir)
    for directory in dict.fromkeys(directories):
        start = [interpreter]
        if needs and directory == tree.project.build_dir:  # where a module that was built lies
            start = ["env", "PYTHONPATH=.", interpreter]
        yield Suggestion(
            id="tests-in-script",
            kind="test-script",
            cause=f"{script} may run the tests.",
            remedy={"project": {"test": [_command(tree, directory, script, *start)]}, **needs},
        )


def python_scripts(tree: BuiltTree, files: Sequence[str]) -> Iterator[Suggestion]:
    """Suggest running each of some scripts: from the top, or beside it."""
    ways = (
        tuple(_command(tree, tree.path("."), path, "python3") for path in files),
        tuple(_command(tree, _directory(path), path, "python3") for path in files),
    )
    for commands in dict.fromkeys(ways) if files else ():
        yield Suggestion(
            id="tests-in-script",
            kind="test-script",
            cause=f"{listing(files, 3)} may be tests, which no runner collects.",
            remedy={"project": {"test": list(commands)}, "matrix": {"python": "any"}},
        )


def _directory(path: str) -> str:
    return posixpath.dirname(path) or "."


def _command(tree: BuiltTree, directory: str, path: str, *interpreter: str) -> str:
    """Give the command that runs a file from a directory. Both start from the source's top."""
    relative = posixpath.relpath(f"{SOURCE}/{path}", f"{SOURCE}/{directory}")
    command = shlex.join([*interpreter, relative if "/" in relative else f"./{relative}"])
    way = tree.project.from_directory(directory)
    return command if way == "." else f"cd {shlex.quote(way)} && {command}"
