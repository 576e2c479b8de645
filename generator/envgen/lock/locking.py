"""Bringing a matrix's lock up to date, and changing as little of it as can be."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from envgen.concurrency import exclusive
from envgen.errors import BuildError, DownloadError, EnvgenError, InputError, Unsolvable
from envgen.files import digest, write_text
from envgen.lock import format as lock_format
from envgen.lock.inspection import check_forbidden, staleness
from envgen.lock.model import PIP, Entry, Item, Lock
from envgen.lock.request import Request
from envgen.lock.supply import Supply
from envgen.model import Environment, Matrix, Selection

EVERYTHING = "*"


@dataclass(frozen=True)
class Locked:
    """A lock, and why some requests are not in it."""

    lock: Lock
    failures: Mapping[str, EnvgenError] = field(default_factory=dict)  # by request key

    def solved(self, environment: Environment) -> Entry:
        """The environment's entry. Raises what kept it from being locked or solved."""
        key = Request.of(environment.recipe).key
        if key in self.failures:
            raise self.failures[key]
        entry = self.lock.entries[key]
        if entry.rejected:
            raise Unsolvable(entry.rejected)
        return entry


def lock_path(matrix: Matrix, home: Path) -> Path:
    if not matrix.shipped:
        return matrix.path.with_suffix(".lock")
    if matrix.path.parent.samefile(Path(__file__).parents[1] / "shipped"):
        return home / "locks" / f"{matrix.path.stem}.lock"
    return home / "locks" / f"{digest(str(matrix.path))}.lock"  # a user's, varied for one run


def remember(path: Path, home: Path) -> None:
    """Note that a lock is in use, so that `prune` keeps what it needs."""
    note = home / "known-locks" / digest(str(path.absolute()))
    if not note.exists():
        write_text(note, str(path.absolute()))


def known_locks(home: Path) -> Iterator[Lock]:
    """The locks that have been used with this home and are still there."""
    for note in sorted((home / "known-locks").glob("[!.]*")):
        yield lock_format.read(Path(note.read_text("utf-8")))


def obtain(selection: Selection, supply: Supply, *, locked: bool = False) -> Locked:
    """A lock that holds the selection. With `locked`, only the one that is there will do."""
    home = supply.engine.settings.home
    return existing(selection, home, locked=locked) or relock(selection, supply)


def existing(selection: Selection, home: Path, *, locked: bool) -> Locked | None:
    """The lock as it stands, if it holds the selection."""
    matrix = selection.matrix
    path = lock_path(matrix, home)
    lock = lock_format.read(path)
    if locked and not path.exists():
        raise InputError(f"--locked needs {path}, which does not exist. Run `envgen lock`.")
    if locked and (changes := staleness(lock, _to_lock(selection), complete=not matrix.shipped)):
        listed = "".join(f"\n  {change}" for change in changes)
        raise InputError(f"{path} is stale:{listed}\nRun `envgen lock`, and commit the result.")
    if any(Request.of(e.recipe).key not in lock.entries for e in selection.environments):
        return None
    check_forbidden(lock, selection.environments)
    remember(path, home)
    return Locked(lock)


def relock(
    selection: Selection, supply: Supply, *, update: Collection[str] = (), replan: bool = False
) -> Locked:
    """Lock what is new, and move the packages named in `update`, or EVERYTHING."""
    home = supply.engine.settings.home
    path = lock_path(selection.matrix, home)
    environments = _to_lock(selection)
    remember(path, home)
    with exclusive(home, f"lock-{digest(str(path.resolve()))}"):
        previous = lock_format.read(path)
        present = {file.name for file in previous.files()} | {EVERYTHING}
        if unknown := sorted(set(update) - present):
            raise InputError(f"{path} has no package {', '.join(unknown)} to update.")
        if selection.matrix.shipped and (update or replan):  # its other entries share the base
            previous = _only(previous, {Request.of(e.recipe).key for e in environments})
        result = _revise(previous, environments, supply, set(update), replan)
        if result.failures and (update or replan):
            raise next(iter(result.failures.values()))
        others = _others(previous, result.lock, environments, selection.matrix.shipped)
        lock = Lock(
            bases={**others.bases, **result.lock.bases},
            entries={**others.entries, **result.lock.entries},
        )
        check_forbidden(lock, environments)
        text = lock_format.dumps(lock)
        if lock.entries and not (path.exists() and path.read_text("utf-8") == text):
            write_text(path, text)
    return Locked(lock, result.failures)


