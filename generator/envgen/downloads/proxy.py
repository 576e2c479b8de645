"""The HTTP proxy that a step's programs talk to. It listens on no port of the host."""

import gzip
import io
import re
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.client import responses
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlsplit

from envgen.downloads import git_protocol, headers, upstream
from envgen.downloads.messages import CHUNK, Answer, Request
from envgen.downloads.session import DownloadSession
from envgen.downloads.upstream import FetchError
from envgen.errors import DownloadError
from envgen.fetch.access import Refused
from envgen.lockfile.downloads import GIT
from envgen.util import log

_LIST_REFS = "/info/refs?service=git-upload-pack"
_FETCH = "/git-upload-pack"
# scripts/relay.pl has git ask for these over HTTP.
_OTHER_SCHEMES = {
    "http://ssh.envgen.invalid/": "ssh://",
    "http://git.envgen.invalid/": "git://",
    "http://scp.envgen.invalid/": "git@",
}
_GITS_OWN_PROGRAM = re.compile(r"git/[\w.-]+")  # libraries put their names after such a version
_MAX_BODY = 2**28


def serve(connection: socket.socket, session: DownloadSession) -> None:
    """Answer the requests of one connection, and close it."""
    with connection, suppress(OSError, ValueError, KeyboardInterrupt):  # the client is gone
        _Handler(connection, session)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __init__(self, connection: socket.socket, session: DownloadSession, origin: str = ""):
        self._session, self._origin = session, origin
        server: Any = None
        super().__init__(connection, ("step", 0), server)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def do_CONNECT(self) -> None:
        """Stand in for an HTTPS server. The host verifies the real one when it fetches."""
        from envgen.downloads.certificates import authority

        host = urlsplit(f"//{self.path}").hostname or ""
        context = authority().context_for(host)
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        self.close_connection = True
        with context.wrap_socket(self.connection.dup(), server_side=True) as secure:
            _Handler(secure, self._session, f"https://{self.path.removesuffix(':443')}")
            secure.setblocking(False)
            with suppress(OSError):
                secure.unwrap()

    def do_GET(self) -> None:
        """Send an answer as it arrives, but for its last byte, which waits until all is checked."""
        sent = headers.forwarded(dict(self.headers.items()))
        request = Request(self._origin + self.path, sent, self.command, self._read_body())
        self._last_byte = b""
        try:
            with self._answer(request) as answer, suppress(OSError):  # the client may hang up
                self._send(answer)
        except (DownloadError, Refused) as error:
            log.traceback(error)
            if self._last_byte:  # it is too late for a status
                self.close_connection = True
                return
            self._send(_answer_for(error))
        self.wfile.write(self._last_byte)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    @contextmanager
    def _answer(self, request: Request) -> Iterator[Answer]:
        url, repositories = request.url, self._session.repositories
        login = headers.value_of(request.headers, "Authorization")
        if not url.startswith(("http://", "https://")):
            raise FetchError("it is not a URL of a web server", 400)
        if url.endswith(_LIST_REFS):
            found = repositories.refs(_repository_url(url.removesuffix(_LIST_REFS)), login)
            # git asks for no commit by its hash from a repository that lists nothing.
            unnamed = {f"refs/envgen/{commit}": commit for commit in found.commits}
            refs = git_protocol.advertisement(found.head, found.refs or unnamed)
            yield Answer.of(refs, "application/x-git-upload-pack-advertisement")
        elif url.endswith(_FETCH) and request.method == "POST":
            body, repository = request.body, _repository_url(url.removesuffix(_FETCH))
            if self.headers.get("Content-Encoding") == "gzip":
                body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(_MAX_BODY)
            is_traced = bool(_GITS_OWN_PROGRAM.fullmatch(self.headers.get("User-Agent", "")))
            with tempfile.TemporaryFile() as pack:
                repositories.upload_pack(repository, login, body, pack, is_traced=is_traced)
                fields = [
                    ("Content-Type", "application/x-git-upload-pack-result"),
                    ("Content-Length", str(pack.seek(0, 2))),
                ]
                pack.seek(0)
                yield Answer(200, fields, iter(partial(pack.read, CHUNK), b""))
        else:
            with self._session.answer(request) as answer:
                yield answer

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._read(int(self.headers.get("Content-Length", 0)), 0)
        body = b""
        while size := int(self.rfile.readline(100).partition(b";")[0], 16):
            body += self._read(size, len(body))
            self.rfile.readline(100)
        self.rfile.readline(100)
        return body

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= _MAX_BODY - so_far:
            raise ValueError("the request is too large")
        return self.rfile.read(size)

    def _send(self, answer: Answer) -> None:
        status, fields = answer.status, list(answer.fields)
        is_read = self.command in ("GET", "HEAD")
        if status == 200 and is_read and headers.is_unmodified(dict(self.headers), answer.headers):
            status = 304
        has_body = self.command != "HEAD" and status not in (204, 304)
        is_chunked = has_body and not headers.value_of(answer.headers, "Content-Length")
        if is_chunked and self.request_version != "HTTP/1.1":
            is_chunked, self.close_connection = False, True
        elif is_chunked:
            fields.append(("Transfer-Encoding", "chunked"))
        lines = [f"HTTP/1.1 {status} {responses.get(status, '')}"]
        lines += [f"{name}: {' '.join(value.splitlines())}" for name, value in fields]
        self._write("\r\n".join([*lines, "", ""]).encode("latin-1", "replace"))
        for chunk in filter(None, answer.body if has_body else ()):
            self._write(b"%x\r\n%s\r\n" % (len(chunk), chunk) if is_chunked else chunk)
        if is_chunked:
            self._write(b"0\r\n\r\n")

    def _write(self, data: bytes) -> None:
        before, self._last_byte = self._last_byte, data[-1:]
        self.wfile.write(before + data[:-1])


def _answer_for(error: DownloadError | Refused) -> Answer:
    text = f"envgen: {error}\n".encode(errors="replace")
    answer = Answer.of(text, "text/plain", upstream.status_of(error))
    if answer.status != 401:
        return answer
    return Answer(401, [*answer.fields, ("WWW-Authenticate", 'Basic realm="envgen"')], [text])


def _repository_url(url: str) -> str:
    for prefix, scheme in _OTHER_SCHEMES.items():
        if url.startswith(prefix):
            url = scheme + url.removeprefix(prefix)
    return GIT + url.rstrip("/")
