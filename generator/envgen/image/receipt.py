"""What a command answered, kept so that it can answer again at once if nothing has changed.

A receipt stands for parsing the locks, rendering the stages and asking the engine through its
libraries. selection_receipt.py stands for reading the matrix.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from envgen import consent, paths
from envgen.engine import probe
from envgen.model import MatrixRecord, Selection
from envgen.progress import Progress
from envgen.settings import Settings
from envgen.util import keyed_file, log, typed_json
from envgen.util.files import digest, sha256_of

if TYPE_CHECKING:
    from envgen.engine.connection import Engine
    from envgen.image.ensure import ImagePlan

T = TypeVar("T")


class Receipt(Generic[T]):
    def __init__(
        self,
        command: str,
        kind: type[T],
        selections: Sequence[Selection],
        settings: Settings,
        *options: object,
    ) -> None:
        """`kind` is the answer's. `options` are the other inputs, as dataclasses or plain data."""
        self._kind, self._selections, self._home = kind, selections, settings.home
        places = [
            (str(selection.matrix.path.absolute()), each.name, str(each.project.source))
            for selection in selections
            for each in selection.environments
        ]
        self._path = paths.receipts(settings.home) / digest(command, places)
        machine = (_grants(selections), probe.choice_of_engine())
        inputs = (selections, settings, options, machine)
        self._inputs = hashlib.sha256(json.dumps(inputs, default=_plain).encode()).hexdigest()

    def read(self) -> tuple[T, list[str]] | None:
        """The answer with its warnings, if the inputs, the locks and the images are the same."""
        try:
            locks = [sha256_of(each.matrix.lock_path) for each in self._selections]
        except OSError:
            return None
        contents = keyed_file.read(self._path, (self._inputs, locks))
        if contents is None:
            return None
        address, images, warnings, answer = json.loads(contents)
        if not probe.is_as_left(address, images, self._home):
            return None
        log.debug("The matrix, its lock and its images are as they were last time.")
        return typed_json.load(self._kind, answer), warnings

    def replay(self, progress: Progress) -> T | None:
        """Give the answer if it still holds, and repeat its warnings."""
        answer, warnings = self.read() or (None, [])
        for warning in warnings:
            progress.message(warning)
        return answer

    def write(self, answer: T, plans: Sequence["ImagePlan"], engine: "Engine") -> None:
        """Keep an answer that came of these plans, if every environment has its image."""
        from envgen.engine.images import inspect
        from envgen.image.stages import Stage

        if not engine.address.startswith(probe.LOCAL):
            return
        images = {}
        for leaf in {leaf for plan in plans for leaf in plan.leaves}:
            if not isinstance(leaf, Stage) or not (found := inspect(engine, leaf.tag)):
                return
            images[leaf.tag] = found["Id"]
        warnings = [warning for plan in plans for warning in plan.warnings()]
        contents = typed_json.dumps((engine.address, images, warnings, answer))
        locks = [plan.locked.file_hash for plan in plans]
        keyed_file.write(self._path, (self._inputs, locks), contents)


def _grants(selections: Sequence[Selection]) -> object:
    """Give all that is allowed. A run may use grants that no matrix shows, such as a login."""
    kept = [sorted(consent.Consent(each.matrix.checkout).kept()) for each in selections]
    return kept, os.environ.get(consent.VARIABLE)


def _plain(value: object) -> object:
    if isinstance(value, MatrixRecord):  # it changes no answer
        return None
    return str(value.absolute()) if isinstance(value, Path) else vars(value)
