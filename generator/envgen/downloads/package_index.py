"""A project's page on a Python index: reading the real one, and writing a step's."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit

from envgen import limits
from envgen.downloads import upstream
from envgen.downloads.headers import Headers, value_of, without
from envgen.downloads.messages import Answer, Request
from envgen.downloads.upstream import FetchError
from envgen.fetch.access import Access
from envgen.fetch.store import Store
from envgen.lockfile.downloads import OTHER_INDEX, OWN_INDEX
from envgen.secrets import without_credentials
from envgen.util.requirements import normalized

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

Facts = Mapping[str, str]
"""What a page says of a file, under the keys of the index's JSON form."""

METADATA = ".metadata"
_FILES = "/.envgen-file/"  # in a link that envgen makes up, where it cannot give the real one
_JSON = "application/vnd.pypi.simple.v1+json"


def name_in_lock(store: Store, request: Request) -> str | None:
    """Give the lock's name for a project's page, or for a made-up link on it."""
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    from envgen.repositories.pip import pypi

    page, is_file, filename = request.url.partition(_FILES)
    index, _, project = page.rstrip("/").rpartition("/")
    is_default = f"{index}/" == PYPI_SIMPLE_ENDPOINT
    if not (is_file or is_default or "pypi.simple" in value_of(request.headers, "Accept")):
        return None
    name = f"{normalized(project)}/{unquote(filename)}"
    if is_default or index == without_credentials(pypi.index_url(store)).rstrip("/"):
        return f"{OWN_INDEX}{name}"
    return f"{OTHER_INDEX}{index}/{name}"


def published(
    store: Store, access: Access, page: str, headers: Headers
) -> dict[str, "DistributionPackage"]:
    """List a project's files by name. Their URLs are those that this machine fetches."""
    from pypi_simple import ACCEPT_ANY, ProjectPage, UnsupportedRepoVersionError

    from envgen.repositories.pip.indexes import Indexes

    if page.startswith(OWN_INDEX):
        indexes = Indexes(store)
        listed = indexes.published(page.removeprefix(OWN_INDEX).rstrip("/"))
        packages = [replace(each, url=indexes.with_credentials(each.url)) for each in listed]
    else:
        url, project = page.removeprefix(OTHER_INDEX), page.split("/")[-2]
        request = Request(url, without(headers, "Accept") | {"Accept": ACCEPT_ANY})
        answer = upstream.fetch(access, request, limits.INDEX_PAGE)
        if answer.status >= 400:
            raise upstream.failure(answer)
        contents = b"".join(answer.body)
        try:
            if "json" in value_of(answer.headers, "Content-Type"):
                packages = ProjectPage.from_json_data(json.loads(contents), url).packages
            else:
                packages = ProjectPage.from_html(project, contents, url).packages
        except (ValueError, UnsupportedRepoVersionError):
            raise FetchError("its page cannot be read") from None
    if not packages:
        raise FetchError("the index has no such project", 404)
    return {package.filename: package for package in packages}


def facts_of(package: "DistributionPackage", link: str) -> dict[str, str]:
    metadata = (package.metadata_digests or {}).get("sha256", "true")
    uploaded = package.upload_time and package.upload_time.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    facts = {
        "core-metadata": metadata if package.has_metadata else "",
        "requires-python": package.requires_python or "",
        "sha256": package.digests.get("sha256", ""),
        "size": str(package.size or ""),
        "upload-time": uploaded or "",
        "url": link,
        "yanked": (package.yanked_reason or "true") if package.is_yanked else "",
    }
    return {key: value for key, value in facts.items() if value}


def page_of(name: str) -> str:
    return name.rpartition("/")[0] + "/"


def project_of_file(url: str) -> str | None:
    """Give the project of a link to a wheel or an sdist."""
    from pypi_simple import UnparsableFilenameError, parse_filename

    try:
        return normalized(parse_filename(filename_of(url).removesuffix(METADATA))[0])
    except UnparsableFilenameError:
        return None


def version_of(filename: str) -> str:
    from pypi_simple import UnparsableFilenameError, parse_filename

    try:
        return str(parse_filename(filename)[1])
    except UnparsableFilenameError:
        return filename


def filename_of(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def has_pypis_layout(url: str) -> bool:
    """PyPI files each package below the hash of its contents."""
    return bool(re.fullmatch(r"/packages/(\w\w/){2}[0-9a-f]{60}/[^/]+", urlsplit(url).path))


def made_up_link(page_url: str, filename: str) -> str:
    return f"{page_url.rstrip('/')}{_FILES}{quote(filename)}"


def render(request: Request, files: Mapping[str, Facts]) -> Answer:
    """Write a page in the form that the client prefers."""
    if _JSON not in value_of(request.headers, "Accept"):
        links = "".join(_anchor(name, facts) for name, facts in files.items())
        return Answer.of(
            f"<!DOCTYPE html>\n<html><body>\n{links}</body></html>\n".encode(), "text/html"
        )
    page = {
        "meta": {"api-version": "1.1"},
        "name": normalized(request.url.rstrip("/").rpartition("/")[2]),
        "files": [_as_json(name, facts) for name, facts in files.items()],
        "versions": list(dict.fromkeys(map(version_of, files))),
    }
    return Answer.of(json.dumps(page).encode(), _JSON)


def _anchor(name: str, facts: Facts) -> str:
    link = facts["url"] + (f"#sha256={facts['sha256']}" if "sha256" in facts else "")
    attributes = {"href": link}
    if metadata := facts.get("core-metadata"):
        attributes["data-core-metadata"] = metadata if metadata == "true" else f"sha256={metadata}"
    if "requires-python" in facts:
        attributes["data-requires-python"] = facts["requires-python"]
    if reason := facts.get("yanked"):
        attributes["data-yanked"] = "" if reason == "true" else reason
    text = " ".join(f'{key}="{escape(value)}"' for key, value in attributes.items())
    return f"<a {text}>{escape(name)}</a>\n"


def _as_json(name: str, facts: Facts) -> dict[str, Any]:
    file: dict[str, Any] = {"filename": name, "hashes": {}}
    for key, value in facts.items():
        if key == "sha256":
            file["hashes"] = {key: value}
        elif key == "size" and value.isdecimal():
            file[key] = int(value)
        elif key == "core-metadata":
            file[key] = value == "true" or {"sha256": value}
        elif key == "yanked":
            file[key] = value == "true" or value
        elif key != "size":
            file[key] = value
    return file
