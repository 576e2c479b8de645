"""Where a URL from a matrix or a project really leads, and the credentials that go with it."""

from urllib.parse import urlsplit

from envgen.secrets import without_credentials
from envgen.settings import Settings


def destination(settings: Settings, url: str) -> str:
    """Apply ENVGEN_REWRITE. A mirror is not given the credentials of the original host."""
    public = without_credentials(url)
    return settings.rewritten(public) if settings.rewrite_for(public) else url


def origin(url: str) -> tuple[str, str]:
    """Give the scheme, and the host with any port that is not the default."""
    parts = urlsplit(url)
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return parts.scheme, parts.netloc.rpartition("@")[2].lower().removesuffix(default_port)


def login(url: str) -> str:
    """Give the `user:password` of a URL, or nothing."""
    return urlsplit(url).netloc.rpartition("@")[0]
