from dataclasses import replace

import pytest

from envgen import matrix
from envgen.errors import Unsolvable
from envgen.lock.update import LockResult
from envgen.lockfile.queries import broken_rules
from support import write_files
from support.locks import lock_of, package


def locked_with_numpy(folder, version, more=""):
    text = f"matrix: {{pybind11: any}}\npackages: {{pip: [numpy]}}\n{more}"
    path = write_files(folder, {"envgen.yaml": text}) / "envgen.yaml"
    (environment,) = matrix.load(path).environments
    numpy = replace(package("numpy", version=version), repository="pypi")
    return environment, *lock_of(environment, package("pybind11-dev"), pip=(numpy,))


def test_old_pybind11_with_numpy_2_is_rejected(tmp_path):
    environment, lock, _ = locked_with_numpy(tmp_path, "2.1.0")
    with pytest.raises(Unsolvable, match=r"pybind11 2\.10.* NumPy 2\.1\.0.*\[pybind11-numpy2\]"):
        LockResult(lock).solved(environment)


@pytest.mark.parametrize(
    ("version", "more"), [("1.26.4", ""), ("2.1.0", "ignore_rules: pybind11-numpy2")]
)
def test_another_version_or_an_ignored_rule_passes(tmp_path, version, more):
    environment, lock, entry = locked_with_numpy(tmp_path, version, more)
    assert LockResult(lock).solved(environment) == entry
    assert not broken_rules(lock, entry, environment.recipe, warnings=True)
