"""What may go to a cluster's worker, and what is taken from one."""

import io
import json
import tarfile
from types import SimpleNamespace

import pytest

from envgen import limits, matrix, results
from envgen.distributed import replies
from envgen.distributed.payload import unpack
from envgen.distributed.variables import Variables, is_protected
from envgen.errors import InputError
from envgen.lockfile.downloads import Download
from envgen.model import Result, Run
from envgen.project_files import OutputDirectory
from envgen.sandbox.options import RunOptions
from support import envgen
from support.projects import lay_out

URL = "https://example.org/a.zip"


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("tls://cluster.invalid:8786", True),
        ("wss://cluster.invalid", True),
        ("tcp://127.0.0.1:8786", True),
        ("localhost:8786", True),
        ("tcp://[::1]:8786", True),
        ("cluster.invalid:8786", False),
        ("ws://192.0.2.1:8786", False),
        ("tcp://0.0.0.0:8786", False),
        ("tcp://127.0.0.1.invalid:8786", False),
        ("tcp://cluster.invalid@localhost:8786", False),
        ("tcp://localhost/.invalid:8786", False),
        ("tcp://[", False),
    ],
)
def test_only_tls_and_loopback_are_protected(address, expected):
    assert is_protected(address) is expected


@pytest.fixture
def pretend_cluster(monkeypatch):
    """Give the addresses that a client is made for. Its one worker is on another machine."""
    asked = []

    class Client(io.BytesIO):
        def __init__(self, address, **_):
            asked.append(address)

        def nthreads(self):
            return {"tcp://worker.invalid:1": 1}

    monkeypatch.setattr("distributed.Client", Client)
    return asked


@pytest.mark.parametrize(
    ("scheduler", "refused", "connections"),
    [
        ("tcp://scheduler.invalid:1", "the scheduler is at tcp://scheduler.invalid:1", 0),
        ("scheduler.json", "the scheduler is at tcp://scheduler.invalid:2", 0),
        ("tcp://127.0.0.1:1", "a worker is at tcp://worker.invalid:1", 1),
    ],
)
def test_a_variable_is_not_sent_in_plain_text(
    tmp_path, pretend_cluster, scheduler, refused, connections
):
    files = {"scheduler.json": '{"address": "tcp://scheduler.invalid:2"}'}
    lay_out(tmp_path, files, test="true", pass_env=["WORD"])
    env = {"WORD": "made-up-value", "ENVGEN_ALLOW": "env:WORD"}
    said = envgen("test", "--cluster", scheduler, cwd=tmp_path, env=env, status=2).stderr
    assert refused in said and "tls://" in said and "made-up-value" not in said
    assert len(pretend_cluster) == connections


def test_with_no_value_to_send_any_address_will_do():
    Variables().require_safe_route("tcp://scheduler.invalid:1", "the scheduler")


def test_a_worker_that_joins_later_gets_the_values_only_by_a_protected_connection():
    from envgen.distributed.plugins import VariablesPlugin

    plugin = VariablesPlugin("Client-1", b"values")
    assert plugin.give(SimpleNamespace(peer_address="tls://192.0.2.1:1")) == b"values"
    assert plugin.give(SimpleNamespace(peer_address="tcp://192.0.2.1:1")) is None


@pytest.fixture
def receive(tmp_path):
    """Hand the client a reply that differs in some fields from that of a run that passed."""
    project = lay_out(tmp_path / "project", test="true")
    (selection,) = matrix.select([], project / "envgen.yaml", [])
    output = OutputDirectory(project / ".envgen")
    claimed = Result(
        name="../../other",
        toolchain={"compiler": "other"},
        status="failed",
        allowed=True,
        log=tmp_path / "host.log",
        reproduce="rm -r ~",
    )
    written = json.dumps(results.to_json(Run(expected={}, results=(claimed,)))).encode()

    def receive(**fields):
        reply = {"results": written, "log": b"the log", **fields}
        locked = {URL: Download(url=URL, sha256="a" * 64)}
        return replies.receive(reply, selection.environments[0], output, RunOptions(), locked)

    return receive


def test_a_worker_decides_only_the_outcome(receive, tmp_path):
    result, downloads = receive(artifacts=[("bin/tool", True, b"made")], record=b"{}")
    output = tmp_path / "project/.envgen"
    assert (result.name, result.status, result.allowed, downloads) == ("app", "failed", False, [])
    assert result.toolchain["compiler"] == "gcc-12" and result.reproduce == "envgen test app"
    assert result.log == output / "logs/app.log" and result.log.read_text() == "the log"
    assert (output / "artifacts/app/bin/tool").stat().st_mode & 0o7777 == 0o755
    assert (output / "logs/app.record.json").read_text() == "{}"
    receive()
    assert not (output / "logs/app.record.json").exists()


@pytest.mark.parametrize(
    "fields",
    [
        *(
            {"artifacts": [(name, False, b"")]}
            for name in ("../../logs/x", "/etc/x", "", ".", "a\0", "x" * 300, "a/" * 500 + "x")
        ),
        {"artifacts": [("setuid", 0o4755, b"")]},
        {"artifacts": [("large", False, bytes(2000))]},
        {"record": bytes(2000)},
        {"log": "text"},
        {"other": 1},
        {"results": b"[" * 100_000},
        {"results": b'{"version": 1, "expected": {}, "results": [], "rejected": []}'},
        {"downloads": b"[]"},
        {"downloads": b'{"file:///etc/passwd": {}}'},
        {"downloads": b'{"https://example.org/b.zip": {"size": 1e999}}'},
        {"downloads": json.dumps({URL: {"sha256": "b" * 64}}).encode()},
    ],
    ids=lambda fields: repr(fields)[:50],
)
def test_a_reply_that_is_out_of_bounds_is_an_error_and_writes_nothing(
    receive, tmp_path, monkeypatch, fields
):
    monkeypatch.setattr(limits, "WORKER_REPLY", 1000)
    result, downloads = receive(**fields)
    assert (result.name, result.status, downloads) == ("app", "error", None)
    assert "reply is refused" in result.findings[0].cause
    assert not (tmp_path / "project/.envgen").exists()


def archive_of(*members):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name, kind, target in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.mode = kind, str(target), 0o4777
            tar.addfile(member)
    return io.BytesIO(archive.getvalue())


def test_a_source_is_unpacked_with_its_links_and_no_special_mode(tmp_path):
    unpack(archive_of(("a/link", tarfile.SYMTYPE, "/work"), ("a/b", tarfile.REGTYPE, "")), tmp_path)
    assert str((tmp_path / "a/link").readlink()) == "/work"
    assert (tmp_path / "a/b").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize("way", ["up", "absolute", "link", "link in link", "hard link", "pipe"])
def test_an_archive_writes_nothing_outside_its_directory(tmp_path, way):
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    inside.mkdir()
    outside.mkdir()
    link = ("link", tarfile.SYMTYPE, outside)
    members = {
        "up": [("../outside/x", tarfile.REGTYPE, "")],
        "absolute": [(f"{outside}/x", tarfile.REGTYPE, "")],
        "link": [link, ("link/x", tarfile.REGTYPE, "")],
        "link in link": [link, ("link/x", tarfile.SYMTYPE, "y")],
        "hard link": [("x", tarfile.LNKTYPE, __file__)],
        "pipe": [("x", tarfile.FIFOTYPE, "")],
    }
    with pytest.raises((InputError, FileExistsError)):
        unpack(archive_of(*members[way]), inside)
    assert not list(outside.iterdir())
