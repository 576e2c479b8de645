"""A SOCKS proxy on loopback that leads to public addresses only, for the host's git.

git would look a name up for itself. The proxy gives other programs nothing that they lack.
"""

import functools
import selectors
import socket
import socketserver
import struct
import threading
from contextlib import suppress

from envgen.fetch import addresses

_CONNECT_SECONDS = 60
_GRANTED, _REJECTED = (struct.pack("!BB6x", 0, code) for code in (0x5A, 0x5B))


@functools.cache
def proxy_url() -> str:
    """Start the proxy, which lasts as long as this process."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"socks4a://127.0.0.1:{server.server_address[1]}"


class _Handler(socketserver.StreamRequestHandler):
    """Speaks SOCKS 4a, in which the client sends a name and not an address."""

    def handle(self) -> None:
        with suppress(OSError, struct.error):
            port, address = struct.unpack("!2xH4s", self.rfile.read(8))
            self._read_string()  # the user's name
            host = self._read_string() if address[:3] == bytes(3) else socket.inet_ntoa(address)
            try:
                server = addresses.connect_publicly(host, port, _CONNECT_SECONDS)
            except (OSError, addresses.PrivateAddress):
                self.wfile.write(_REJECTED)
                return
            with server:
                server.settimeout(None)
                self.wfile.write(_GRANTED)
                _carry(self.connection, server)

    def _read_string(self) -> str:
        text = b""
        while len(text) < 256 and (byte := self.rfile.read(1)) not in (b"", b"\0"):
            text += byte
        return text.decode(errors="replace")


def _carry(client: socket.socket, server: socket.socket) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(client, selectors.EVENT_READ, (client, server))
        selector.register(server, selectors.EVENT_READ, (server, client))
        while True:
            for key, _ in selector.select():
                source, target = key.data
                if not (data := source.recv(2**18)):
                    return
                target.sendall(data)
