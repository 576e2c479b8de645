"""`${NAME}` in the credentials of a pip index or requirement. It is read only for a download."""

import os
import re
from dataclasses import replace
from urllib.parse import quote

from envgen.consent import Grant
from envgen.fetch.access import Access
from envgen.model import Packages
from envgen.util.requirements import LOGIN_WITH_VARIABLES, VARIABLE_USE


def asked_by(packages: Packages) -> set[Grant]:
    asked: set[Grant] = set()
    for text in (*packages.pip_indexes, *packages.pip_urls):
        if found := LOGIN_WITH_VARIABLES.search(text):
            asked.update(Grant("env", name) for name in VARIABLE_USE.findall(found[0]))
    return asked


def filled(packages: Packages, access: Access) -> Packages:
    access.require(asked_by(packages), "A pip index or requirement takes its login from a variable")
    return replace(
        packages,
        pip_indexes=tuple(map(_filled, packages.pip_indexes)),
        pip_urls=tuple(map(_filled, packages.pip_urls)),
    )


def _filled(text: str) -> str:
    return LOGIN_WITH_VARIABLES.sub(_login, text, count=1)


def _login(written: re.Match[str]) -> str:
    """If a variable is not set, go without credentials."""
    if not all(os.environ.get(name) for name in VARIABLE_USE.findall(written[0])):
        return ""
    # As with pip, a variable may hold both the user and the password, or be encoded already.
    return VARIABLE_USE.sub(lambda use: quote(os.environ[use[1]], safe=":%"), written[0])
