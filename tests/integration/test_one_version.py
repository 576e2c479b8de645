"""pip locks no second copy of what conda or apt installs: the real uv, and made-up packages."""

import io
import tarfile
import zipfile

import pytest

from envgen.errors import Unsolvable
from envgen.fetch.store import PackageFile, Store
from envgen.lock.one_version import OneVersion, Unfit
from envgen.model import CONDA_PREFIX, Base, Packages, Part, Recipe
from envgen.repositories.pip import pypi
from envgen.settings import Settings
from support.python_packages import Index
from support.servers import serving

TARGET = pypi.Target(python="3.11", machine="x86_64", glibc="2.36")
BASE = Base(distribution="debian", release="12", codename="bookworm", image="debian:12")


class Image:
    def __init__(self, directory, index, store):
        self.directory, self.index, self.store = directory, index, store
        self.items, self.parts = [], [Part(name="python", version="3.11", provider="conda")]

    def conda(self, name, version, files, *, asked=True):
        path = self.directory / f"{name}-{version}-0.tar.bz2"
        with tarfile.open(path, "w:bz2") as tar:
            for member, text in files.items():
                info = tarfile.TarInfo(member)
                info.size = len(text)
                tar.addfile(info, io.BytesIO(text.encode()))
        file = PackageFile(
            name=name,
            version=version,
            repository="conda-forge",
            path=path.name,
            size=1,
            sha256=name,
            needs=("python",),
        )
        self.items.append((CONDA_PREFIX, file))
        if asked:
            packages = Packages(conda=(name,))
            self.parts.append(
                Part(name=f"own-{name}", version="", provider="conda", packages=packages)
            )

    def distribution(self, conda_name, name, version, *more, asked=True):
        text = "\n".join([f"Name: {name}", f"Version: {version}", *more])
        files = {f"site-packages/{name}-{version}.dist-info/METADATA": text}
        self.conda(conda_name, version, files, asked=asked)

    def fetch(self, file):
        if file.repository == "conda-forge":
            return self.directory / file.path
        return pypi.fetch(self.store, file)

    def lock(self, *specs):
        def solve(installed):
            return pypi.solve(self.store, specs, TARGET, (), installed=installed)

        recipe = Recipe(base=BASE, platform="linux/amd64", parts=tuple(self.parts))
        files, _ = OneVersion(recipe, self.items, self.fetch, solve).solve(pytest.fail)
        return {file.name: file.version for file in files if file.name != "pip"}


@pytest.fixture
def image(tmp_path, monkeypatch):
    for name in ("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX"):
        monkeypatch.delenv(name, raising=False)
    index = Index(tmp_path / "simple")
    for name in ("pip", "helper", "packer", "setuptools"):
        index.wheel(name, "1.0")
    index.wheel("packer", "2.0", requires=["helper"])
    index.wheel("user", "1.0", requires=["packer"])
    index.wheel("user", "2.0", requires=["packer>=2"])
    with serving(index.folder) as server:
        settings = Settings(home=tmp_path, mirrors={"ENVGEN_MIRROR_PYPI": server.url})
        yield Image(tmp_path, index, Store(settings, tmp_path))


@pytest.mark.parametrize("asked", [True, False])
def test_a_package_of_another_name_meets_the_requirement(image, asked):
    image.distribution("py-pack", "Packer", "1.5", asked=asked)
    assert image.lock("user") == {"user": "1.0"}


def test_its_extras_still_come_from_pip(image):
    image.distribution("py-pack", "packer", "1.5", "Requires-Dist: helper; extra == 'all'")
    assert image.lock("packer[all]") == {"helper": "1.0"}


def test_versions_that_disagree_are_refused(image):
    image.distribution("py-pack", "packer", "1.5")
    with pytest.raises(Unsolvable, match=r"packer 1.5 \(py-pack from conda-forge\)"):
        image.lock("user>=2")


def test_conda_is_asked_again_for_what_it_chose_freely(image):
    image.distribution("py-pack", "packer", "1.5", asked=False)
    with pytest.raises(Unfit) as caught:
        image.lock("packer<1.2")
    assert caught.value.specs == ["py-pack<=1.0"]


def test_the_setuptools_that_comes_with_python_is_replaced(image):
    image.distribution("setuptools", "setuptools", "0.5", asked=False)
    assert image.lock("setuptools") == {"setuptools": "1.0"}


@pytest.mark.parametrize(("is_tool", "locked"), [(True, {}), (False, {"maker": "9.0"})])
def test_a_wheel_may_not_hide_a_program_but_may_share_its_name(image, is_tool, locked):
    image.conda("maker-build", "1.11.1", {"bin/maker": ""})
    with zipfile.ZipFile(image.index.wheel("maker", "9.0"), "a") as wheel:
        if is_tool:
            scripts = "[console_scripts]\nmaker = maker:main\n"
            wheel.writestr("maker-9.0.dist-info/entry_points.txt", scripts)
    assert image.lock("maker>=1.5") == locked
