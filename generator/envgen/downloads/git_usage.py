"""Which of a repository's refs a project used, by the trace that git keeps of its commands.

A clone fetches every branch and tag, so the server's side cannot tell. Pure.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from envgen.lockfile.downloads import GIT, Download
from envgen.secrets import without_credentials

EVENTS = r'^\{"event":"(start|cmd_name|def_param)"'
"""Finds the lines of a trace that matter."""

_LISTS_REFS = ("tag", "branch", "for-each-ref", "ls-remote", "name-rev", "show-branch")
_ALL_REFS = ("--all", "--branches", "--remotes", "--mirror", "--contains", "--stdin", "--batch")
_CHECKS_OUT = ("clone", "checkout", "switch", "reset", "worktree", "archive")
_CHECKS_NO_HEAD_OUT = re.compile(r"-n|--no-checkout|-b.*|--branch.*|--bare")
_USUAL = re.compile(r"HEAD|refs/(heads|tags)/.*")


@dataclass
class GitCommand:
    name: str = ""
    words: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)  # of the remotes of the repository that it ran in
    is_inner: bool = False  # git itself ran it


def parse_trace(text: str) -> list[GitCommand]:
    """Read the events of git's trace2. A step may have written anything there."""
    commands: dict[str, GitCommand] = {}
    for line in text.splitlines():
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            event = json.loads(line)
            command = commands.setdefault(event["sid"], GitCommand(is_inner="/" in event["sid"]))
            if event["event"] == "start":
                command.words = [str(word) for word in event["argv"][1:]]
            elif event["event"] == "cmd_name":
                command.name = str(event["name"])
            elif event["event"] == "def_param":
                command.urls.append(str(event["value"]))
    return list(commands.values())


def commands_in(url: str, commands: Iterable[GitCommand]) -> list[GitCommand]:
    """Keep the commands that name a repository, or ran in a clone of it."""
    wanted = _plain(url.removeprefix(GIT))
    return [each for each in commands if wanted in map(_plain, (*each.urls, *each.words))]


def strays(urls: Iterable[str], commands: Collection[GitCommand]) -> list[GitCommand]:
    """Keep the commands of none of some repositories. They may have run in a copy of any."""
    placed = {id(each) for url in urls for each in commands_in(url, commands)}
    return [each for each in commands if id(each) not in placed]


def only_listed(listed: Download, commands: Collection[GitCommand]) -> Download:
    """Give the entry of a repository from which nothing was fetched."""
    usual = {name: each for name, each in listed.refs.items() if _USUAL.fullmatch(name)}
    return replace(listed, refs=usual | named_refs(listed.refs, _revisions(commands)))


def narrowed(
    fetched: Download,
    listed: Download,
    wants: Collection[str],
    commands: Collection[GitCommand],
    stray_commands: Collection[GitCommand],
    history: Callable[[Collection[str]], set[str]],
) -> Download:
    """Keep the refs that commands named, and the tags in their history, which `describe` reads."""
    words = _revisions([*commands, *stray_commands])
    named = named_refs(fetched.refs, words)
    usual = {name: each for name, each in fetched.refs.items() if _USUAL.fullmatch(name)}
    only_there = set(wants) - set(usual.values())
    others = {name: each for name, each in fetched.refs.items() if each in only_there}
    whole = replace(fetched, refs=usual | others | named)
    if any(each.name == "ls-remote" for each in commands):
        whole = replace(whole, refs={**only_listed(listed, commands).refs, **whole.refs})
    if not commands:
        return whole

    everything = history(set(wants))
    commits = {each for word in words if (each := _commit(word, everything))}
    checked_out = _checked_out(whole.refs, commands, everything)
    whole = replace(whole, checked_out=checked_out)
    if any(map(_lists_refs, commands)):
        return whole
    kept = named | others | refs_among(whole.refs, commits)
    default = named_refs(whole.refs, ["HEAD", whole.head])
    if not kept or any(map(_uses_head, commands)) or not commits <= history(set(kept.values())):
        kept |= default
    reached = history({*kept.values(), *whole.commits}) if kept or whole.commits else set()
    if not reached or not commits <= reached:
        return whole
    tags = {name: each for name, each in whole.refs.items() if name.startswith("refs/tags/")}
    kept |= refs_among(tags, reached)
    return replace(whole, refs=kept, head=whole.head if "HEAD" in kept else "")


def refs_among(refs: Mapping[str, str], commits: Collection[str]) -> dict[str, str]:
    """Keep the refs that lead to one of some commits."""
    return {
        name: object_id
        for name, object_id in refs.items()
        if refs.get(name.removesuffix("^{}") + "^{}", object_id) in commits
    }


def named_refs(refs: Mapping[str, str], words: Iterable[str]) -> dict[str, str]:
    """Keep the refs that some words name, each tag with its commit."""
    names = {name for word in words for name in _names_for(word)}
    return {name: each for name, each in refs.items() if name.removesuffix("^{}") in names}


def _names_for(word: str) -> list[str]:
    short = re.sub(r"^((refs/)?remotes/[^/]+|origin)/", "", word)
    return [short, f"refs/{word}", f"refs/tags/{word}", f"refs/heads/{short}"]


def _revisions(commands: Iterable[GitCommand]) -> list[str]:
    """List the words that may name a revision. HEAD is the clone's own, so it names no ref."""
    found = []
    for word in (word for command in commands for word in command.words):
        found += re.split(r"\.\.\.?|[=:^~+]|^-b(?=.)", word)
    return [word for word in found if word and word != "HEAD"]


def _commit(word: str, commits: Collection[str]) -> str | None:
    if not re.fullmatch(r"[0-9a-f]{6,40}", word):
        return None
    return word if word in commits else next((c for c in commits if c.startswith(word)), None)


def _checked_out(
    refs: Mapping[str, str], commands: Iterable[GitCommand], commits: Collection[str]
) -> tuple[str, ...]:
    """Find what was checked out last."""
    last = "HEAD" if "HEAD" in refs else ""
    for command in commands:
        for word in _revisions([command]) if command.name in _CHECKS_OUT else ():
            named = [name for name in _names_for(word) if name in refs]
            last = named[0] if named else _commit(word, commits) or last
    return (last,) if last else ()


def _uses_head(command: GitCommand) -> bool:
    if command.name == "clone":
        return not any(map(_CHECKS_NO_HEAD_OUT.fullmatch, command.words))
    is_asked_for = command.name in ("fetch", "pull") and "HEAD" in command.words
    return is_asked_for or any(word.endswith("/HEAD") for word in command.words)


def _lists_refs(command: GitCommand) -> bool:
    if command.is_inner:
        return False
    if command.name == "show-ref":
        return command.words[-1].startswith("-") or command.words[-1] == "show-ref"
    if command.name in ("rev-list", "log") and any(w.startswith("--tags") for w in command.words):
        return True
    return command.name in _LISTS_REFS or any(word.startswith(_ALL_REFS) for word in command.words)


def _plain(url: str) -> str:
    return without_credentials(url).rstrip("/").removesuffix(".git")
