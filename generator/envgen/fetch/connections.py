"""Kept HTTP connections, to any address or to public addresses only."""

import socket
from collections.abc import Iterator, Mapping
from http.cookiejar import DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import NewConnectionError
from urllib3.util import Retry

from envgen.fetch import addresses


def make_session(connections: int, *, public_only: bool) -> requests.Session:
    """With `public_only`, a request for any other address raises PrivateAddress."""
    retry = Retry(
        total=4,
        connect=1,
        read=False,  # `web.download` retries these, since a body can stall as well
        backoff_factor=0.3,
        status_forcelist=(408, 429, 500, 502, 503, 504),
        retry_after_max=20,
        raise_on_status=False,
    )
    client = _Session()
    # A cookie that a login has earned must not serve a later request that may use no login.
    client.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    adapter = _PublicAdapter if public_only else HTTPAdapter
    for scheme in ("http://", "https://"):
        client.mount(scheme, adapter(pool_maxsize=connections, max_retries=retry))
    return client


class _Session(requests.Session):
    def resolve_redirects(self, *_: Any, **__: Any) -> Iterator[Any]:
        """Leave redirects to `web.request`. requests would read a redirect's whole body first."""
        return iter(())


class _PublicConnection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        timeout = self.timeout if isinstance(self.timeout, int | float) else None
        try:
            connected = addresses.connect_publicly(self.host, self.port, timeout)
        except OSError as error:
            raise NewConnectionError(self, f"Failed to connect: {error}") from error
        for option in self.socket_options or ():
            connected.setsockopt(*option)
        return connected


class _PublicSecureConnection(_PublicConnection, HTTPSConnection):
    pass


class _PublicPool(HTTPConnectionPool):
    ConnectionCls = _PublicConnection


class _PublicSecurePool(HTTPSConnectionPool):
    ConnectionCls = _PublicSecureConnection


class _PublicAdapter(HTTPAdapter):
    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options)
        self.poolmanager.pool_classes_by_scheme = {"http": _PublicPool, "https": _PublicSecurePool}

    def get_connection_with_tls_context(
        self,
        request: requests.PreparedRequest,
        verify: Any,
        proxies: Mapping[str, str] | None = None,
        cert: Any = None,
    ) -> Any:
        """The user's proxy makes the connection itself, so its host can only be looked up."""
        url = str(request.url)
        host = urlsplit(url).hostname or ""
        if requests.utils.select_proxy(url, proxies) and addresses.resolves_privately(host):
            raise addresses.PrivateAddress(host)
        return super().get_connection_with_tls_context(request, verify, proxies, cert)
