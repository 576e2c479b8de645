"""curl, git and uv cannot tell the recorder from the server. tests/heavy/downloads has more."""

import sys
from pathlib import Path

import pytest

from support.differential import client, comparison
from support.projects import commit, git
from support.proxied import proxied_step, routed_servers, text_of
from support.python_packages import pyproject
from support.tools import debian_tool
from support.upstream import SECURE
from support.web_site import SIGNATURE, PythonIndex, Releases

servers = pytest.fixture(routed_servers)
step = pytest.fixture(proxied_step)
compare = pytest.fixture(comparison)
LIBRARY = f"{SECURE}library"


@pytest.fixture(scope="module")
def curl():
    return debian_tool("curl", "curl")


@client("curl")
def test_curl(compare, servers, curl):
    servers.answer_with(site := Releases())
    found = compare(
        f"""
        curl -sS -w '%{{http_code}} %{{redirect_url}}\n' {SECURE}latest
        curl -fsSL -o notes -w '%{{url_effective}} %{{content_type}}\n' {SECURE}latest
        curl -fsSI {SECURE}tag/v1 | grep -iE '^(etag|x-release|content-length)' | sort
        curl -fsS -r 2-3 -w ' %{{http_code}} %header{{content-range}}\n' {SECURE}tag/v3
        printf 0123 >resumed; curl -fsS -C - -o resumed {SECURE}tag/v2
        curl -fsS --etag-save tag -o first {SECURE}tag/v4
        curl -fsS --etag-compare tag -w '%{{http_code}}\n' {SECURE}tag/v4
        curl -fsSL -O {SECURE}download/one -O {SECURE}download/two
        curl -fsS {SECURE}api; curl -fsS -H 'Accept: application/octet-stream' {SECURE}api
        curl -fsSOJ {SECURE}named
        curl -sS -w '%{{http_code}} %header{{x-error-code}}\n' {SECURE}absent
        curl -fs {SECURE}absent
        """,
        status=22,
        later=site.bucket.links.clear,
    )
    assert f"{SECURE}tag/v2 text/x-notes" in found.output
    assert "23 206 bytes 2-3/10\n304\n" in found.output
    assert SIGNATURE not in text_of(found.lock.values())


@pytest.fixture
def library(servers):
    """v1 to v3 on the default branch with a commit after v2, and a branch with a tag."""
    folder = servers.root / "library"
    servers.repository("library", {"version": "1", "deep/file": "1"})
    git(folder, "branch", "--move", "main")
    git(folder, "checkout", "-b", "side")
    servers.repository("library", {"side": ""}, tag="side-1")
    git(folder, "checkout", "main")
    servers.repository("library", {"version": "2"}, tag="v2")
    commit(folder, {"between": ""})
    servers.repository("library", {"version": "3"}, tag="v3")
    return folder


@client("git")
@pytest.mark.parametrize(
    ("options", "then", "refs"),
    [
        ("", "git describe HEAD~", "HEAD main v1 v2 v3"),
        ("", "git tag; git branch -r", "HEAD main side side-1 v1 v2 v3"),
        ("", "git checkout -q side", "HEAD main side side-1 v1 v2 v3"),
        ("--no-checkout", "git checkout -q v2", "v1 v2"),
        ("--branch v2", "", "v1 v2"),
        ("--depth 1", "", "HEAD main v3"),
        ("--depth 1 --branch v2", "", "v2"),
        ("--depth 1 --no-single-branch", "git checkout -q v1", "HEAD main v1 v3"),
        ("--depth 1", "git fetch -q --unshallow; git describe HEAD~", "HEAD main v1 v2 v3"),
        ("--depth 3", "git describe HEAD~", "HEAD main v1 v2 v3"),
        ("--single-branch", "git tag", "HEAD main v1 v2 v3"),
        ("--filter=blob:none", "git checkout -q v1", "HEAD main v1 v2 v3"),
        ("--filter=tree:0 --depth 1", "", "HEAD main v3"),
        ("--shallow-exclude=v2", "", "HEAD main v1 v2 v3"),
    ],
)
def test_git(compare, servers, library, options, then, refs):
    found = compare(
        f"git clone -q {options} {LIBRARY} 2>&1 | grep ^warning || true\ncd library\n{then}\n"
        "git describe; git log --format=%H; git config remote.origin.url",
        later=lambda: servers.repository("library", {"version": "moved"}, tag="v4"),
    )
    held = found.lock[f"git+{LIBRARY}"].commits_by_ref()
    assert sorted(name.rpartition("/")[2] for name in held) == refs.split()


@pytest.mark.parametrize(
    "script",
    [
        "git ls-remote --symref {url}",
        "git init -q; git fetch -q --depth 1 {url} {commit}; git checkout -q FETCH_HEAD",
        "git clone -q {url}; cd library; git checkout -q {commit}; git describe",
        "git clone -q {url}; cd library; git checkout -q $(git rev-parse origin/side)",
        "git clone -q --bare {url} .bare; git clone -q --branch side .bare copy",
        "git clone -q {url}; cd library; git remote remove origin; git checkout -q side-1",
        "git clone -q {url}; cd library; echo side-1 | git cat-file --batch-check",
        "git clone -q {url}; cd library; git describe --match 'side-*' origin/side",
    ],
)
def test_git_finds_a_revision_however_it_is_named(compare, library, script):
    between = git(library, "rev-parse", "main~").strip()
    assert compare(script.format(url=LIBRARY, commit=between)).lock


@client("uv")
def test_uv(compare, servers):
    for version in ("1.0", "2.0", "3.0"):
        servers.wheel("tiny", version)
    servers.answer_with(PythonIndex(servers.root))
    settings = f'requires-python = ">=3.11"\n[[tool.uv.index]]\nurl = "{PythonIndex.URL}"\n'
    found = compare(
        f"""
        unset UV_NO_CONFIG; export UV_PYTHON={sys.executable} UV_EXCLUDE_NEWER=2023-01-01T00:00:00Z
        uv lock; uv sync --locked --no-cache
        .venv/bin/python -c 'import tiny; print(tiny.VERSION)'
        """,
        {"pyproject.toml": pyproject("app", requires=["tiny"], more=settings + "default = true")},
        tools=[Path(sys.executable).parent],
        later=lambda: servers.wheel("tiny", "2.1"),
    )
    assert found.output == "2.0\n"
