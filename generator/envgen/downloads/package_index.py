"""Python's package indexes. Their pages change daily, so the lock holds only the files."""

import re
from collections.abc import Iterable
from dataclasses import replace
from html import escape
from urllib.parse import quote, unquote

from envgen import limits
from envgen.downloads import upstream
from envgen.downloads.upstream import FetchError
from envgen.fetch.access import Access
from envgen.fetch.store import Store
from envgen.lockfile.downloads import OTHER_INDEX, OWN_INDEX

OWN_URL = "https://pypi.envgen.invalid/simple/"  # scripts/downloads.sh gives it to pip and uv
_FILES = "/.envgen-file/"


def locked_url(store: Store, url: str, accept: str) -> str | None:
    """Give the lock's name for a project's page or file, or None if the URL is neither."""
    page, is_file, filename = url.partition(_FILES)
    if not (is_file or "pypi.simple" in accept or url.startswith(OWN_URL)):
        return None
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    from envgen.repositories.pip import pypi
    from envgen.secrets import without_credentials

    index, _, project = page.rstrip("/").rpartition("/")
    project = re.sub(r"[-_.]+", "-", project).lower()
    own = (OWN_URL, PYPI_SIMPLE_ENDPOINT, without_credentials(pypi.index_url(store)))
    if index in (each.rstrip("/") for each in own):
        return f"{OWN_INDEX}{project}/{unquote(filename)}"
    return f"{OTHER_INDEX}{index}/{project}/{unquote(filename)}"


def published(store: Store, access: Access, page: str) -> dict[str, tuple[str, str]]:
    """Map each file of a project to its URL and the attributes of its link."""
    from pypi_simple import ProjectPage

    from envgen.repositories.pip.indexes import Indexes

    if page.startswith(OWN_INDEX):
        indexes = Indexes(store)
        listed = indexes.published(page.removeprefix(OWN_INDEX).rstrip("/"))
        packages = [replace(each, url=indexes.with_credentials(each.url)) for each in listed]
    else:
        url, path = page.removeprefix(OTHER_INDEX), store.temporary()
        upstream.fetch(access, url, {"Accept": "text/html"}, path, limits.INDEX_PAGE)
        packages = ProjectPage.from_html(url.split("/")[-2], path.read_bytes(), url).packages
    if not packages:
        raise FetchError("the index has no such project", 404)
    files = {}
    for package in packages:
        attributes = ' data-yanked=""' if package.is_yanked else ""
        if package.requires_python:
            attributes += f' data-requires-python="{escape(package.requires_python)}"'
        files[package.filename] = package.url, attributes
    return files


def page_of(url: str) -> str:
    return url.rpartition("/")[0] + "/"


def render(page_url: str, files: Iterable[tuple[str, str]]) -> bytes:
    """Write a page from each file's name and attributes. Its links lead back to envgen."""
    base = escape(page_url.rstrip("/"))
    links = (
        f'<a href="{base}{_FILES}{quote(name)}"{attributes}>{escape(name)}</a>\n'
        for name, attributes in files
    )
    return f"<!DOCTYPE html>\n<html><body>\n{''.join(links)}</body></html>\n".encode()
