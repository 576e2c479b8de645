"""For fixtures: the recorder's proxy, with real clients and servers on loopback."""

import os
import socket
import subprocess
import threading
from dataclasses import replace
from types import SimpleNamespace

import requests

from envgen.downloads import proxy
from envgen.downloads.certificates import authority
from envgen.downloads.recorder import Recorder
from envgen.downloads.session import DownloadSession
from envgen.fetch import web
from envgen.fetch.store import Store
from envgen.secrets import Secrets
from envgen.settings import Settings
from support.upstream import Upstream


def upstream_servers(tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_HOME", str(tmp_path / "consent-home"))
    with Upstream(tmp_path / "servers/root") as servers:
        for name, value in servers.env.items():
            monkeypatch.setenv(name, value)
        web.session.cache_clear()  # it holds the certificate authorities
        yield servers
    web.session.cache_clear()


def proxied_step(tmp_path, servers):
    """Start a step's session over some locked downloads, in a new home."""
    (tmp_path / "authority.pem").write_bytes(authority().pem)
    listeners = []

    def step(locked=(), *, strict=False, home=None, offline=False, secrets=("s3cret",)):
        home = home or tmp_path / f"home-{len(listeners)}"
        home.mkdir(exist_ok=True)
        settings = Settings.from_environment(offline=offline, checkout=tmp_path / "checkout")
        store = Store(replace(settings, home=home), home)
        downloads = {each.url: replace(each, users=("a x",)) for each in locked}
        recorder = Recorder(None, downloads, store, locked=strict)
        own = DownloadSession(recorder, "a x", Secrets(secrets).mask)
        listeners.append(listener := socket.create_server(("127.0.0.1", 0)))

        def accept():
            while connection := next(iter(_accepted(listener)), None):
                threading.Thread(target=proxy.serve, args=[connection, own], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = requests.Session()
        client.trust_env, client.verify = False, str(tmp_path / "authority.pem")
        client.proxies = {"http": address, "https": address}

        def shell(script):
            variables = {"http_proxy": address, "https_proxy": address, "no_proxy": ""}
            variables["GIT_SSL_CAINFO"] = client.verify
            options = {"cwd": home, "env": os.environ | variables, "text": True}
            return subprocess.run(["sh", "-ec", script], capture_output=True, **options)

        return SimpleNamespace(
            session=own, get=client.get, post=client.post, shell=shell, home=home
        )

    yield step
    for listener in listeners:
        listener.shutdown(socket.SHUT_RDWR)


def _accepted(listener):
    try:
        return [listener.accept()[0]]
    except OSError:
        return []
