"""The real solvers have the last word on versions that the catalog does not list."""

import json
import re

import pytest

from support import envgen, write_files
from support.apt_repository import FlatRepository
from support.servers import serving

REFUSED = {
    "bazel": ("bazel: 7.99", r"conda-forge's index for linux-64 has no bazel 7\.99\. .*7\.7, 8\."),
    "gcc": ("compiler: gcc-90", r"has no gcc 90\. Nearest that it has: \d\d, \d\d\."),
    "clang": ("compiler: clang-90", r"has no clang 90\. Nearest that it has: \d\d, \d\d\."),
    "python": ("python: 3.90t", r"has no python 3\.90\. Nearest that it has: 3\."),
    "cuda": ("cuda: 12.7", r"has no cuda 12\.7\. .*12\.6, 12\.8"),
    "pip": ("pytorch: 2.90", r"pip's index has no pytorch 2\.90\. Nearest that it has: 2\."),
    "apt-name": (
        "compiler: gcc-14@apt",
        r"debian:12 has no gcc 14\. Nearest that it has: 11, 12\.",
    ),
    "apt-version": ("cmake: 3.20@apt", r"debian:12 has no cmake 3\.20\. It has cmake 3\.25\.1\."),
    "another-fault": ("cmake: 3.25.1@conda, packages: {apt: [no-such]}", r"package no-such"),
    "cudnn-pair": ("cuda: 12.4, cudnn: 7", "cannot give .* together"),
    "nccl-pair": ("cuda: 13.0, nccl: 2.14", "cannot give .* together"),
    "cutensor-pair": ("cuda: 13.0, cutensor: 1.7", "cannot give .* together"),
    "pytorch-pair": ("pytorch: 1.13, python: 3.13", "cannot give .* together"),
}
LOCKED = {"old-glibc": "glibc: 2.34", "old-mpich": "mpi: mpich-3.2", "finer": "fftw: 3.3.10@apt"}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    settings = LOCKED | {name: text for name, (text, _) in REFUSED.items()}
    entries = "".join(f"  - {{name: {name}, {text}}}\n" for name, text in settings.items())
    files = {"envgen.yaml": f"matrix: {{}}\nselect: include\ninclude:\n{entries}"}
    said = envgen("lock", cwd=write_files(tmp_path_factory.mktemp("unlisted"), files)).stderr
    found = re.findall(r"(?m)^rejected: (\S+)\n((?:  .*\n)+)", said)
    return {name: " ".join(text.split()) for name, text in found}


def test_what_exists_is_locked(refusals):
    assert refusals.keys() == REFUSED.keys()


@pytest.mark.parametrize("name", REFUSED)
def test_the_refusal_names_the_real_cause(refusals, name):
    assert re.search(REFUSED[name][1], refusals[name]), refusals[name]
    assert ("has no" in refusals[name]) == ("has no" in REFUSED[name][1])


def test_nvidias_repository_decides(tmp_path, key, loopback_allowed):
    repository = FlatRepository(tmp_path / "served", key)
    for name in ("cuda-nvcc-30-1", "cuda-cudart-dev-30-1"):
        repository.add(name, "30.1.7-1")
    repository.publish()
    with serving(tmp_path / "served") as server:
        own = {"name": "nvidia", "url": server.url, "key": "key.pub"}
        matrix = {
            "matrix": {"cuda": ["30.1@nvidia", "30.2@nvidia"]},
            "repositories": [own | {"fingerprint": key.fingerprint}],
        }
        project = write_files(tmp_path / "app", {"envgen.yaml": json.dumps(matrix)})
        said = " ".join(envgen("lock", cwd=project).stderr.split())  # it is wrapped
    assert "debian:12 and nvidia has no cuda 30.2. Nearest that it has: 30.1." in said
    assert "cuda-nvcc-30-1_30.1.7-1_all.deb" in (project / "envgen.lock").read_text()
