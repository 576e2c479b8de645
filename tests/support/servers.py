"""Real servers on loopback."""

import functools
import select
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from support.tools import debian_tool

LOGIN = {"Username": "ci", "Secret": "sesame"}
_HTPASSWD = "ci:$2b$04$nXz6FOwMsd7fcVSC.xbTDOKOcdxfX3G0WZ4d7vmkTiGZE9JjWTZPK\n"


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.server.closing.is_set():  # a connection that was kept must not outlive it
            self.close_connection = True
            return
        self.server.requests.append(self)
        self.asked = self.path
        self.path = urlsplit(self.path).path  # a proxy is asked for a whole address
        if not self.server.intercept(self):
            super().do_HEAD() if self.command == "HEAD" else super().do_GET()

    do_HEAD = do_POST = do_GET

    def do_CONNECT(self):
        """Pass bytes on, unread, to the port on loopback that `server.tunnels` has for a name."""
        self.close_connection = True
        if self.path not in self.server.tunnels:
            self.answer(502)
            return
        with socket.create_connection(("127.0.0.1", self.server.tunnels[self.path])) as far:
            self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while not self.server.closing.is_set():
                for end in select.select(list(other), [], [], 0.1)[0]:
                    if not (data := end.recv(2**16)):
                        return
                    other[end].sendall(data)

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)
        return True

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, tls=None):
    """Serve a folder. `server.intercept(request)` may answer instead, by returning True."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
    server.requests, server.intercept = [], lambda request: False
    server.closing, server.tunnels = threading.Event(), {}
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def registry(folder, *, login=False):
    """Debian's docker-registry, which may ask for LOGIN. Yields its host and port."""
    port = free_port()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yml").write_text(
        f"version: 0.1\nlog: {{level: error, accesslog: {{disabled: true}}}}\n"
        f"storage: {{filesystem: {{rootdirectory: {folder}/data}}}}\n"
        f"http: {{addr: '127.0.0.1:{port}'}}\n"
        + (f"auth: {{htpasswd: {{realm: test, path: {folder}/users}}}}\n" if login else "")
    )
    (folder / "users").write_text(_HTPASSWD)
    program = debian_tool("docker-registry", "docker-registry")
    with listening([program, "serve", folder / "config.yml"], port):
        yield f"127.0.0.1:{port}"


@contextmanager
def forwarding(unix_socket):
    """A TCP port on loopback that leads to a Unix socket."""
    port = free_port()
    listen = f"TCP-LISTEN:{port},bind=127.0.0.1,fork"
    with listening([debian_tool("socat", "socat"), "-t60", listen, f"UNIX:{unix_socket}"], port):
        yield port


@contextmanager
def listening(command, port):
    """Run a server's program for as long as the block lasts."""
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        while socket.socket().connect_ex(("127.0.0.1", port)):
            assert process.poll() is None
            time.sleep(0.05)
        yield
    finally:
        process.terminate()
        process.wait()
