"""The mirrors that a user has set for conda, pip and uv, in those programs' own files."""

import configparser
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml

from envgen.errors import InputError
from envgen.settings import mirror_variable

T = TypeVar("T")

_URL = re.compile(r"(https?://[^/\s]|file:/)\S*")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


def conda_channel(name: str) -> str | None:
    """Give the URL that conda would use for a channel, if the user has moved it."""
    urls, aliases = [], [os.environ.get("CONDA_CHANNEL_ALIAS", "").rstrip("/")]
    for own, alias in _read(_conda_files(), lambda text: _conda_urls(text, name), name):
        urls += own
        aliases.append(alias)
    urls += [f"{alias}/{name}" for alias in aliases]
    return next(filter(_URL.fullmatch, map(os.path.expandvars, urls)), None)


def python_indexes() -> Iterator[list[str]]:
    """For each file that sets a default index, give it and then that file's extra indexes."""
    for files, parse in ((_uv_files(), _uv_urls), (_pip_files(), _pip_urls)):
        for urls in _read(files, parse, "pypi"):
            if _URL.fullmatch(urls[0]):
                yield list(filter(_URL.fullmatch, urls))


def _read(names: Iterable[str], parse: Callable[[str], T], repository: str) -> Iterator[T]:
    for name in names:
        try:
            path = Path(os.path.expandvars(name)).expanduser()
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except (OSError, RuntimeError):  # no such file, or no home
            continue
        try:
            yield parse(text)
        except (*_MALFORMED, yaml.YAMLError, configparser.Error):
            # The parser's own message would quote a line, which may hold a password.
            raise InputError(
                f"{path} is malformed, so its mirror is not known.",
                f"Correct the file, or name the mirror in {mirror_variable(repository)}.",
            ) from None


def _config_home() -> str:
    return os.environ.get("XDG_CONFIG_HOME") or "~/.config"


def _conda_files() -> list[str]:
    """Like the other lists of files, this starts with the one that counts most."""
    folders = ("~/.conda", f"{_config_home()}/conda", "$CONDA_ROOT", "/etc/conda")
    files = ["$CONDARC", "$MAMBARC", "$CONDA_PREFIX/.condarc", "~/.mambarc", "~/.condarc"]
    return files + [f"{folder}/{name}" for folder in folders for name in ("condarc", ".condarc")]


def _conda_urls(text: str, name: str) -> tuple[list[str], str]:
    """Give the URLs that are set for a channel, and the one below which all channels lie."""
    config = yaml.safe_load(text) or {}

    def under(key: str) -> Any:
        return (config.get(key) or {}).get(name)

    own = [*(under("mirrored_channels") or ()), *(under("custom_multichannels") or ())]
    if root := under("custom_channels"):
        own.append(f"{root.rstrip('/')}/{name}")
    own += [url for url in config.get("channels") or () if url.rstrip("/").endswith(f"/{name}")]
    return [url.rstrip("/") for url in own], (config.get("channel_alias") or "").rstrip("/")


def _uv_files() -> list[str]:
    if os.environ.get("UV_CONFIG_FILE"):
        return ["$UV_CONFIG_FILE"]
    if os.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        return []
    return [f"{_config_home()}/uv/uv.toml", "/etc/xdg/uv/uv.toml", "/etc/uv/uv.toml"]


def _uv_urls(text: str) -> list[str]:
    config = tomllib.loads(text)
    config |= config.get("pip", {})
    indexes = [each for each in config.get("index", ()) if not each.get("explicit")]
    defaults = [each["url"] for each in indexes if each.get("default")]
    extras = [each["url"] for each in indexes if not each.get("default")]
    default = defaults[0] if defaults else config.get("index-url", "")
    return [url.strip() for url in (default, *extras, *config.get("extra-index-url", ()))]


def _pip_files() -> list[str]:
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return []
    mac = "/Library/Application Support/pip/pip.conf"
    own = [f"~{mac}", f"{_config_home()}/pip/pip.conf", "~/.pip/pip.conf"]
    if Path(named).is_file():
        own = [named]
    return [*own, "/etc/pip.conf", "/etc/xdg/pip/pip.conf", mac]


def _pip_urls(text: str) -> list[str]:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    config = {
        key.removeprefix("--").replace("_", "-"): value
        for section in ("global", "install")
        if parser.has_section(section)
        for key, value in parser.items(section)
    }
    return [config.get("index-url", "").strip(), *config.get("extra-index-url", "").split()]
