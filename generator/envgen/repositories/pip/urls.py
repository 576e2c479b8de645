"""pip packages that come from a URL: a wheel, an archive of source, or a git repository."""

import functools
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from envgen import paths
from envgen.errors import DownloadError, Unsolvable
from envgen.fetch import web
from envgen.fetch.store import PackageFile, Store, WrongContents
from envgen.lockfile.request import public_url
from envgen.repositories import commits
from envgen.repositories.pip import metadata as pip_metadata
from envgen.repositories.pip.indexes import Indexes
from envgen.repositories.pip.metadata import Metadata, UnusableMetadata
from envgen.repositories.pip.target import Target
from envgen.secrets import redact
from envgen.util.files import digest
from envgen.util.locks import file_lock
from envgen.util.requirements import (
    GIT,
    UrlRequirement,
    fragment_of,
    normalized,
    repository_and_ref,
)

REPOSITORY = "url"
_SCHEMES = re.compile(r"(https?|git\+(https?|ssh|git))://[^/-]|(git\+)?file:/")
_HASHES = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")


@dataclass(frozen=True)
class UrlPackage:
    file: PackageFile
    metadata: Metadata


def lock(
    store: Store,
    requirement: UrlRequirement,
    target: Target,
    indexes: Indexes,
    locked: Iterable[PackageFile],
) -> UrlPackage:
    """Fetch and describe a package. If `locked` has a file from its URL, that one is kept."""
    name, url = requirement.name, requirement.url
    public = public_url(url)
    try:
        if not _SCHEMES.match(url) or requirement.is_directory:
            raise UnusableMetadata("only a wheel, an archive or a git+ URL can be locked")
        file = next((each for each in locked if (each.name, each.url) == (name, public)), None)
        if file:
            package = UrlPackage(file, _describe(fetch(store, file, indexes, [url]), url))
        else:
            package = _lock_anew(store, name, url, indexes)
    except (UnusableMetadata, ValueError) as error:
        raise Unsolvable(
            redact(f"Cannot lock {name} from {public}: {error}."),
            "Name a wheel or a source distribution of it, or install it in project.setup.",
        ) from None
    _check(package, target)
    return package


def fetch(store: Store, file: PackageFile, indexes: Indexes, written: Iterable[str]) -> Path:
    """Give a locked file's path. One of the `written` URLs may be its own, with credentials."""
    if store.has(file.sha256):
        return store.path(file.sha256)
    url = next((each for each in written if public_url(each) == file.url), file.url)
    try:
        if file.commit:
            return commits.fetch(store, repository_and_ref(url)[0], file.commit, file.sha256)
        address = _address(store, url, indexes)
        if not address.startswith("file:"):
            web.require_network(store.settings, file.url)
        return store.download(address, file.sha256, file.size)
    except DownloadError as error:
        raise type(error)(
            f"Could not get the locked {file.name} from {redact(file.url)}:",
            f"Move to what is there now with `envgen lock --update {file.name}`, name a mirror in "
            "ENVGEN_REWRITE, or load a bundle that holds the file.",
            evidence=f"  {error}",
        ) from None


def _lock_anew(store: Store, name: str, url: str, indexes: Indexes) -> UrlPackage:
    packed = None
    if url.startswith(GIT):
        packed = commits.pack(store, *repository_and_ref(url))
        path = store.path(packed.sha256)
    else:
        with file_lock(paths.mutex(store.settings.home, f"url-{digest(public_url(url))}")):
            path = _download_once(store, _address(store, url, indexes))
        _check_fragment(path, url)
    metadata = _describe(path, url)
    version = metadata.version or _version_from_tags(packed)
    filename = _wheel_name(url) or f"{name}-{version}{pip_metadata.suffix_of(path)}"
    file = PackageFile(
        name=name,
        version=version,
        repository=REPOSITORY,
        path=f"{name}/{filename}",
        size=path.stat().st_size,
        sha256=path.name,
        url=public_url(url),
        commit=packed.commit if packed else "",
    )
    return UrlPackage(file, metadata)


@functools.cache
def _download_once(store: Store, address: str) -> Path:
    return store.download(address)


def _address(store: Store, url: str, indexes: Indexes) -> str:
    return indexes.with_credentials(store.access().rewritten(url.partition("#")[0]))


def _check_fragment(path: Path, url: str) -> None:
    for algorithm, expected in fragment_of(url).items():
        if algorithm in _HASHES:
            with path.open("rb") as data:
                found = hashlib.file_digest(data, algorithm).hexdigest()
            if found != expected.lower():
                address = redact(url.partition("#")[0])
                raise WrongContents(f"{address} has the {algorithm} {found}, not {expected}")


def _wheel_name(url: str) -> str:
    """Give the file's name if it is a wheel, and otherwise nothing."""
    name = PurePosixPath(unquote(urlsplit(url).path)).name
    if url.startswith(GIT) or not name.endswith(".whl"):
        return ""
    parse_wheel_filename(name)
    if not re.fullmatch(r"\w[\w.+!-]*", name, re.ASCII):
        raise InvalidWheelFilename(f"{name!r} is not the name of a wheel")
    return name


def _describe(path: Path, url: str) -> Metadata:
    if _wheel_name(url):
        return pip_metadata.of_wheel(path)
    inside = fragment_of(url).get("subdirectory", "")
    if inside.startswith("/") or ".." in inside.split("/"):
        raise UnusableMetadata("its subdirectory lies outside it")
    return pip_metadata.of_source(path, inside)


def _version_from_tags(packed: commits.Packed | None) -> str:
    """Follow setuptools-scm's default scheme. The build in the image is told the result."""
    if packed is None:
        raise UnusableMetadata("its version comes from git's tags, which an archive lacks")
    local = f"+g{packed.commit[:9]}"
    found = re.fullmatch(r"(?:[\w-]+[-/])?v?(\d.*)-(\d+)-g[0-9a-f]+", packed.described)
    if not found:
        return f"0.1.dev0{local}"
    try:
        tag = Version(found[1]).public
    except InvalidVersion:
        return f"0.1.dev0{local}"
    if found[2] == "0":
        return tag
    following = re.sub(r"\d+$", lambda last: str(int(last[0]) + 1), tag)
    return f"{tag.partition('.dev')[0] if '.dev' in tag else following}.dev{found[2]}{local}"


def _check(package: UrlPackage, target: Target) -> None:
    file, metadata = package.file, package.metadata
    url = redact(file.url)
    if metadata.name and normalized(metadata.name) != file.name:
        raise Unsolvable(
            f"{url} holds {metadata.name}, not {file.name}.", f"Write `{metadata.name} @ URL`."
        )
    if file.filename.endswith(".whl") and target.rank(file.filename) is None:
        raise Unsolvable(
            f"{url} is not a wheel for {target}.",
            "Name one that is, with a marker or an override if the environments differ.",
        )
    if file.name == "pip" and not file.filename.endswith(".whl"):
        raise Unsolvable(f"pip installs the other packages, so it must be a wheel, unlike {url}.")
    if not target.supports(metadata.requires_python):
        raise Unsolvable(
            f"{file.name} from {url} needs Python {metadata.requires_python}, not {target.python}."
        )


def without_urls(requirements: Iterable[str]) -> tuple[str, ...]:
    """Leave only the names, so that uv fetches nothing but what an index lists."""
    parsed = ((text, UrlRequirement.parse(text)) for text in requirements)
    return tuple(found.without_url if found else text for text, found in parsed)
