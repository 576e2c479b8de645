"""The server that a URL names, and whether its address is a private one."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

_PORTS = {"http": 80, "https": 443, "ssh": 22, "git": 9418}
_URL = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>[^\s/?#\\]*)@)?"
    r"(?P<host>\w[\w.-]*|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{0,5}))?(?P<rest>[/?#].*)?",
    re.IGNORECASE,
)
_SCP = re.compile(r"(?P<login>\w[\w.-]*@)?(?P<host>\w[\w.-]*):(?!//|:)(?P<path>.*)")
# These are reserved for examples and benchmarks, so no private network lies there. A package cache
# or a proxy that answers for the whole internet gives them out for public names.
_STAND_INS = tuple(
    map(
        ipaddress.ip_network,
        ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "198.18.0.0/15", "2001:db8::/32"),
    )
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_AZURE_HOST = ipaddress.ip_address("168.63.129.16")  # public by its number, and link-local in use


class PrivateAddress(Exception):
    """A host has a private address. It is no OSError, which HTTP libraries would retry."""


@dataclass(frozen=True)
class Server:
    scheme: str
    host: str  # in lower case, with no brackets
    port: int | None


def server_of(url: str) -> Server | None:
    """Read a URL, or git's `user@host:path`. None for one that two programs could read apart."""
    if found := _URL.fullmatch(url):
        scheme = found["scheme"].lower().replace("git+ssh", "ssh").replace("ssh+git", "ssh")
        port = int(found["port"]) if found["port"] else _PORTS.get(scheme)
        return Server(scheme, found["host"].strip("[]").lower(), port)
    if not is_file(url) and (found := _SCP.fullmatch(url)):
        return Server("ssh", found["host"].lower(), _PORTS["ssh"])
    return None


def login_of(url: str) -> str:
    """Give the `user:password` of a URL, or nothing."""
    found = _URL.fullmatch(url)
    return (found["login"] or "") if found else ""


def with_login(url: str, login: str) -> str:
    """Put a `user:password` in a URL that has none."""
    return url.replace("://", f"://{login}@", 1) if login else url


def is_file(url: str) -> bool:
    return url[:5].lower() == "file:"


def path_of(url: str) -> Path:
    return Path(unquote(urlsplit(url).path))


def climbs(url: str) -> bool:
    """Tell whether any server could read a part of a URL's path as `..`."""
    path = unquote(unquote(url.partition("?")[0]))
    return any(name.strip().startswith("..") for name in re.split(r"[/\\]", path))


def lies_below(url: str, root: str) -> bool:
    if is_file(url) and is_file(root):
        return not climbs(url) and path_of(url).is_relative_to(path_of(root))
    server = server_of(url)
    if server is None or server != server_of(root) or climbs(url):
        return False
    return f"{urlsplit(url).path}/".startswith(urlsplit(root).path.rstrip("/") + "/")


def is_private(text: str) -> bool:
    """Tell whether an address is private, loopback or link-local, or else not the internet's."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if address.is_site_local:
            return True
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if any(address in network for network in _STAND_INS):
        return False
    return not address.is_global or address.is_multicast or address == _AZURE_HOST


def looks_private(host: str) -> bool:
    """Tell whether a host is private by its spelling alone, such as 127.1 or localhost."""
    if f".{host}".rstrip(".").endswith(".localhost"):
        return True
    try:
        return is_private(host if ":" in host else socket.inet_ntoa(socket.inet_aton(host)))
    except (OSError, ValueError):
        return False


def public_addresses(host: str) -> list[str]:
    """Look a host up. Raise PrivateAddress if any of its addresses is one."""
    if looks_private(host):
        raise PrivateAddress(host)
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise socket.gaierror(f"{host} is not a host name") from None
    addresses = list(dict.fromkeys(str(address[0]) for *_, address in found))
    if any(map(is_private, addresses)):
        raise PrivateAddress(host)
    return addresses


def resolves_privately(host: str) -> bool:
    """Check a host that another program will connect to. Only a proxy may know its name."""
    try:
        public_addresses(host)
    except PrivateAddress:
        return True
    except OSError:
        return False
    return False


def connect_publicly(host: str, port: int, timeout: float | None) -> socket.socket:
    """Connect to the very addresses that were checked, so that a second lookup cannot differ."""
    *others, last = public_addresses(host)
    for address in others:
        try:
            return socket.create_connection((address, port), timeout)
        except OSError:
            continue
    return socket.create_connection((last, port), timeout)
