from pathlib import Path

import click

from envgen import workflow
from envgen.cli import options
from envgen.cli.progress import showing_progress
from envgen.errors import InputError
from envgen.model import Use
from envgen.workflow import Query

Versions = dict[str, dict[str, str]]
"""For each environment, the version of each package."""


@click.command("diff")
@click.argument("old", shell_complete=options.complete_name)
@click.argument("new", shell_complete=options.complete_name)
@options.file_option
@options.json_option
def command(old: str, new: str, file: Path | None, as_json: bool) -> int:
    """Show the version changes between two lock files or two environments."""
    from envgen.lockfile.queries import differences

    are_files = [Path(name).exists() and not Path(name).is_dir() for name in (old, new)]
    if all(are_files):
        before, after = _of_lock(Path(old)), _of_lock(Path(new))
    elif any(are_files) or old.endswith(".lock"):
        missing = new if are_files[0] else old
        raise InputError(f"{missing} is not a file.", "Give two lock files, or two environments.")
    else:
        before = {f"{old} -> {new}": _of_environment(old, file)}
        after = {f"{old} -> {new}": _of_environment(new, file)}
    sharing: dict[str, tuple[list[str], list[dict[str, str | None]]]] = {}
    for name in sorted(before.keys() & after.keys()):
        if changes := differences(before[name], after[name]):
            sharing.setdefault(str(changes), ([], changes))[0].append(name)
    added, removed = sorted(after.keys() - before.keys()), sorted(before.keys() - after.keys())
    if as_json:
        changed = [{"names": names, "changes": changes} for names, changes in sharing.values()]
        options.print_json({"changed": changed, "added": added, "removed": removed})
        return 0
    lines = [*(f"added {name}" for name in added), *(f"removed {name}" for name in removed)]
    for names, changes in sharing.values():
        lines.append(f"{', '.join(names)}:")
        lines += [
            f"  {c['package']}: {c['old'] or 'none'} -> {c['new'] or 'none'}" for c in changes
        ]
    click.echo("\n".join(lines) or "No version differs.")
    return 0


def _of_lock(path: Path) -> Versions:
    from envgen.lockfile.format import read
    from envgen.lockfile.queries import versions

    lock = read(path)
    return {
        f"{name} ({entry.request.platform})": versions(lock, entry)
        for entry in lock.entries.values()
        for name in entry.names
    }


def _of_environment(name: str, file: Path | None) -> dict[str, str]:
    from envgen.lockfile.queries import versions

    query = Query(names=[name], file=file, use=Use.PACKAGES)
    selection = query.select_one()
    with showing_progress() as progress:
        locked = workflow.lock_of(selection, query.settings(), progress)
    return versions(locked.lock, locked.solved(selection.environments[0]))
