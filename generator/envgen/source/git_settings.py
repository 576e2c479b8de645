"""The configuration that a repository has in a container. It names no program and no token."""

import os
from collections.abc import Iterable
from pathlib import Path

from envgen.consent import Consent, Grant
from envgen.secrets import redact
from envgen.source import checkout
from envgen.util import git_config, no_follow
from envgen.util.git import records
from envgen.util.git_config import Setting
from envgen.util.git_repository import CONTENT_SETTINGS, RULE_FILES, Repository

LFS = "lfs"
_LFS_COMMANDS = {
    "clean": "git-lfs clean -- %f",
    "smudge": "git-lfs smudge -- %f",
    "process": "git-lfs filter-process",
}
_LOCAL_SETTINGS = (
    *("core.logallrefupdates", "user.name", "user.email", "extensions.partialclone"),
    *("remote.*.fetch", "remote.*.promisor", "remote.*.partialclonefilter", "branch.*.merge"),
    *("submodule.active", "submodule.*.active", "submodule.*.branch", "submodule.*.ignore"),
)
_URL_SETTINGS = ("remote.*.url", "remote.*.pushurl", "branch.*.remote", "submodule.*.url")


def files(repository: Repository, mounted_at: str, more: Iterable[Setting]) -> dict[str, bytes]:
    """Make `config` and the files that it names, for a git directory that is mounted somewhere."""
    chosen = {"core.repositoryformatversion": "0", "core.bare": "false"}
    for setting in (*repository.users, *repository.local):
        if setting.name in CONTENT_SETTINGS:
            chosen[setting.name] = setting.value
    made = {}
    for name, default in RULE_FILES.items():
        if rules := _rules(repository, name):
            made[f"info/user-{default}"] = rules
            chosen[name] = f"{mounted_at}/info/user-{default}"
    settings = [Setting(name, value) for name, value in sorted(chosen.items())]
    for setting in repository.local:
        if "://" in setting.subsection:  # a fetch by URL makes a partial clone name a remote so
            continue
        if setting.pattern in _LOCAL_SETTINGS and "://" not in setting.value:
            settings.append(setting)
        elif setting.pattern in _URL_SETTINGS and (url := _public_url(setting.value)):
            settings.append(Setting(setting.name, url))
    return made | {"config": git_config.text_of([*settings, *more])}


def filtered_files(repository: Repository) -> dict[str, list[str]]:
    """List the tracked files of each filter that the host defines, if it has any."""
    names = set()
    for setting in (*repository.users, *repository.declared):
        if setting.pattern in ("filter.*.clean", "filter.*.smudge", "filter.*.process"):
            names.add(setting.subsection)
    if not names:
        return {}
    paths = repository.ask("ls-files", "-z") or b""
    asked = repository.ask("check-attr", "-z", "--stdin", "filter", given=paths, filters=True)
    fields = records(asked)
    found: dict[str, list[str]] = {}
    for path, name in zip(fields[::3], fields[2::3], strict=True):
        if name in names:
            found.setdefault(name, []).append(path)
    return found


def uses_lfs(source: Path) -> bool:
    repository = checkout.repository_of(source)
    return repository is not None and LFS in filtered_files(repository)


def required_filters(repository: Repository) -> list[Setting]:
    """Have git refuse to store or check out a file without its filter, whose command stays out."""
    settings = {}
    for setting in (*repository.users, *repository.declared):
        if setting.pattern in ("filter.*.clean", "filter.*.process") and setting.value:
            settings[f"filter.{setting.subsection}.required"] = "true"
    if f"filter.{LFS}.required" in settings:
        settings |= {f"filter.{LFS}.{key}": command for key, command in _LFS_COMMANDS.items()}
    return [Setting(name, value) for name, value in settings.items()]


def _public_url(url: str) -> str:
    """Take out the login, the query and the fragment. A helper's address may be a command."""
    if "::" in url.partition("/")[0] and "[" not in url:
        return ""
    if "://" not in url:
        login, at, rest = url.rpartition("@")
        return rest if at and ":" in login else url
    scheme, _, rest = url.partition("://")
    login, _, address = rest.rpartition("@")
    user = f"{login}@" if "ssh" in scheme and login.replace("-", "").isalnum() else ""
    return redact(f"{scheme}://{user}{address.partition('?')[0].partition('#')[0]}")


def _rules(repository: Repository, name: str) -> bytes | None:
    """Read the file that a setting names, unless only the checkout chose that file of the host."""
    directory = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
    default = Setting(name, str(directory / RULE_FILES[name]))
    users = [default, *(each for each in repository.users if each.name == name)][-1]
    chosen = [users, *(each for each in repository.local if each.name == name)][-1]
    top = repository.top
    path = Path(os.path.realpath(chosen.path_from(top)))
    is_users = chosen.path_from(top) == users.path_from(top)
    is_users &= not chosen.path_from(top).is_relative_to(top)  # there it may be a link
    is_inside = any(map(path.is_relative_to, (top, repository.own, repository.common)))
    if not (is_users or is_inside or Consent(top).allows(Grant("read", str(path)))):
        return None
    try:
        return no_follow.read_file(path, git_config.MAX_SIZE)
    except OSError:  # git too passes over it
        return None
