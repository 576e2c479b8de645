"""HTTP over kept connections, with bounded retries and no credential in any message.

requests itself honours the proxy variables, netrc and REQUESTS_CA_BUNDLE.
"""

import functools
import os
import shutil
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import requests
from urllib3.util import Retry

from envgen.errors import DownloadError
from envgen.secrets import redact
from envgen.settings import Settings
from envgen.util import log
from envgen.util.concurrency import run_detached, sleep

CONNECTIONS = 8
ATTEMPTS = 3


class NotFound(DownloadError):
    """The server answered that it has no such file."""


def ca_bundle() -> str | None:
    """The file of certificate authorities that the user set."""
    return os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE")


def with_netrc(url: str) -> str:
    """An address with netrc's credentials in it, for a program that does not read that file."""
    found = requests.utils.get_netrc_auth(url)
    if not found or urlsplit(url).username:
        return url
    return url.replace("://", f"://{quote(found[0], safe='')}:{quote(found[1], safe='')}@", 1)


def join(root: str, path: str) -> str:
    """Give the URL of a file below a root. S3 would read a bare `+` as a space."""
    return f"{root}/{quote(path, safe='/!,:=@')}"


def with_escaped_filename(link: str) -> str:
    """Escape `+` in the file name of an index's link, as pip does for the sake of S3."""
    parts = urlsplit(link)
    folder, slash, name = parts.path.rpartition("/")
    if "+" not in name:
        return link
    return parts._replace(path=folder + slash + name.replace("+", "%2B")).geturl()


@functools.cache
def session() -> requests.Session:
    retry = Retry(
        total=4,
        connect=1,
        read=False,  # `download` retries these, since a body can stall as well
        backoff_factor=0.3,
        status_forcelist=(408, 429, 500, 502, 503, 504),
        retry_after_max=20,
        raise_on_status=False,
    )
    client = requests.Session()
    client.verify = ca_bundle() or True
    for scheme in ("http://", "https://"):
        adapter = requests.adapters.HTTPAdapter(pool_maxsize=2 * CONNECTIONS, max_retries=retry)
        client.mount(scheme, adapter)
    return client


def require_network(settings: Settings, what: str) -> None:
    if settings.offline:
        raise DownloadError(
            f"{redact(what)} is needed, and --offline allows no download. "
            "Run once with a network, or load a bundle with `envgen bundle --load`."
        )


def download(settings: Settings, url: str, target: Path, *, limit: int | None = None) -> None:
    """Write what `url` holds to `target`, stopping once it is longer than `limit`."""
    if url.startswith("file:"):
        return _copy(Path(unquote(urlsplit(url).path)), target)
    require_network(settings, url)
    log.debug(f"GET {redact(url)}")
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return run_detached(lambda: _download(url, target, limit, settings.timeout))
        except requests.RequestException as error:
            if attempt == ATTEMPTS or isinstance(error, requests.exceptions.SSLError):
                raise DownloadError(redact(f"Could not fetch {url}: {cause_of(error)}")) from None
            sleep(0.2 * attempt)


def cause_of(error: BaseException) -> str:
    """The innermost of a chain of errors, which is the one that a person can act on."""
    hint = ""
    if isinstance(error, requests.exceptions.SSLError):
        hint = ". For a private certificate authority, set SSL_CERT_FILE"
    while inner := error.__cause__ or error.__context__:
        error = inner
    return f"{error}{hint}"


def _copy(source: Path, target: Path) -> None:
    if not source.is_file():
        raise NotFound(f"{source} does not exist")
    shutil.copyfile(source, target)


def _download(url: str, target: Path, limit: int | None, timeout: float) -> None:
    headers = {"Accept-Encoding": "identity"}
    with session().get(url, stream=True, timeout=timeout, headers=headers) as response:
        if not response.ok:
            kind = NotFound if response.status_code in (403, 404, 410) else DownloadError
            raise kind(redact(f"{url} answered {response.status_code} {response.reason}"))
        # A server that labels a .gz file as gzip-encoded must not have it unpacked.
        response.raw.headers.discard("Content-Encoding")
        with target.open("wb") as file:
            for chunk in response.iter_content(2**20):
                file.write(chunk)
                if limit is not None and file.tell() > limit:
                    return
