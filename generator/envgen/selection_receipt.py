"""What a command selected, kept so that the next reads neither the matrix nor the catalog.

It holds while the arguments, the variables, envgen itself and each file that was used are the same.
"""

import json
import os
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from envgen import paths
from envgen.consent import Consent
from envgen.model import ExpandedMatrix, Rejected, Selection, Use
from envgen.secrets import mask_urls
from envgen.settings import home_directory
from envgen.util import checkouts, keyed_file, log, observed, typed_json
from envgen.util.files import SETTLED_NS, digest

_VARIABLES = ("ENVGEN_", "XDG_", "HOME")


def remembered(
    select: Callable[[], list[Selection]], use: Use, *arguments: object
) -> list[Selection]:
    """Give what `select` gives. `arguments` are all that it depends on but files and variables."""
    asked = digest(repr(arguments), use, str(Path.cwd()))
    path = paths.receipts(home_directory()) / f"selection-{asked}"
    variables = {name: value for name, value in os.environ.items() if name.startswith(_VARIABLES)}
    inputs = digest(asked, variables)
    if selections := _read(path, inputs):
        log.debug("The matrix and the files that it names are as they were last time.")
        for selection in selections:  # a new run starts, and notes what it lacks anew
            Consent(selection.matrix.checkout).forget_asked()
        return selections
    began = time.time_ns()
    with observed.paths_used() as used:
        selections = select()
    states = {each: observed.state_of(each) for each in _of_the_user(used)}
    if all(state[-1] < began - SETTLED_NS for state in states.values()):
        _write(path, inputs, states, selections, use)
    return selections


def _of_the_user(used: Collection[str]) -> list[str]:
    """Leave out envgen's own files, and the modules that were imported meanwhile."""
    own = f"{Path(__file__).parent}/"
    return [path for path in used if not (path.startswith(own) or "/__pycache__/" in path)]


def _read(path: Path, inputs: str) -> list[Selection] | None:
    contents = keyed_file.read(path, inputs)
    if contents is None:
        return None
    states, data = json.loads(contents)
    if any(observed.state_of(each) != state for each, state in states.items()):
        return None
    selections = _loaded(data)
    for matrix in (each.matrix for each in selections):
        if matrix.checkout != checkouts.root_of(Path() if matrix.builtin else matrix.path.parent):
            return None
    return selections


def _write(path: Path, inputs: str, states: object, selections: list[Selection], use: Use) -> None:
    """Keep selections that need no consent, hold no credentials, and come back whole."""
    from envgen.matrix.asks import asked_by

    rows = []
    for selection in selections:
        resolutions = selection.matrix.record.resolutions.values()
        if asked_by(selection, use) or any(each.private_urls for each in resolutions):
            return
        names = [each.name for each in selection.environments]
        rows.append((selection.matrix, names, selection.rejected))
    contents = typed_json.dumps((states, rows))
    text = contents.decode()
    if mask_urls(text) != text:
        return
    with suppress(ValueError):  # it only saves time
        again = _loaded(json.loads(contents)[1])
        if _with_records(again) == _with_records(selections):
            keyed_file.write(path, inputs, contents)


def _loaded(data: object) -> list[Selection]:
    selections = []
    rows = typed_json.load(list[tuple[ExpandedMatrix, set[str], tuple[Rejected, ...]]], data)
    for matrix, names, rejected in rows:
        environments = tuple(each for each in matrix.environments if each.name in names)
        selections.append(Selection(matrix=matrix, environments=environments, rejected=rejected))
    return selections


def _with_records(selections: list[Selection]) -> object:
    return [(each, each.matrix.record) for each in selections]
