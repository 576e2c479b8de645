"""The HTTP proxy that a step's programs talk to. It listens on no port of the host."""

import gzip
import io
import re
import shutil
import socket
import tempfile
import threading
from contextlib import AbstractContextManager, suppress
from http.server import BaseHTTPRequestHandler
from typing import IO, Any
from urllib.parse import urlsplit

from envgen.downloads import git_protocol, package_index, upstream
from envgen.downloads.session import DownloadSession
from envgen.downloads.upstream import FetchError
from envgen.errors import DownloadError
from envgen.fetch.access import Refused
from envgen.lockfile.downloads import GIT
from envgen.util import log
from envgen.util.concurrency import in_background

_LIST_REFS = "/info/refs?service=git-upload-pack"
_FETCH = "/git-upload-pack"
# scripts/relay.pl has git ask for these over HTTP.
_OTHER_SCHEMES = {
    "http://ssh.envgen.invalid/": "ssh://",
    "http://git.envgen.invalid/": "git://",
    "http://scp.envgen.invalid/": "git@",
}
_NOT_FORWARDED = re.compile(
    "(?i)host|connection|keep-alive|te|upgrade|expect|range|proxy-.*|if-.*|accept-encoding"
    "|transfer-encoding|content-length"
)
_MAX_BODY = 2**28
_HEARTBEAT = 8  # seconds; pip gives up after 15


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
        url = self._origin + self.path
        body = self._read_body()
        with tempfile.TemporaryFile() as answer:
            try:
                with self._heartbeat():
                    status, headers, contents = self._answer(url, body, answer)
            except (DownloadError, Refused) as error:
                log.traceback(error)
                status = upstream.status_of(error)
                headers, contents = {"Content-Type": "text/plain"}, answer
                answer.write(f"envgen: {error}\n".encode(errors="replace"))
                if status == 401:
                    headers["WWW-Authenticate"] = 'Basic realm="envgen"'
                elif status >= 500:  # the host has tried several times, so the client need not
                    status = 424
            with contents:
                self._send(status, headers, contents)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def _answer(
        self, url: str, body: bytes, scratch: IO[bytes]
    ) -> tuple[int, dict[str, str], IO[bytes]]:
        if not url.startswith(("http://", "https://")):
            raise FetchError("it is not a URL of a web server", 400)
        session, login = self._session, self.headers.get("Authorization", "")
        headers = {k: v for k, v in self.headers.items() if not _NOT_FORWARDED.fullmatch(k)}
        if url.endswith(_LIST_REFS):
            found = session.repository(_repository_url(url.removesuffix(_LIST_REFS)), login)
            scratch.write(git_protocol.advertisement(found.head, found.refs))
            return 200, {"Content-Type": "application/x-git-upload-pack-advertisement"}, scratch
        if url.endswith(_FETCH) and self.command == "POST":
            self._fetch_objects(_repository_url(url.removesuffix(_FETCH)), body, scratch)
            return 200, {"Content-Type": "application/x-git-upload-pack-result"}, scratch
        if self.command not in ("GET", "HEAD"):
            with session.unrecorded(self.command, url, headers, body) as response:
                shutil.copyfileobj(response.raw, scratch)
            kept = {k: v for k, v in response.headers.items() if not _NOT_FORWARDED.fullmatch(k)}
            return response.status_code, kept, scratch
        package = package_index.locked_url(session.store, url, self.headers.get("Accept", ""))
        if package and package.endswith("/"):
            scratch.write(package_index.render(url, session.package_files(package)))
            return 200, {"Content-Type": "text/html"}, scratch
        path, content_type = session.file(package or url, headers)
        return 200, {"Content-Type": content_type or "application/octet-stream"}, path.open("rb")

    def _fetch_objects(self, url: str, request: bytes, output: IO[bytes]) -> None:
        if self.headers.get("Content-Encoding") == "gzip":
            request = gzip.GzipFile(fileobj=io.BytesIO(request)).read(_MAX_BODY)
        if wants := git_protocol.wants(request):  # git probes with an empty request
            login, shallow = self.headers.get("Authorization", ""), git_protocol.is_shallow(request)
            store = self._session.repository_with(url, login, wants, shallow=shallow)
            store.upload_pack(request, output)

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

    def _heartbeat(self) -> AbstractContextManager[None]:
        """Keep a client waiting while the host fetches the whole file, which it checks first."""

        def beat(ended: threading.Event) -> None:
            with suppress(OSError):
                while not ended.wait(_HEARTBEAT) and self.request_version == "HTTP/1.1":
                    self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")

        return in_background(beat)

    def _send(self, status: int, headers: dict[str, str], contents: IO[bytes]) -> None:
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": str(contents.seek(0, 2))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            contents.seek(0)
            shutil.copyfileobj(contents, self.wfile, 2**18)


def _repository_url(url: str) -> str:
    for prefix, scheme in _OTHER_SCHEMES.items():
        if url.startswith(prefix):
            url = scheme + url.removeprefix(prefix)
    return GIT + url.rstrip("/")
