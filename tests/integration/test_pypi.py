"""The real uv against an index on loopback."""

from dataclasses import replace

import pytest

from envgen.errors import DownloadError, Unsolvable
from envgen.fetch.store import Store
from envgen.model import Packages
from envgen.repositories.pip import pypi
from envgen.repositories.pip.indexes import Indexes
from envgen.settings import Settings
from support.python_packages import Index, require_login, sha256
from support.servers import serving

TARGET = pypi.Target(python="3.9", machine="x86_64", glibc="2.31")


@pytest.fixture
def index(tmp_path, monkeypatch):
    for name in ("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX"):
        monkeypatch.delenv(name, raising=False)
    index = Index(tmp_path / "simple")
    for name in ("pip", "wheel", "helper", "extra"):
        index.wheel(name, "1.0")
    index.wheel("setuptools", "70.0")
    with serving(index.folder) as server:
        settings = Settings(home=tmp_path, mirrors={"ENVGEN_MIRROR_PYPI": server.url})
        index.store = Store(settings, tmp_path)
        index.server = server
        yield index


@pytest.fixture
def second(tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_ALLOW", "address:127.0.0.1")
    second = Index(tmp_path / "second")
    second.wheel("helper", "0.5+cpu")
    with serving(second.folder) as second.server:
        yield second


def names(files):
    return [file.filename for file in files]


def test_the_wheel_fits_the_image_and_not_the_host(index):
    for tag in ("cp39-cp39-manylinux_2_17", "cp39-cp39-manylinux_2_34", "cp311-cp311-manylinux1"):
        index.wheel("fast", "2.0", f"{tag}_x86_64", ['helper; python_version < "3.10"'])
    files, build = pypi.solve(index.store, ["fast"], TARGET, ())
    assert names(files)[0] == "fast-2.0-cp39-cp39-manylinux_2_17_x86_64.whl"
    assert (files[0].needs, build) == (("helper",), [])


def test_a_locked_version_is_preferred(index):
    before, _ = pypi.solve(index.store, ["helper"], TARGET, ())
    index.wheel("helper", "2.0")
    index.wheel("user", "1.0", requires=["helper"])
    assert pypi.solve(index.store, ["user"], TARGET, before)[0][0].version == "1.0"


@pytest.mark.parametrize("kind", ["gztar", "zip"])
@pytest.mark.parametrize(
    ("spec", "version"), [("old==0.3", "0.3"), ("old<1", "0.3"), ("old", "1.1")]
)
def test_a_package_with_no_wheel_is_locked_without_running_it(index, tmp_path, kind, spec, version):
    files = {
        "setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')",
        "old.egg-info/requires.txt": "helper\n\n[more]\nextra\n",
    }
    for released in ("0.3", "1.1"):
        index.source("old", released, files, kind)
    locked, build = pypi.solve(index.store, [spec], TARGET, ())
    assert [(f.name, f.version) for f in locked] == [
        ("helper", "1.0"),
        ("old", version),
        ("pip", "1.0"),
    ]
    assert [file.name for file in build] == ["setuptools", "wheel"]
    assert not (tmp_path / "ran").exists()


def test_its_own_build_requirements_are_locked(index):
    index.source("new", "1.0", {"pyproject.toml": '[build-system]\nrequires = ["extra"]'})
    assert names(pypi.solve(index.store, ["new"], TARGET, ())[1]) == ["extra-1.0-py3-none-any.whl"]


@pytest.mark.parametrize("spec", ["missing", "helper>5"])
def test_what_does_not_exist_is_unsolvable(index, spec):
    with pytest.raises(Unsolvable, match=spec):
        pypi.solve(index.store, [spec], TARGET, ())


def solve(index, *specs, target=TARGET, prefer=(), **asked):
    """Give the names of the files, less pip's. The warnings are left in `index.warnings`."""
    index.warnings = []
    files, _ = pypi.solve(
        index.store, specs, target, prefer, asked=Packages(**asked), warn=index.warnings.append
    )
    index.files = files
    return [file.filename for file in files if file.name != "pip"]


def test_the_highest_build_tag_that_is_not_yanked_is_taken_and_then_kept(index):
    wheels = [index.wheel("tagged", "1.0", f"{n}-py3-none-any") for n in (2, 9, 10, 11)]
    index.page("tagged", yanked=wheels[-1:])
    assert solve(index, "tagged") == ["tagged-1.0-10-py3-none-any.whl"]
    index.page("tagged")
    assert solve(index, "tagged", prefer=index.files) == ["tagged-1.0-10-py3-none-any.whl"]


def test_a_yanked_release_is_taken_only_if_it_is_pinned(index):
    index.page("helper", yanked=[index.wheel("helper", "2.0")])
    assert (solve(index, "helper"), index.warnings) == (["helper-1.0-py3-none-any.whl"], [])
    assert solve(index, "helper==2.0") == ["helper-2.0-py3-none-any.whl"]
    assert "is yanked" in index.warnings[0]


def test_passing_over_a_release_with_no_wheel_is_warned_of(index):
    index.source("helper", "2.0", {"setup.py": ""})
    assert solve(index, "helper") == ["helper-1.0-py3-none-any.whl"]
    assert "helper 1.0 is locked, because 2.0 has no wheel for Python 3.9" in index.warnings[0]
    assert solve(index, "helper<2") and not index.warnings


def test_glibc_2_27_gets_its_own_wheels_and_none_of_2_28(index):
    bionic = replace(TARGET, glibc="2.27")
    for version, glibc in {"1.0": 17, "2.0": 27, "3.0": 28, "4.0": 28}.items():
        index.wheel("fast", version, f"cp39-cp39-manylinux_2_{glibc}_x86_64")
    assert solve(index, "fast", target=bionic) == ["fast-2.0-cp39-cp39-manylinux_2_27_x86_64.whl"]
    assert "4.0 has no wheel" in index.warnings[0]
    with pytest.raises(Unsolvable, match=r"fast 3.0 has no wheel for .* glibc 2.27"):
        solve(index, "fast==3.0", target=bionic)
    index.source("fast", "3.0", {"setup.py": ""})
    assert solve(index, "fast==3.0", target=bionic) == ["fast-3.0.tar.gz"]


@pytest.mark.parametrize("way", ["matrix", "PIP_EXTRA_INDEX_URL", "UV_INDEX", "rewritten"])
def test_the_first_index_that_has_a_project_owns_it(index, second, monkeypatch, tmp_path, way):
    asked = {"pip_indexes": (second.server.url,)}
    if way == "rewritten":
        second.page("helper")
        asked = {"pip_indexes": ("https://vendor.invalid/simple",)}
        rewrites = (("https://vendor.invalid/simple", second.folder.as_uri()),)
        index.store.settings = replace(index.store.settings, rewrites=rewrites)
    elif way != "matrix":
        monkeypatch.setenv(way, asked.pop("pip_indexes")[0])
        assert pypi.published(index.store, "helper")[0].version == "0.5+cpu"
        assert pypi.published(index.store, "extra")[0].version == "1.0"
    assert solve(index, "helper", "extra", **asked) == [
        "extra-1.0-py3-none-any.whl",
        "helper-0.5+cpu-py3-none-any.whl",
    ]
    empty = Store(replace(index.store.settings, home=tmp_path / "empty"), tmp_path)
    assert all(pypi.fetch(empty, file, Packages(**asked)) for file in index.files)
    with pytest.raises(Unsolvable, match="dependency confusion") as caught:
        solve(index, "helper>=1", **asked)
    assert way == "matrix" or not any(t in str(caught.value) for t in ("127.0.0.1", "file:"))


def test_a_second_index_may_have_only_a_source_distribution(index, second):
    second.source("extra", "0.1", {"setup.py": ""})
    assert solve(index, "extra", pip_indexes=(second.server.url,)) == ["extra-0.1.tar.gz"]


def test_an_index_gives_its_credentials_to_its_own_host_only(index, second, monkeypatch):
    second.page("helper", base=f"{second.server.url}/helper/")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", require_login(second.server))
    assert solve(index, "helper") == ["helper-0.5+cpu-py3-none-any.whl"]
    assert not any("Authorization" in each.headers for each in index.server.requests)
    assert "me:s3cret@" in Indexes(index.store).with_credentials(f"{second.server.url}/a.whl")
    assert "@" not in Indexes(index.store).with_credentials(f"{index.server.url}/a.whl")


def test_a_refused_login_does_not_fall_through_to_the_next_index(index, second, monkeypatch):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", require_login(second.server).replace("s3", "bad"))
    for attempt in (lambda: solve(index, "helper"), lambda: pypi.published(index.store, "helper")):
        with pytest.raises(DownloadError, match="401") as caught:
            attempt()
        assert "badcret" not in str(caught.value)


def test_a_bucket_answers_403_for_a_project_that_it_lacks(index, second, monkeypatch):
    second.server.intercept = lambda request: request.answer(403, b"<Code>AccessDenied</Code>")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", second.server.url)
    assert pypi.published(index.store, "helper")[0].version == "1.0"


def test_constraints_bound_a_package_without_asking_for_it(index):
    index.wheel("helper", "2.0")
    found = solve(index, "helper", pip_constraints=("helper<2", "extra==1.0"))
    assert found == ["helper-1.0-py3-none-any.whl"]


def test_only_a_file_with_a_listed_hash_is_locked(index):
    plain = index.wheel("fast", "1.0")
    index.wheel("fast", "1.0", "cp39-cp39-manylinux1_x86_64")
    assert solve(index, "fast", pip_hashes=(("fast==1.0", (sha256(plain),)),)) == [plain.name]
    with pytest.raises(DownloadError, match="none of the hashes"):
        solve(index, "fast", pip_hashes=(("fast==1.0", ("0" * 64,)),))
