"""Tells a registry's index, which grows with each release, from a file that stays as it is. Pure.

Python's indexes are in package_index.py.
"""

import re

from envgen.downloads.headers import value_of
from envgen.downloads.messages import Request

_PATHS = {
    "Bazel": r"/modules/[^/]+/metadata\.json|/bazel_registry\.json",
    "Conan": r"/v[12]/(ping|conans/(search|.*/(latest|revisions|search)))",
    "Hugging Face": r"/api/(models|datasets|spaces)/.*",
    "Meson": r"/v2/releases\.json",
    "Go": r"/@v/list|/@latest",
}
_PATH = re.compile(f".*({'|'.join(_PATHS.values())})")


def is_index(request: Request) -> bool:
    if value_of(request.headers, "cargo-protocol"):
        return True
    if "npm.install" in value_of(request.headers, "Accept"):
        return True
    return bool(_PATH.fullmatch(request.url.partition("?")[0]))
