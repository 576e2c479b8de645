"""Real clients cannot tell the recorder from the server. tests/integration has the quick ones."""

import base64
import hashlib
import json
import os
import re
import sys
from pathlib import Path

import pytest

from envgen.util.files import sha256_of
from support import write_files
from support.differential import client, comparison
from support.projects import commit, git
from support.proxied import proxied_step, routed_servers, run_client, text_of
from support.servers import free_port, listening
from support.tools import conda_tool, debian_tool, pypi_tool
from support.upstream import PLAIN, SECURE
from support.web_site import SIGNATURE, LargeFileServer, PythonIndex, Releases, send_file

servers = pytest.fixture(routed_servers)
step = pytest.fixture(proxied_step)
compare = pytest.fixture(comparison)


def installed(install, *names):
    """A fixture for a client. Its scope has it installed before `servers` hides the registries."""
    return pytest.fixture(scope="module")(lambda: install(*names))


wget = installed(debian_tool, "wget", "wget")
git_lfs = installed(debian_tool, "git-lfs", "git-lfs")
rust = installed(conda_tool, "rust")
cmake = installed(conda_tool, "cmake")
bazel = installed(conda_tool, "bazel 7.*")
meson = installed(pypi_tool, "meson")
conan = installed(pypi_tool, "conan", "conan_server")
hub_client = installed(pypi_tool, "huggingface_hub")


@client("wget")
def test_wget(compare, servers, wget):
    servers.answer_with(site := Releases())
    servers.file("dated", "text")
    os.utime(servers.root / "dated", (10**9, 10**9))
    found = compare(
        f"""
        echo "ca_certificate = $SSL_CERT_FILE" >~/.wgetrc
        wget -q --trust-server-names {SECURE}latest {PLAIN}tag/v1
        wget -q {SECURE}download/one {SECURE}download/two
        wget -q --content-disposition {SECURE}named
        printf 0123 >v3; wget -q --continue {SECURE}tag/v3
        wget -q {SECURE}dated; stat -c %Y dated
        wget --timestamping {SECURE}dated 2>&1 | grep -o 'not modified'
        wget -q --spider {SECURE}tag/v4
        wget -q {SECURE}absent
        """,
        status=8,
        later=site.bucket.links.clear,
    )
    assert found.output == f"{10**9}\nnot modified\n"


@client("git's submodules")
@pytest.mark.parametrize("options", ["", "--depth 1 --shallow-submodules"])
def test_git_submodules(compare, servers, options):
    servers.repository("inner", {"version": "1"})
    commit(servers.root / "inner", {"version": "pinned"})
    git(commit(servers.root / "outer", {"file": ""}), "submodule", "add", "../inner")
    servers.repository("outer", {})
    servers.repository("inner", {"version": "newer"}, tag="v2")
    found = compare(
        f"git clone -q --recurse-submodules {options} {SECURE}outer; cat outer/inner/version",
        later=lambda: commit(servers.root / "inner", {"version": "newest"}),
    )
    assert found.output == "pinned"


@client("Git LFS")
def test_git_lfs(compare, servers, git_lfs):
    servers.answer_with(server := LargeFileServer())
    pointers = {f"{name}.bin": server.pointer(name.encode()) for name in ("one", "two")}
    servers.repository("models.git", pointers | {".gitattributes": "*.bin filter=lfs -text"})
    found = compare(
        f"git lfs install >/dev/null; git clone -q {SECURE}models.git; cat models/*.bin",
        later=server.bucket.links.clear,
    )
    assert found.output == "onetwo"
    assert len(found.lock) == 3 and SIGNATURE not in text_of(found.lock.values())


