import json
import shutil
from dataclasses import dataclass, replace

import pytest

from envgen import editions, matrix, workflow
from envgen.lockfile.request import LockRequest
from support import ROOT, envgen, write_files

OLD_LOCK = ROOT / "tests/golden/version-1/project/envgen.lock"


def test_a_later_field_changes_no_hash_while_it_is_empty():
    @dataclass(frozen=True, kw_only=True)
    class Later(LockRequest):
        later: tuple = ()

    (environment,) = matrix.select(["cuda10-stub"], None, ())[0].environments
    request = LockRequest.of(environment.recipe)
    later = Later(**vars(request))
    assert later.key == request.key != replace(later, later=("set",)).key


def test_a_component_and_a_shipped_matrix_change_from_an_edition_on(tmp_path, monkeypatch):
    shipped = {"one.yaml": "matrix: {std: 20}", "edition-1/one.yaml": "matrix: {std: 17}"}
    monkeypatch.setattr("envgen.paths.BUILTIN_MATRICES", write_files(tmp_path / "all", shipped))
    component = "providers: {apt: {cases: [{when: {envgen.edition: '>=2'}, packages: new}]}}"
    own = "extends: one\ncomponents: own.yaml\nmatrix: {own: any}"
    project = write_files(tmp_path / "project", {"envgen.yaml": own, "own.yaml": component})

    def loaded():
        (one,) = matrix.load(project / "envgen.yaml").environments
        return one.toolchain["std"], "new" in LockRequest.of(one.recipe).packages["apt"]

    assert loaded() == ("20", True)
    shutil.copy(OLD_LOCK, project)
    assert loaded() == ("17", False)


@pytest.mark.parametrize(("where", "edition"), [((), editions.LATEST), (["compiler=gcc"], 1)])
def test_only_an_update_of_the_whole_matrix_moves_the_edition(where, edition):
    query = workflow.Query(file=OLD_LOCK.with_suffix(".yaml"), where=where)
    (moved,) = workflow.at_newest_edition(query, query.select("linux/amd64"), "linux/amd64")
    assert moved.matrix.edition == edition


def test_a_plain_dockerfile_has_non_free_as_the_lock_does(tmp_path):
    write_files(tmp_path, {"envgen.yaml": "matrix: {}\npackages: {apt: [libmkl-dev]}"})
    assert "non-free" in envgen("render", cwd=tmp_path).stdout


@pytest.mark.parametrize(("edition", "message"), [(99, "Upgrade envgen"), ("x", "not a valid")])
def test_an_unknown_edition_is_refused(tmp_path, edition, message):
    lock = json.dumps(json.loads(OLD_LOCK.read_bytes()) | {"edition": edition})
    write_files(tmp_path, {"envgen.yaml": "matrix: {}", "envgen.lock": lock})
    assert message in envgen("sbom", cwd=tmp_path, status=2).stderr
