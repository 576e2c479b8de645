"""Reusing what the setup step made, as it stood when that step ended."""

import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from envgen.downloads.recorder import Recorder
from envgen.errors import EngineError
from envgen.lockfile.downloads import Download, dump_downloads, load_downloads
from envgen.model import Finding
from envgen.runner.cache.keys import setup_key
from envgen.runner.cache.results import Key, changes
from envgen.runner.cache.setup_inputs import find_setup_inputs
from envgen.runner.step_runner import StepRunner
from envgen.sandbox.config import Sandbox, run_script
from envgen.sandbox.gpus import Gpu
from envgen.source.snapshot import SourceVersion
from envgen.util import log
from envgen.util.files import write_text

_NOT_SAVED = 9  # the script's exit status


class SetupCache:
    """The files are an archive in the work volume. Its record on the host says what they need."""

    def __init__(
        self,
        sandbox: Sandbox,
        source: SourceVersion,
        gpu: Gpu | None,
        records: Path,
        recorder: Recorder,
    ) -> None:
        self._source, self._record = source, records / "setup.json"
        self._key: Key | None = None  # None where the inputs are not known
        self._reusable = False
        self.token = os.urandom(8).hex()  # names one outcome of the step
        self.read: Collection[str] = ()  # the watched files that the step read
        self.notes: list[Finding] = []
        self._downloads: Collection[Download] = ()

        project = sandbox.job.project
        if "setup" not in sandbox.steps.commands or not project.setup_inputs:
            return
        inputs = find_setup_inputs(project.setup_inputs, source.tree, project.source)
        if not project.mounts:
            self.notes = [_matches_nothing(pattern) for pattern in inputs.unmatched]
        if project.mounts and (inputs.unmatched or inputs.leaves_source):
            return
        self._key = setup_key(sandbox, source, inputs.files, gpu)
        if project.has_direct_network("setup"):
            self._key = {**self._key, "project.direct_network": "setup"}
        if self._record.exists() and not sandbox.options.clean:
            saved = json.loads(self._record.read_bytes())
            changed = changes(saved["key"], self._key)
            changed += changes(saved["files"], self._fingerprints(saved["files"]))
            self._downloads = load_downloads(saved["downloads"]).values()
            changed += recorder.changed(self._downloads)
            if changed:
                log.debug(f"{sandbox.job.name}: setup is not cached: {', '.join(changed)} changed")
            else:
                self._reusable, self.token, self.read = True, saved["token"], saved["read"]

    @property
    def knows_inputs(self) -> bool:
        return self._key is not None

    def restore(self, runner: StepRunner) -> bool:
        """Put the files in a fresh tree. If they cannot be had, prepare to save them instead."""
        if self._key is None:
            return False
        with runner.volume_container() as box:
            if self._reusable:
                status, output = box.run(["/envgen/setup-archive", "restore", self.token])
                if not status:
                    runner.downloads.adopt(self._downloads)
                    return True
                self._record.unlink()
                if status != _NOT_SAVED:
                    raise EngineError(
                        "What setup made could not be restored:", evidence=output.strip()
                    )
            self._record.unlink(missing_ok=True)
            run_script(box, "setup-archive", "before")
        self.read = ()
        return False

    def save(self, runner: StepRunner) -> None:
        """Archive what the step changed.

        A source file that it changed or removed is an input too, or the archive would undo an
        edit of it. So is an incidental file that it read.
        """
        if self._key is None or runner.downloads.refused:
            return
        with runner.volume_container() as box:
            unread = _names(run_script(box, "unread", user=runner.sandbox.user))
            touched = _names(run_script(box, "setup-archive", "save", self.token))
        source = self._source
        self.read = sorted({*source.incidental, *source.test_scripts} - set(unread))
        inputs = [name.removeprefix("source/") for name in touched if name.startswith("source/")]
        inputs += [name for name in self.read if name in source.incidental]
        downloads = dump_downloads(runner.downloads.downloads())
        record = {"key": self._key, "token": self.token, "read": self.read, "downloads": downloads}
        write_text(self._record, json.dumps(record | {"files": self._fingerprints(inputs)}))

    def _fingerprints(self, names: Collection[str]) -> Mapping[str, str | None]:
        return {name: self._source.fingerprint_of(name) for name in names}


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _matches_nothing(pattern: str) -> Finding:
    return Finding(
        cause=f"project.setup_inputs names {pattern}, which matches no file of the source.",
        evidence="",
        fix="Correct it, or setup will not run again when that file changes.",
    )
