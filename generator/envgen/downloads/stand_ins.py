"""The newer index that a --locked run took for a locked one, so that a rerun needs no server."""

import json
from pathlib import Path

from envgen import paths
from envgen.fetch.store import Store
from envgen.lockfile.downloads import Download, dump_downloads, load_downloads
from envgen.util.files import digest, write_text


def find(store: Store, locked: Download) -> Download | None:
    try:
        newer = load_downloads(json.loads(_path(store, locked).read_bytes()))[locked.url]
    except (OSError, ValueError, KeyError):
        return None
    return newer if not newer.sha256 or store.has(newer.sha256) else None


def remember(store: Store, locked: Download, newer: Download) -> None:
    write_text(_path(store, locked), json.dumps(dump_downloads([newer])))


def _path(store: Store, locked: Download) -> Path:
    """Each checkout has its own, since an index may have needed a login."""
    name = digest(str(store.settings.checkout), locked.url, locked.sha256)
    return paths.indexes(store.settings.home) / "stand-ins" / name
