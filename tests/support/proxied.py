"""For fixtures: the recorder's proxy, with real clients and servers on loopback."""

import json
import os
import socket
import subprocess
import threading
from dataclasses import replace
from types import SimpleNamespace

import requests

from envgen.downloads import proxy
from envgen.downloads.certificates import authority
from envgen.downloads.git_usage import parse_trace
from envgen.downloads.recorder import Recorder
from envgen.downloads.session import DownloadSession
from envgen.fetch import web
from envgen.fetch.store import Store
from envgen.lockfile.downloads import dump_downloads, load_downloads
from envgen.secrets import Secrets
from envgen.settings import Settings
from support.upstream import Upstream

_TRUST = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "PIP_CERT",
    "CARGO_HTTP_CAINFO",
)


def upstream_servers(tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_HOME", str(tmp_path / "consent-home"))
    with Upstream(tmp_path / "servers/root") as servers:
        for name, value in servers.env.items():
            monkeypatch.setenv(name, value)
        web.session.cache_clear()  # it holds the certificate authorities
        yield servers
    web.session.cache_clear()


def routed_servers(tmp_path, monkeypatch):
    """Servers that are no mirrors: the host asks for each URL as it is."""
    for servers in upstream_servers(tmp_path, monkeypatch):
        monkeypatch.delenv("ENVGEN_REWRITE")
        for name, value in servers.routes.items():
            monkeypatch.setenv(name, value)
        yield servers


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

        def shell(script, cwd=home):
            trace = home / "git-trace"
            variables = {"http_proxy": address, "https_proxy": address, "no_proxy": ""}
            variables |= {
                "GIT_TRACE2_EVENT": str(trace),
                "GIT_TRACE2_CONFIG_PARAMS": "remote.*.url",
            }
            done = run_client(script, cwd, client.verify, variables)
            own.settle(30)
            own.repositories.commands = parse_trace(trace.read_text()) if trace.exists() else ()
            return done

        def lock():
            """What was downloaded, as it is read back from a lock."""
            own.settle(30)
            return list(load_downloads(json.loads(text_of(own.downloads()))).values())

        methods = {"get": client.get, "head": client.head, "post": client.post}
        return SimpleNamespace(session=own, shell=shell, lock=lock, home=home, **methods)

    yield step
    for listener in listeners:
        listener.shutdown(socket.SHUT_RDWR)


def text_of(downloads):
    return json.dumps(dump_downloads(downloads), indent=1)


def run_client(script, folder, certificates, variables):
    """Run a script with a home of its own, and with none of this machine's settings."""
    home = folder.with_name(f"{folder.name}-user")
    home.mkdir(exist_ok=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
    env |= {"PIP_CONFIG_FILE": os.devnull, "UV_NO_CONFIG": "1"}
    env |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}  # as in a step
    env |= dict.fromkeys(_TRUST, str(certificates)) | variables
    options = {"cwd": folder, "env": env, "stdin": subprocess.DEVNULL, "text": True}
    return subprocess.run(["sh", "-ec", script], capture_output=True, **options)


def _accepted(listener):
    try:
        return [listener.accept()[0]]
    except OSError:
        return []