def _to_lock(selection: Selection) -> Sequence[Environment]:
    """A project's lock is whole. A shipped matrix's grows with what is asked of it."""
    return selection.environments if selection.matrix.shipped else selection.matrix.environments


def _only(lock: Lock, keys: Collection[str]) -> Lock:
    entries = {key: entry for key, entry in lock.entries.items() if key in keys}
    bases = {entry.request.base_key: lock.base_of(entry) for entry in entries.values()}
    return Lock(bases=bases, entries=entries)


def _others(previous: Lock, new: Lock, environments: Sequence[Environment], shipped: bool) -> Lock:
    """The entries that stay though this run does not ask for them: those that a colleague's
    machine locked for its own platform, and all of a shipped matrix's."""
    platforms = {environment.recipe.platform for environment in environments}
    names = {environment.name for environment in environments}
    keys = {
        key
        for key, entry in previous.entries.items()
        if shipped or (entry.request.platform not in platforms and names & set(entry.names))
    }
    return _only(previous, keys - new.entries.keys())


def _reusable(entry: Entry, update: Collection[str]) -> Iterator[Item]:
    """What an entry holds that a new solution should keep."""
    if EVERYTHING not in update:
        extra = [
            *((PIP, file) for file in entry.pip_build),
            *(("", f) for f in [entry.installer] if f),
        ]
        yield from (item for item in (*extra, *entry.items()) if item[1].name not in update)


def _revise(
    previous: Lock,
    environments: Iterable[Environment],
    supply: Supply,
    update: set[str],
    replan: bool,
) -> Locked:
    from envgen.fetch.conda import Channel
    from envgen.lock.plan import plan
    from envgen.lock.resolve import Answer, Question, Resolver

    by_base: dict[str, dict[str, list[Environment]]] = defaultdict(lambda: defaultdict(list))
    for environment in environments:
        request = Request.of(environment.recipe)
        by_base[request.base_key][request.key].append(environment)
    channel = Channel(supply.store, fresh=bool(update))
    bases, entries = {}, {}
    failures: dict[str, EnvgenError] = {}
    for base_key, sharing in by_base.items():
        before = {k: e for k, e in previous.entries.items() if e.request.base_key == base_key}
        base = previous.bases.get(base_key)
        resolver = Resolver(
            supply=supply,
            channel=channel,
            base=base,
            locked={item for entry in before.values() for item in _reusable(entry, update)},
        )
        if EVERYTHING in update:
            resolver.base = None
        elif base and update & {file.name for file in base.packages}:
            resolver.base = None
            resolver.bootstrapped_from = [f for f in base.packages if f.name not in update]
        questions = []
        found: dict[str, Entry] = {}
        for key, users in sharing.items():
            old = before.get(key)
            moves = old and update and (old.rejected or update & {f.name for f in old.files()})
            if old and resolver.base and not moves and not replan:
                found[key] = old
                continue
            # An environment whose request has changed is known by its name.
            old = old or next((e for e in before.values() if users[0].name in e.names), None)
            own = list(_reusable(old, update)) if old else []
            recipe = users[0].recipe
            questions.append(Question(recipe=recipe, request=Request.of(recipe), own=own))
        if questions:
            try:
                outcomes = resolver.resolve(questions)
            except (DownloadError, BuildError) as error:
                outcomes = dict.fromkeys((question.request.key for question in questions), error)
            answers = {key: a for key, a in outcomes.items() if isinstance(a, Answer)}
            failures |= {key: e for key, e in outcomes.items() if isinstance(e, EnvgenError)}
            supply.progress.done(
                questions[0].recipe.base.name, f"locked {len(answers)} of {len(questions)}"
            )
            wants = {key: answer.want for key, answer in answers.items() if answer.want}
            chains = plan(wants, [] if replan else [entry.layers for entry in before.values()])
            found |= {
                key: replace(a.entry, layers=chains.get(key, ())) for key, a in answers.items()
            }
        if found and resolver.base:
            bases[base_key] = resolver.base
        for key, entry in found.items():
            entries[key] = replace(entry, names=tuple(sorted(user.name for user in sharing[key])))
    return Locked(Lock(bases=bases, entries=entries), failures)
