"""Carrying a container's connections to the proxy over the streams of one command.

So a container needs no network to download, and the engine may be remote or rootless. Each frame
is a connection's number, a length and that many bytes. An empty one ends the connection.
sandbox/scripts/relay.pl is the other end.
"""

import resource
import socket
import struct
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from envgen.downloads import proxy
from envgen.downloads.session import DownloadSession
from envgen.engine.containers import Container
from envgen.errors import EngineError
from envgen.util import log
from envgen.util.concurrency import cancellable

_HEADER = struct.Struct("!II")
_OPEN_FILES = 10240  # the most that macOS grants


@contextmanager
def relay(box: Container, session: DownloadSession) -> Iterator[None]:
    """Have the commands that start during this block download through `session`."""
    _allow_many_open_files()
    engine, pipe = box.engine, subprocess.PIPE
    command = [*engine.cli, "exec", "-i", "--user=0:0", box.id, "/envgen/relay"]
    log.command(command)
    with subprocess.Popen(
        command, env=engine.cli_env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as process:
        assert process.stdin and process.stdout and process.stderr
        with cancellable(process.kill):
            ready = process.stdout.read(_HEADER.size)
        if ready != bytes(_HEADER.size):
            process.kill()
            said = (ready + process.stdout.read() + process.stderr.read()).decode(errors="replace")
            raise EngineError(
                "The container's route for downloads did not start:", evidence=said.strip()
            )
        connections = _Connections(process.stdin, session)
        reader = threading.Thread(target=connections.receive, args=[process.stdout], daemon=True)
        reader.start()
        try:
            yield
        finally:
            connections.send(0, b"")  # which ends the relay
            with suppress(subprocess.TimeoutExpired, OSError):
                process.stdin.close()
                process.wait(10)
            process.kill()
            reader.join()
            session.note_refusals()


def _allow_many_open_files() -> None:
    """Each download takes several. uv makes 50 at once, and macOS starts with a limit of 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class _Connections:
    def __init__(self, output: IO[bytes], session: DownloadSession) -> None:
        self._output, self._session = output, session
        self._guard = threading.Lock()

    def send(self, number: int, data: bytes) -> None:
        with self._guard, suppress(OSError, ValueError):  # the container may be gone
            self._output.write(_HEADER.pack(number, len(data)) + data)
            self._output.flush()

    def receive(self, frames: IO[bytes]) -> None:
        open_ends: dict[int, socket.socket] = {}
        while len(header := frames.read(_HEADER.size)) == _HEADER.size:
            number, length = _HEADER.unpack(header)
            data = frames.read(min(length, 2**20))
            if data and number not in open_ends:
                open_ends[number] = self._connect(number)
            with suppress(OSError, KeyError):
                if data:
                    open_ends[number].sendall(data)
                else:
                    open_ends.pop(number).shutdown(socket.SHUT_RDWR)
        for end in open_ends.values():
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _connect(self, number: int) -> socket.socket:
        ours, theirs = socket.socketpair()

        def send_answers() -> None:
            with ours, suppress(OSError):
                while data := ours.recv(2**18):
                    self.send(number, data)
            self.send(number, b"")

        threading.Thread(target=proxy.serve, args=[theirs, self._session], daemon=True).start()
        threading.Thread(target=send_answers, daemon=True).start()
        return ours
