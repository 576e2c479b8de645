"""`name @ URL` requirements, with the real uv and git against servers on loopback."""

import logging
import shutil
import tarfile
from types import SimpleNamespace

import pytest

from envgen import matrix
from envgen.errors import DownloadError, Unsolvable
from envgen.fetch.store import Store
from envgen.lockfile import format as lock_format
from envgen.lockfile.sbom import cyclonedx
from envgen.model import Packages, Source
from envgen.repositories import sources
from envgen.repositories.pip import pypi
from envgen.settings import Settings
from envgen.util.requirements import with_urls_apart
from support import write_files
from support.locks import lock_of
from support.python_packages import Index, commit, git, pyproject, require_login, sha256, wheel
from support.servers import serving

TARGET = pypi.Target(python="3.9.2", machine="x86_64", glibc="2.31")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A web server beside an index. Each `store()` is a new, empty one."""
    monkeypatch.setenv("ENVGEN_ALLOW", "address:127.0.0.1")
    index = Index(tmp_path / "simple")
    for name in ("pip", "wheel", "helper", "extra"):
        index.wheel(name, "1.0")
    index.wheel("setuptools", "70.0")
    homes = (tmp_path / f"home-{number}" for number in range(99))
    with serving(index.folder) as simple, serving(tmp_path / "www") as server:
        site = SimpleNamespace(folder=tmp_path / "www", url=server.url, server=server, index=index)
        site.rewrites, mirrors = (), {"ENVGEN_MIRROR_PYPI": simple.url}
        site.store = lambda: Store(
            Settings(home=next(homes), mirrors=mirrors, rewrites=site.rewrites), tmp_path
        )
        yield site


def solve(site, *specs, prefer=()):
    site.asked = with_urls_apart(Packages(pip=specs))
    files, site.build = pypi.solve(site.store(), site.asked.pip, TARGET, prefer, asked=site.asked)
    return {file.name: file for file in files if file.name != "pip"}


def test_a_wheel_wins_over_the_index_and_brings_what_it_needs(site):
    site.index.wheel("mine", "9.0")
    site.index.wheel("user", "1.0", requires=["mine"])
    needs = ["helper", 'extra; extra == "more"']
    path = wheel(site.folder, "mine", "1.0+cpu", requires=needs)
    url = f"{site.url}/mine-1.0%2Bcpu-py3-none-any.whl#sha256={sha256(path)}"
    found = solve(site, f"Mine[more] @ {url}", "user", "no @ https://x.invalid/ ; os_name == 'nt'")
    assert sorted(found) == ["extra", "helper", "mine", "user"]
    mine = found["mine"]
    assert (mine.url, mine.sha256, mine.needs) == (url, sha256(path), ("extra", "helper"))
    assert site.build == []


def test_changed_bytes_are_refused(site):
    path = wheel(site.folder, "mine")
    with pytest.raises(DownloadError, match="not 00"):
        solve(site, f"mine @ {site.url}/{path.name}#sha256=00")
    locked = solve(site, f"mine @ {site.url}/{path.name}")["mine"]
    wheel(site.folder, "mine", requires=["helper"])
    with pytest.raises(DownloadError, match="envgen lock --update mine"):
        pypi.fetch(site.store(), locked)


@pytest.mark.parametrize(
    ("name", "tag", "more", "message"),
    [
        ("mine", "cp311-cp311-manylinux1_x86_64", (), "not a wheel for Python 3.9"),
        ("mine", "py3-none-any", ["Requires-Python: >=3.12"], "needs Python >=3.12"),
        ("other", "py3-none-any", (), "holds other, not mine"),
        ("mine", "py3-none-any", ["Requires-Dist: what is this"], "cannot be read"),
    ],
)
def test_a_wheel_that_does_not_fit_is_named(site, name, tag, more, message):
    path = wheel(site.folder, name, tag=tag, more=more)
    with pytest.raises(Unsolvable, match=message):
        solve(site, f"mine @ {site.url}/{path.name}")


def test_a_login_page_is_no_archive(site):
    write_files(site.folder, {"mine.tar.gz": "<html>Sign in</html>"})
    with pytest.raises(Unsolvable, match="not a whole wheel, zip or tar"):
        solve(site, f"mine @ {site.url}/mine.tar.gz")


def archive(site, files, kind="gztar"):
    write_files(site.folder / "tree" / "mine-main", files)
    made = shutil.make_archive(site.folder / "main", kind, site.folder / "tree", "mine-main")
    return f"{site.url}/{made.rpartition('/')[2]}"


DYNAMIC = '[project]\nname = "mine"\ndynamic = ["version"]\ndependencies = ["helper"]\n'
STATIC = {
    "pyproject": {"pyproject.toml": pyproject("mine", "1.2", ["helper"])},
    "sdist": {
        "setup.py": "raise SystemExit",
        "PKG-INFO": "Metadata-Version: 2.1\nName: mine\nVersion: 1.2\nRequires-Dist: helper\n",
    },
    "setup.py": {
        "setup.py": "NEEDS = ['helper']\nsetup(name='mine', version='1.2', install_requires=NEEDS)"
    },
    "setup.cfg": {
        "setup.py": "import setuptools\nsetuptools.setup()",
        "setup.cfg": "[metadata]\nversion = attr: mine.V\n[options]\ninstall_requires =\n helper",
        "src/mine/__init__.py": "V = '1.2'",
    },
    "files": {
        "pyproject.toml": '[project]\nname = "mine"\ndynamic = ["version", "dependencies"]\n'
        '[tool.setuptools.dynamic]\nversion.file = "V"\ndependencies.file = ["needs.txt"]',
        "V": "1.2\n",
        "needs.txt": "helper  # why\n",
    },
    "hatch": {
        "pyproject.toml": f'{DYNAMIC}[tool.hatch.version]\npath = "about.py"',
        "about.py": "__version__ = '1.2'",
    },
    "flit": {
        "pyproject.toml": f'{DYNAMIC}[build-system]\nbuild-backend = "flit_core.buildapi"',
        "mine.py": "__version__: str = '1.2'",
    },
}


@pytest.mark.parametrize("style", STATIC)
def test_static_metadata_is_read_wherever_it_is(site, style):
    url = archive(site, STATIC[style], "zip" if style == "flit" else "gztar")
    mine = solve(site, f"mine @ {url}")["mine"]
    assert (mine.version, mine.needs) == ("1.2", ("helper",))
    assert [file.name for file in site.build] == ["setuptools", "wheel"]


@pytest.mark.parametrize(
    "arguments",
    [
        "version=compute()",
        "version='1', install_requires=read()",
        "version='1', **more",
        "version='1', install_requires=NEEDS",
    ],
)
def test_metadata_that_takes_running_code_is_refused(site, tmp_path, arguments):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')\nNEEDS = []\nNEEDS.append('x')\n"
    url = archive(site, {"setup.py": f"{script}setup({arguments})"})
    with pytest.raises(Unsolvable, match=r"not static.*project\.setup"):
        solve(site, f"mine @ {url}")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("ref", ["", "@main", "@v1"])
def test_a_moved_ref_changes_nothing_while_it_is_locked(site, ref):
    first = commit(site.folder / "lib", {"py/pyproject.toml": pyproject("mine")}, "v1")
    spec = f"mine @ git+{site.url}/lib/.git{ref}#subdirectory=py"
    locked = solve(site, spec)["mine"]
    second = commit(site.folder / "lib", {"py/pyproject.toml": pyproject("mine", "2.0")}, "v1")
    assert solve(site, spec, "helper", prefer=[locked])["mine"] == locked
    assert (locked.commit, solve(site, spec)["mine"].commit) == (first, second)


def test_a_version_from_tags(site):
    files = {"pyproject.toml": f"{DYNAMIC}[tool.setuptools_scm]"}
    commit(site.folder / "lib", files, "v1.4")
    later = commit(site.folder / "lib", {"more": ""})
    url = f"git+{site.url}/lib/.git"
    assert solve(site, f"mine @ {url}@v1.4")["mine"].version == "1.4"
    assert solve(site, f"mine @ {url}")["mine"].version == f"1.5.dev1+g{later[:9]}"
    with pytest.raises(DownloadError, match="Could not get absent of"):
        solve(site, f"mine @ {url}@absent")


def test_the_urls_that_such_a_package_names_are_locked_too(site):
    site.index.wheel("inner", "9.0")
    site.index.wheel("user", "1.0", requires=["outer[more]"])
    inner = f"inner @ {site.url}/{wheel(site.folder, 'inner').name}"
    extras = f'[project.optional-dependencies]\nmore = ["{inner}"]'
    outer = f"outer @ {archive(site, {'pyproject.toml': pyproject('outer', more=extras)})}"
    assert list(solve(site, outer)) == ["outer"]
    for specs in ([outer.replace(" @", "[more] @")], [outer, "user"]):
        found = solve(site, *specs)["inner"]
        assert found.version == "1.0" and pypi.fetch(site.store(), found)
    with pytest.raises(Unsolvable, match="from both"):
        solve(site, outer, "user", f"{inner}?other")


def test_a_conflict_names_no_temporary_file(site, tmp_path):
    path = wheel(site.folder, "mine", requires=["helper>5"])
    with pytest.raises(Unsolvable, match="helper>5") as caught:
        solve(site, f"mine @ {site.url}/{path.name}")
    assert str(tmp_path) not in str(caught.value)


def test_credentials_are_used_and_never_shown(site, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "envgen")
    path, private = wheel(site.folder, "mine"), require_login(site.server)
    head = commit(site.folder / "lib", {"py/pyproject.toml": pyproject("lib")})
    specs = [
        f"mine @ {private}/{path.name}?id=7&token=s3cret",
        f"lib @ git+{private}/lib/.git#subdirectory=py",
    ]
    files = tuple(solve(site, *specs).values())
    assert all(pypi.fetch(site.store(), file, site.asked) for file in files)

    write_files(tmp_path, {"envgen.yaml": f"matrix: {{}}\npackages: {{pip: {specs}}}"})
    (environment,) = matrix.load(tmp_path / "envgen.yaml").environments
    lock, entry = lock_of(environment, pip=files)
    text = lock_format.dumps(lock)
    assert lock_format.loads(text.encode(), "it") == lock and f"{path.name}?id=7" in text
    sbom = str(cyclonedx(lock, entry, environment))
    assert f"%40{head}#py" in sbom and "download_url=" in sbom

    require_login(site.server, "me:changed")
    for file in files:
        with pytest.raises(DownloadError) as caught:
            pypi.fetch(site.store(), file, site.asked)
        assert "s3cret" not in text + sbom + caplog.text + str(caught.value)


@pytest.mark.parametrize("kind", ["file", "http"])
def test_a_rewrite_reaches_files_repositories_and_submodules(site, kind):
    original, path = "https://code.invalid", wheel(site.folder, "mine")
    inner = commit(site.folder / "inner", {"b.c": "b"})
    modules = '[submodule "in"]\npath = in\nurl = ../../inner/.git\n'
    commit(site.folder / "lib", {"pyproject.toml": pyproject("lib"), ".gitmodules": modules})
    git(site.folder / "lib", "update-index", "--add", "--cacheinfo", f"160000,{inner},in")
    (site.folder / "lib/in").mkdir()
    head = commit(site.folder / "lib", {})
    site.rewrites = ((original, site.folder.as_uri() if kind == "file" else site.url),)

    found = solve(site, f"mine @ {original}/{path.name}", f"lib @ git+{original}/lib/.git")
    assert all(original in file.url for file in found.values())
    with tarfile.open(pypi.fetch(site.store(), found["lib"])) as tar:
        assert "source/in/b.c" in tar.getnames()
    for name, source in {
        "lib": Source(url=f"{original}/lib/.git", commit=head),
        "mine": Source(url=f"{original}/{path.name}", sha256=sha256(path)),
    }.items():
        assert sources.lock(site.store(), source).sha256 == found[name].sha256


def test_a_url_that_a_migrated_recipe_leaves_out_is_named(site):
    spec, said = f"mine @ {site.url}/{wheel(site.folder, 'mine', requires=['helper']).name}", []
    files, _ = pypi.solve(site.store(), [spec], TARGET, (), warn=said.append)
    assert [file.name for file in files] == ["helper", "pip"]
    assert "left out of this lock" in said[0]
