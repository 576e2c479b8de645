"""pip's hash-checking mode, on what the real uv solves from an index on loopback."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from envgen.errors import InputError
from envgen.fetch.store import Store
from envgen.lock.hash_checking import check_hashes
from envgen.lock.update import ensure_lock
from envgen.lockfile.format import dumps
from envgen.lockfile.request import LockRequest
from envgen.matrix import select
from envgen.repositories.pip import pypi
from envgen.settings import Settings
from support import write_files
from support.locks import lock_of
from support.python_packages import Index, sha256
from support.servers import serving

TARGET = pypi.Target(python="3.11", machine="x86_64", glibc="2.36")


@pytest.fixture
def locked(tmp_path, monkeypatch):
    """Solve a requirements file, in which {top} and {leaf} stand for those packages' --hash."""
    for name in ("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ENVGEN_ALLOW", "all")
    index = Index(tmp_path / "simple")
    wheels = {name: index.wheel(name, "1.0") for name in ("pip", "leaf", "other")}
    wheels["top"] = index.wheel("top", "1.0", requires=["leaf", "pip"])
    words = {name: f"--hash=sha256:{sha256(path)}" for name, path in wheels.items()}
    words |= {"url": wheels["leaf"].as_uri(), "sha256": sha256(wheels["leaf"])}

    def locked(requirements, pip="-r r.txt"):
        matrix = f"matrix: {{}}\npackages: {{pip: [{pip.format(**words)}]}}"
        files = {"envgen.yaml": matrix, "r.txt": requirements.format(**words)}
        (selection,) = select([], write_files(tmp_path / "app", files) / "envgen.yaml", [])
        (environment,) = selection.environments
        asked = environment.recipe.packages
        found, _ = pypi.solve(store, asked.pip, TARGET, [], asked=asked)
        return selection, lock_of(environment, pip=tuple(found))[0]

    with serving(index.folder) as server:
        store = Store(Settings(home=tmp_path, mirrors={"ENVGEN_MIRROR_PYPI": server.url}), tmp_path)
        yield locked


@pytest.mark.parametrize(
    ("requirements", "pip", "fault"),
    [
        ("leaf==1.0", "-r r.txt", "leaf 1.0 has no hash"),
        ("leaf==1.0 {leaf}\nother==1.0", "-r r.txt", "other 1.0 has no hash"),
        ("top==1.0 {top}", "-r r.txt", "leaf 1.0, which top needs, has no hash"),
        ("top==1.0 {top}", "-r r.txt, leaf", "leaf 1.0, which top needs, has no hash"),
        ("leaf>=1 {leaf}", "-r r.txt", "leaf 1.0 is not pinned"),
        ("leaf==1.* {leaf}", "-r r.txt", "leaf 1.0 is not pinned"),
        ("leaf @ {url}", "-r r.txt", "leaf 1.0 has no hash"),
        ("leaf==1.0 {leaf}", "--require-hashes, -r r.txt, other", "other 1.0 has no hash"),
    ],
)
def test_what_pip_would_refuse_is_named(locked, requirements, pip, fault):
    selection, lock = locked(f"--require-hashes\n{requirements}", pip)
    with pytest.raises(InputError, match=f"In app:\n  {fault}\n`pip-compile"):
        check_hashes(lock, selection.environments)


@pytest.mark.parametrize(
    ("requirements", "pip", "installed"),
    [
        ("Top==1.0 {top}\nleaf==1.0 {leaf}", "-r r.txt, other", "leaf other top"),
        ("leaf==1.0 {leaf}\nother; os_name == 'nt'", "-r r.txt, other", "leaf other"),
        ("top==1.0 {top}\nleaf @ {url}#sha256={sha256}", "-r r.txt", "leaf top"),
        ("leaf @ {url} {leaf}", "-r r.txt", "leaf"),
        ("", "'top==1.0 {top}'", "leaf top"),
    ],
)
def test_only_the_files_own_packages_and_their_needs_count(locked, requirements, pip, installed):
    selection, lock = locked(f"--require-hashes\n{requirements}", pip)
    check_hashes(lock, selection.environments)
    assert {file.name for file in lock.files()} == {"libc6", "pip", *installed.split()}


def test_a_hash_alone_checks_only_its_own_requirement(locked):
    selection, lock = locked("top==1.0 {top}\nother")
    check_hashes(lock, selection.environments)
    assert {"leaf", "other", "top"} <= {file.name for file in lock.files()}


def test_a_lock_from_before_the_check_stays_valid_under_locked(locked, tmp_path):
    selection, lock = locked("--require-hashes\ntop==1.0 {top}")
    recipe = selection.environments[0].recipe
    parts = [replace(p, packages=replace(p.packages, pip_hash_checked=())) for p in recipe.parts]
    assert LockRequest.of(replace(recipe, parts=tuple(parts))).key in lock.entries
    selection.matrix.lock_path.write_text(dumps(lock))
    downloader = SimpleNamespace(engine=SimpleNamespace(settings=Settings(home=tmp_path)))
    assert ensure_lock(selection, downloader, locked=True).lock.files() == lock.files()
    with pytest.raises(InputError, match=r"leaf 1\.0, which top needs, has no hash"):
        ensure_lock(selection, downloader)