@client("pip")
@pytest.mark.parametrize("options", ["", "--use-feature=fast-deps"])
def test_pip(compare, servers, options):
    for each in ("1.0", "2.0"):
        servers.wheel("tiny", each)
    servers.wheel("other", "1.0")
    by_url = f"{SECURE}simple/other/other-1.0-py3-none-any.whl"
    servers.answer_with(PythonIndex(servers.root))
    found = compare(
        f"""
        export PIP_INDEX_URL={PythonIndex.URL} PIP_DISABLE_PIP_VERSION_CHECK=1
        pip install -q {options} --no-compile --target site tiny {by_url}
        cat site/tiny.py; pip download -q absent
        """,
        tools=[Path(sys.executable).parent],
        status=1,
        later=lambda: servers.wheel("tiny", "3.0"),
    )
    assert "2.0" in found.output


class Registry:
    """cargo's sparse registry, with one crate."""

    def __init__(self, servers):
        self._servers, self._releases = servers, {}
        servers.file(
            "index/config.json", json.dumps({"dl": f"{SECURE}{{crate}}-{{version}}.crate"})
        )

    def publish(self, version):
        manifest = f'[package]\nname = "dep"\nversion = "{version}"\n'
        files = {f"dep-{version}/Cargo.toml": manifest, f"dep-{version}/src/lib.rs": ""}
        crate = self._servers.archive(f"dep-{version}.crate", files)
        fields = {"name": "dep", "vers": version, "deps": [], "features": {}, "yanked": False}
        self._releases[version] = fields | {"cksum": sha256_of(crate)}
        self._write()

    def yank(self, version):
        self._releases[version]["yanked"] = True
        self._write()

    def _write(self):
        lines = (f"{json.dumps(each)}\n" for each in self._releases.values())
        self._servers.file("index/3/d/dep", "".join(lines))


@client("cargo")
@pytest.mark.parametrize(("change", "version"), [("publish", "1.0.2"), ("yank", "1.0.0")])
def test_cargo(compare, servers, rust, change, version):
    registry = Registry(servers)
    registry.publish("1.0.0")
    registry.publish("1.0.1")
    files = {
        ".cargo/config.toml": f'[registries.own]\nindex = "sparse+{SECURE}index/"',
        "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\n'
        '[dependencies]\ndep = { version = "1", registry = "own" }',
        "src/lib.rs": "",
    }
    found = compare(
        "cargo fetch; cargo fetch --locked; cp ~/.cargo/registry/cache/*/*.crate .; ls *.crate",
        files,
        tools=[rust],
        later=lambda: getattr(registry, change)(version),
    )
    assert found.output == "dep-1.0.1.crate\n"


@client("CMake's FetchContent", "file(DOWNLOAD)")
def test_cmake(compare, servers, cmake):
    servers.answer_with(site := Releases())
    archive = servers.archive("url.tar.gz", {"url/found": "url"})
    by_hash = servers.repository("library", {"found": "1"})
    servers.repository("library", {"found": "2"}, tag="v2")
    servers.repository("library", {"found": "3"}, tag="v3")
    servers.repository("shallow", {"found": "shallow"})
    sources = {
        "url": f"URL {SECURE}url.tar.gz URL_HASH SHA256={sha256_of(archive)}",
        "tag": f"GIT_REPOSITORY {SECURE}library GIT_TAG v2",
        "hash": f"GIT_REPOSITORY {SECURE}library GIT_TAG {by_hash}",
        "shallow": f"GIT_REPOSITORY {SECURE}shallow GIT_TAG v1 GIT_SHALLOW ON",
    }
    script = "cmake_minimum_required(VERSION 3.24)\nproject(it NONE)\ninclude(FetchContent)\n"
    for name, source in sources.items():
        script += f"FetchContent_Declare({name} {source})\nFetchContent_MakeAvailable({name})\n"
    for path in ("download/one", "latest", "absent"):
        script += f"file(DOWNLOAD {SECURE}{path} ${{CMAKE_SOURCE_DIR}}/{path} STATUS status)\n"
        script += 'message("${status}")\n'
    found = compare(
        "cmake -B .build 2>&1 >/dev/null; cat .build/_deps/*-src/found",
        {"CMakeLists.txt": script},
        tools=[cmake],
        later=site.bucket.links.clear,
    )
    assert found.output.endswith("1shallow2url") and '22;"HTTP' in found.output
    library = found.lock[f"git+{SECURE}library"]
    assert "refs/tags/v3" not in library.refs


