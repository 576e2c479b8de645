"""An environment's last passing result, with its log, build record and artifacts."""

import json
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING

from envgen import results
from envgen.errors import InputError
from envgen.model import Result, Run
from envgen.project_files import OutputDirectory
from envgen.source.snapshot import SourceVersion
from envgen.util.files import sha256_of, write_text
from envgen.util.text import listing

if TYPE_CHECKING:
    from envgen.downloads.recorder import Recorder
    from envgen.lockfile.downloads import Download

Key = Mapping[str, str]
"""The hash of each kind of input, by the words in which `-v` names it."""


def changes(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    """Name the inputs that differ."""
    return [name for name in {**new, **old} if old.get(name) != new.get(name)]


class ResultCache:
    def __init__(self, records: Path) -> None:
        self._directory = records / "passed"
        self._inputs = self._directory / "inputs.json"
        self.log = self._directory / "log"
        self.record = self._directory / "record.json"
        self.artifacts = self._directory / "artifacts"

    def why_missed(self, key: Key, source: SourceVersion, recorder: "Recorder") -> str | None:
        """Say why the result cannot be used, or give None if it can."""
        try:
            inputs = json.loads(self._inputs.read_bytes())
        except FileNotFoundError:
            return "its last run did not pass, or there was none"
        changed = changes(inputs["key"], key)
        changed += [
            name for name, old in inputs["read"].items() if source.incidental.get(name) != old
        ]
        changed += recorder.changed(self.downloads())
        return f"{listing(changed)} changed" if changed else None

    def load(self) -> Result | None:
        try:
            return results.read(self._directory / "result.json").results[0]
        except InputError:
            return None

    def downloads(self) -> list["Download"]:
        from envgen.lockfile.downloads import load_downloads

        return list(load_downloads(json.loads(self._inputs.read_bytes())["downloads"]).values())

    def fingerprint(self) -> str | None:
        """Give a hash that changes when another result is stored, or None if there is none."""
        try:
            return sha256_of(self._inputs) + sha256_of(self._directory / "result.json")
        except FileNotFoundError:
            return None

    def deliver_log(self, output: OutputDirectory, name: str) -> None:
        output.copy_in(results.log_of(name), self.log)

    def deliver_record(self, output: OutputDirectory, name: str) -> None:
        output.copy_in(results.record_of(name), self.record)

    def deliver_artifacts(self, output: OutputDirectory, name: str) -> None:
        directory = results.artifacts_of(name)
        output.remove(directory)
        for path in self.artifacts.rglob("*"):
            if path.is_file():
                output.copy_in(directory / path.relative_to(self.artifacts), path)

    def clear(self) -> None:
        shutil.rmtree(self._directory, ignore_errors=True)
        self._directory.mkdir(parents=True)

    def store(
        self,
        result: Result,
        log: IO[bytes],
        key: Key,
        source: SourceVersion,
        unread: Collection[str],
        downloads: Collection["Download"],
    ) -> None:
        from envgen.lockfile.downloads import dump_downloads

        log.seek(0)
        with self.log.open("wb") as copy:
            shutil.copyfileobj(log, copy)
        results.write(self._directory / "result.json", Run(expected={}, results=(result,)))
        read = {name: state for name, state in source.incidental.items() if name not in unread}
        inputs = {"key": key, "read": read, "downloads": dump_downloads(downloads)}
        write_text(self._inputs, json.dumps(inputs))
