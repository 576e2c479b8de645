"""What users stored with version 1 (commit 6644711) still opens, and gives the same images.

That commit wrote the files in tests/golden/version-1. Never write them again: if a test here
fails, put the change under a new edition.
"""

import json
import shutil
from pathlib import Path

import pytest

from envgen import catalog, editions, matrix, paths, results
from envgen.image.dockerfile import unlocked
from envgen.image.stages import StageGraph
from envgen.lock.update import load_if_current
from envgen.lockfile import format as lock_format
from envgen.lockfile.model import Layer, Lock, LockEntry
from envgen.lockfile.request import LockRequest
from envgen.model import Environment, Project
from envgen.util.files import digest
from support import ROOT, envgen
from support.locks import BASE, package

GOLDEN = ROOT / "tests/golden/version-1"


def expected(name):
    return json.loads((GOLDEN / name).read_bytes())


def hashes(environment, lock, entry):
    """An image's tag is the hash of all its instructions and files."""
    return {
        "request": LockRequest.of(environment.recipe).key,
        "image": StageGraph(lock).leaf(environment.recipe, entry).tag,
        "dockerfile": digest(unlocked(environment)),
        "env": digest(dict(environment.env)),
    }


def hashes_with_stand_ins(environment):
    request = LockRequest.of(environment.recipe)
    items = {(root, package(f"stand-in-{n}")) for n, root in enumerate(request.packages)}
    entry = LockEntry(
        request=request,
        layers=(Layer(parent=BASE.id, items=frozenset(items)),),
        installer=package("micromamba"),
        pip=(package("pip"),) if request.pip else (),
    )
    lock = Lock(bases={request.base_key: BASE}, entries={request.key: entry})
    return hashes(environment, lock, entry)


def test_every_shipped_environment_is_the_same_under_edition_1():
    wanted, found = expected("shipped.json"), {}
    for name, platform in {tuple(key.split()[:2]) for key in wanted}:
        path = paths.BUILTIN_MATRICES / f"{name}.yaml"
        for each in matrix.load(path, platform=platform, edition=1).environments:
            found[f"{name} {platform} {each.name}"] = hashes_with_stand_ins(each)
    assert found == wanted


def test_every_value_of_every_axis_is_the_same_under_edition_1():
    wanted, found, first = expected("components.json"), {}, catalog.load(edition=1)
    for setting in wanted:
        toolchain = first.complete(dict([setting.split("=")]), "linux/amd64")
        resolved = first.resolve(toolchain)
        environment = Environment(
            name="one",
            toolchain=toolchain,
            recipe=resolved.recipe,
            env=resolved.env,
            project=Project(source=Path()),
        )
        found[setting] = digest(hashes_with_stand_ins(environment))
    assert found == wanted


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(GOLDEN / "project", tmp_path / "project")


def test_a_lock_is_current_and_gives_the_same_images(project, tmp_path):
    (selection,) = matrix.select((), project / "envgen.yaml", (), platform="linux/amd64")
    locked = load_if_current(selection, tmp_path, locked=True)
    found = {e.name: hashes(e, locked.lock, locked.solved(e)) for e in selection.environments}
    assert found == expected("project.json")
    assert lock_format.dumps(locked.lock) == (project / "envgen.lock").read_text()


def test_without_its_lock_the_project_takes_the_newest_edition(project):
    def pip_packages():
        loaded = matrix.load(project / "envgen.yaml")
        return loaded.edition, set(LockRequest.of(loaded.environments[0].recipe).pip)

    first, before = pip_packages()
    (project / "envgen.lock").unlink()
    assert (first, pip_packages()) == (1, (editions.LATEST, before | {"six", "pyflakes"}))


def test_a_bundle_loads(tmp_path):
    (tmp_path / "envgen.yaml").write_text("name: app\nmatrix: {compiler: gcc-12, platform: amd64}")
    home = {"ENVGEN_HOME": tmp_path / "home"}
    envgen("bundle", "--load", GOLDEN / "bundle.tar", cwd=tmp_path, env=home)
    stored = {path.read_text() for path in tmp_path.glob("home/store/*/*/*")}
    assert stored == {"libc6 1.0", "g++-12 1.0", "docker-buildx 1.0"}
    assert "g++-12" in envgen("sbom", "--locked", cwd=tmp_path, env=home).stdout


def test_results_open_whole(tmp_path):
    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return all(holds(*pair) for pair in zip(new, old, strict=True))
        return new == old

    run = results.read(GOLDEN / "results.json")
    assert holds(results.to_json(run, directory=GOLDEN), expected("results.json"))
    envgen("report", GOLDEN / "results.json", "--out", tmp_path / "report.html")
    assert "2 + 2 gave 5" in (tmp_path / "report.html").read_text()