@client("Meson's wraps")
def test_meson(compare, servers, meson):
    archive = servers.archive("file.tar.gz", {"file/source": ""})
    patch = servers.archive("patch.tar.gz", {"file/meson.build": "project('file', version: '1')"})
    servers.repository("cloned", {"meson.build": "project('cloned', version: '2')"})
    files = {
        "meson.build": "project('it')\nsubproject('file')\nsubproject('cloned')",
        "subprojects/cloned.wrap": f"[wrap-git]\nurl = {SECURE}cloned\nrevision = v1\ndepth = 1",
        "subprojects/file.wrap": f"""
            [wrap-file]
            source_url = {SECURE}file.tar.gz
            source_filename = file.tar.gz
            source_hash = {sha256_of(archive)}
            patch_url = {SECURE}patch.tar.gz
            patch_filename = patch.tar.gz
            patch_hash = {sha256_of(patch)}
        """,
    }
    found = compare(
        "meson setup --backend=none .build >.log; grep -o 'Project version: [0-9]' .log",
        files,
        tools=[meson],
        later=lambda: servers.repository("cloned", {"meson.build": "error('moved')"}),
    )
    assert found.output == "Project version: 1\nProject version: 2\n"


@client("Bazel's modules")
def test_bazel(compare, servers, bazel, tmp_path):
    def registry(request):
        """It has each module that is asked for, since Bazel itself depends on several."""
        if request.path == "/bazel_registry.json":
            return request.answer(200, b"{}")
        found = re.fullmatch(r"/modules/([^/]+)/(?:([^/]+)/)?([^/]+)", request.path)
        if not found:
            return False
        answers = {
            "MODULE.bazel": f'module(name = "{found[1]}", version = "{found[2]}")',
            "metadata.json": json.dumps({"versions": versions, "yanked_versions": {}}),
            "source.json": json.dumps({"url": f"{PLAIN}dep.tar.gz", "integrity": integrity}),
        }
        return request.answer(200, answers[found[3]].encode())

    versions = ["1.0"]
    archive = servers.archive("dep.tar.gz", {"BUILD": 'exports_files(["found"])', "found": ""})
    integrity = f"sha256-{base64.b64encode(bytes.fromhex(sha256_of(archive))).decode()}"
    servers.answer_with(registry)
    found = compare(
        f"""
        export JAVA_HOME={bazel.parent}/lib/jvm
        bazel --batch --ignore_all_rc_files --output_user_root={tmp_path}/bazel \
            --output_base=$HOME/output query --repository_cache= --noenable_workspace \
            --registry={PLAIN} @dep//:found
        """,
        {"MODULE.bazel": 'bazel_dep(name = "dep", version = "1.0")'},
        tools=[bazel],
        later=lambda: versions.insert(0, "0.9"),
    )
    assert found.output == "@dep//:found\n"
    (index,) = (each for url, each in found.lock.items() if url.endswith("/dep/metadata.json"))
    assert index.is_index


