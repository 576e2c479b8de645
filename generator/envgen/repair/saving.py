"""Writing the changes that helped into the matrix file, as the user has it by then."""

from dataclasses import dataclass, replace

from envgen import project_files
from envgen.config.editing import Uneditable, value_at
from envgen.errors import InputError, describe_os_error
from envgen.repair.changes import Change
from envgen.repair.guesses import Guesses
from envgen.repair.matrix_file import Draft, MatrixFile
from envgen.repair.trials import Trials, read_lock


@dataclass(frozen=True, kw_only=True)
class Saved:
    before: MatrixFile
    draft: Draft  # what the file holds now
    conflicts: list[str]  # each change that helped and is not written, with the reason

    @property
    def diff(self) -> str:
        return self.before.diff(self.draft.text)


def save(trials: Trials, guesses: Guesses) -> Saved:
    """Write the kept changes and their lock. Where the user has edited either, that edit wins."""
    kept = trials.kept
    saved = Saved(before=trials.file, draft=kept, conflicts=[])
    while not saved.before.is_current():
        saved = _merged(trials, guesses)
    if saved.diff:
        project_files.write(saved.before.path, saved.draft.text.encode(saved.before.encoding))
    lock_path = trials.file.matrix.lock_path
    has_changes = bool(saved.diff) or len(saved.conflicts) < len(kept.changes)
    is_untouched = read_lock(lock_path) == trials.first.lock
    if has_changes and is_untouched and kept.lock and kept.lock != trials.first.lock:
        project_files.write(lock_path, kept.lock)
    return saved


def _merged(trials: Trials, guesses: Guesses) -> Saved:
    """Make each kept change that the file, as it is now, has room for."""
    original, now = trials.file, _read_again(trials)
    draft, conflicts = now.with_changes(()), []
    for change in trials.kept.changes:
        if _is_written(change, now):
            continue
        moved = replace(change, users=now.indexes_like(change.users, original))
        try:
            _require_room(moved, original, now, guesses)
            draft = now.with_changes((*draft.changes, moved))
        except InputError as error:
            conflicts.append(f"{change}: {error}")
    return Saved(before=now, draft=draft, conflicts=conflicts)


def _read_again(trials: Trials) -> MatrixFile:
    try:
        return trials.file.read_again()
    except OSError as error:
        cause = describe_os_error(error)
    except InputError as error:
        cause = str(error)
    trials.abandon()
    lines = [cause]
    if diff := trials.file.diff(trials.kept.text):
        lines += ["So --fix did not write these changes, which had helped:", diff]
    raise InputError(
        f"{trials.file.path} was changed while --fix ran, and cannot be used now:",
        evidence="\n".join(lines),
    )


def _is_written(change: Change, file: MatrixFile) -> bool:
    """Tell whether the user has made the same change."""
    written, wanted = _items(value_at(file.text, change.keys)), _items(change.value)
    return change.value in written if change.appends else written == wanted


def _items(value: object) -> tuple[object, ...]:
    if value is None:
        return ()
    return value if isinstance(value, tuple) else (value,)


def _require_room(change: Change, original: MatrixFile, now: MatrixFile, guesses: Guesses) -> None:
    if not change.users:
        raise Uneditable("the environments that needed it are gone")
    was, written = (value_at(file.text, change.keys) for file in (original, now))
    if not change.appends and written != was:
        raise Uneditable(f"you have changed `{'.'.join(change.keys)}`")
    for index in sorted(change.users):
        if objection := guesses.constraints(now, index).objection(change):
            raise Uneditable(objection)