@client("Conan")
def test_conan(compare, servers, conan, tmp_path, monkeypatch):
    def publish(version):
        steps = f"""
            {setup}
            conan remote login own demo -p demo
            conan create . --version {version}; conan upload dep/{version} -r own
        """
        variables = {"PATH": f"{conan}:{os.environ['PATH']}"}
        done = run_client(steps, recipe, servers.env["GIT_SSL_CAINFO"], variables)
        assert not done.returncode, done.stderr

    port = free_port()
    setup = f"""
        conan remote remove '*' >/dev/null
        conan remote add own http://127.0.0.1:{port}
        mkdir -p ~/.conan2/profiles; printf '[settings]\\nos=Linux' >~/.conan2/profiles/default
    """
    conanfile = """
        from conan import ConanFile
        from conan.tools.files import save

        class Dep(ConanFile):
            name = "dep"

            def package(self):
                save(self, f"{self.package_folder}/version", str(self.version))
    """
    recipe = write_files(tmp_path / "recipe", {"conanfile.py": conanfile})
    # Its own command listens on every address.
    start = (
        "from conans.server.launcher import ServerLauncher\n"
        f"ServerLauncher(server_dir='{tmp_path}/conan').server.run(host='127.0.0.1', port={port})"
    )
    settings = f"""
        [server]
        jwt_secret: {"madeup" * 6}
        jwt_expire_minutes: 120
        ssl_enabled: False
        port: {port}
        public_port:
        host_name: 127.0.0.1
        authorize_timeout: 1800
        disk_storage_path: ./data
        [write_permissions]
        */*@*/*: demo
        [read_permissions]
        */*@*/*: *
        [users]
        demo: demo
    """
    write_files(tmp_path / "conan", {"server.conf": settings})
    monkeypatch.setenv("ENVGEN_ALLOW", "address:127.0.0.1")
    servers.enter_context(listening([conan / "python", "-c", start], port))
    publish("1.0")
    found = compare(
        f"{setup}\nconan install --requires 'dep/[<2]' -of .out -d direct_deploy\n"
        "cat .out/direct_deploy/dep/version",
        tools=[conan],
        later=lambda: publish("2.0"),
    )
    assert found.output == "1.0"


@client("huggingface_hub")
def test_huggingface_hub(compare, servers, hub_client):
    def hub(request):
        """Small files come from the site, and weights from a signed link elsewhere."""
        name = request.path.rpartition("/")[2]
        if "/tree/" in request.path:
            tree = [
                {
                    "type": "file",
                    "path": path,
                    "size": len(data),
                    "oid": hashlib.sha1(data).hexdigest(),
                }
                for path, data in files.items()
            ]
            return request.answer(200, json.dumps(tree).encode())
        if request.path.startswith("/api/models/"):
            listed = [{"rfilename": each} for each in files]
            about = {"id": "me/model", "sha": revision, "siblings": listed, "likes": len(likes)}
            return request.answer(200, json.dumps(about).encode())
        if "/resolve/" not in request.path:
            return site.bucket(request)
        if name not in files:
            return request.answer(404, X_Error_Code="EntryNotFound", X_Repo_Commit=revision)
        if name == "config.json":
            return send_file(request, files[name], X_Repo_Commit=revision)
        tag = f'"{hashlib.sha256(files[name]).hexdigest()}"'
        linked = {"X_Linked_Etag": tag, "X_Linked_Size": len(files[name])}
        link = site.bucket.sign(files[name], name)
        return request.answer(302, Location=link, X_Repo_Commit=revision, **linked)

    def later():
        likes.append("one more")
        site.bucket.links.clear()

    site, revision, likes = Releases(), "a" * 40, []
    files = {"config.json": b"{}", "one.bin": b"weights", "two.bin": b"more weights"}
    servers.answer_with(hub)
    script = """
        import shutil
        from huggingface_hub import errors, hf_hub_download, snapshot_download

        print(open(hf_hub_download("me/model", "one.bin")).read())
        try:
            hf_hub_download("me/model", "absent.json")
        except errors.EntryNotFoundError as error:
            print(type(error).__name__)
        shutil.copytree(snapshot_download("me/model"), "model")
    """
    found = compare(
        f"HF_ENDPOINT={SECURE.rstrip('/')} python load.py; ls model",
        {"load.py": script},
        tools=[hub_client],
        later=later,
    )
    assert found.output.split() == ["weights", "RemoteEntryNotFoundError", *files]
    assert SIGNATURE not in text_of(found.lock.values())
