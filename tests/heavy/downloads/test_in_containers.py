"""Every way of downloading in a real step, and a tag that moves."""

import json
import re
import shutil

import pytest

from envgen.util.files import sha256_of
from support import envgen
from support.downloading import cmake_project, downloads, upstream_of
from support.projects import WIDE, commit, git, lay_out, log_of, result_of
from support.upstream import PLAIN, SECURE

upstream = pytest.fixture(upstream_of)


def test_every_way_of_asking_is_recorded_and_then_needs_no_server(wide_folder, upstream, tmp_path):
    def fetch(name, source):
        return f"FetchContent_Declare({name} {source})\nFetchContent_MakeAvailable({name})\n"

    for name in ("plain.txt", "curl.txt", "wget.txt"):
        upstream.file(name, name)
    upstream.archive("url.tar.gz", {"url/found": ""})
    wrapped = upstream.archive("wrap.tar.gz", {"wrap/meson.build": "project('wrap')"})
    upstream.wheel("tiny", "1.0")
    for name in ("nested", "module", "own", "cloned", "ssh"):
        upstream.repository(name, {"found": ""})
    by_hash = upstream.repository("external", {"found": ""})
    upstream.repository("external", {"later": ""}, tag="v2")
    nested = fetch("nested", f"GIT_REPOSITORY {PLAIN}nested GIT_TAG v1 GIT_SHALLOW ON")
    commit(upstream.root / "outer", {"CMakeLists.txt": nested})
    git(upstream.root / "outer", "submodule", "add", "../module")
    upstream.repository("outer", {})

    script = cmake_project(
        "include(FetchContent)\ninclude(ExternalProject)\n"
        + fetch("outer", f"GIT_REPOSITORY {SECURE}outer GIT_TAG v1")
        + fetch("url", f"URL {SECURE}url.tar.gz TLS_VERIFY ON")
        + f"file(DOWNLOAD {PLAIN}plain.txt ${{CMAKE_BINARY_DIR}}/plain.txt)\n"
        + f"execute_process(COMMAND git clone --depth 1 {SECURE}cloned build/cloned)\n"
        + "execute_process(COMMAND git clone git@example.invalid:ssh build/ssh)\n"
        + f"ExternalProject_Add(external GIT_REPOSITORY {SECURE}external GIT_TAG {by_hash}"
        + ' SOURCE_DIR external CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")\n'
    )
    files = {
        "CMakeLists.txt": script,
        "Makefile": f"all:\n\tcurl -fO {SECURE}curl.txt\n\twget {SECURE}wget.txt\n",
        "meson.build": "project('it')\nsubproject('wrap')",
        "subprojects/wrap.wrap": f"[wrap-file]\nsource_url = {SECURE}wrap.tar.gz\n"
        f"source_filename = w.tgz\nsource_hash = {sha256_of(wrapped)}",
    }
    found = [
        "url-src",
        "outer-src/module",
        "nested-src",
        "../cloned",
        "../ssh",
        "../external",
        "../../own",
    ]
    lay_out(
        wide_folder,
        files,
        system="cmake",
        setup=["pip install tiny", "git submodule update --init"],
        build=["cmake --build build", "make", "meson setup meson-build"],
        test=[
            *(f"test -f build/_deps/{each}/found" for each in found),
            "test -s build/plain.txt -a -s curl.txt -a -s wget.txt; python -c 'import tiny'",
            f"! curl -sf {SECURE}curl.txt",
        ],
        **WIDE,
    )
    git(commit(wide_folder), "submodule", "add", upstream.root / "own")
    git(wide_folder, "config", "-f", ".gitmodules", "submodule.own.url", f"{SECURE}own")
    git(wide_folder, "submodule", "deinit", "--force", "own")
    git(wide_folder, "add", ".gitmodules")
    shutil.rmtree(wide_folder / ".git/modules")
    env = upstream.env | {"ENVGEN_MIRROR_PYPI": f"{upstream.plain.url}/simple/"}
    env["ENVGEN_REWRITE"] += f" git@example.invalid:=file://{upstream.root}/"

    assert result_of(wide_folder, env=env)["status"] == "passed"
    assert "127.0.0.1" not in (wide_folder / "envgen.lock").read_text()
    assert len(downloads(wide_folder)) == 14
    assert "pypi:tiny/tiny-1.0-py3-none-any.whl" in downloads(wide_folder)
    upstream.close()

    envgen("bundle", "--out", tmp_path / "all.tar", cwd=wide_folder)
    empty = {"ENVGEN_HOME": tmp_path / "home"}
    envgen("bundle", "--load", tmp_path / "all.tar", cwd=wide_folder, env=empty)
    assert result_of(wide_folder, "--locked", "--offline", env=empty)["status"] == "passed"
    names = {
        each["name"] for each in json.loads(envgen("sbom", cwd=wide_folder).stdout)["components"]
    }
    assert {"tiny", "outer", "curl.txt"} <= names


def clone(tag):
    return f"git clone -q --branch {tag} {SECURE}library; cat library/version"


def test_a_moved_tag_changes_nothing_until_an_update(folder, upstream, tmp_path):
    def version(*arguments, **env):
        return log_of(result_of(folder, *arguments, env=upstream.env | env)).split("got ")[1][0]

    upstream.repository("library", {"version": "got 1"})
    lay_out(folder, configure=clone("v1"), test="true")
    assert version() == "1"
    upstream.repository("library", {"version": "got 2"})
    assert version("--locked", ENVGEN_HOME=tmp_path / "empty") == "1"
    shell = envgen("run", "--offline", "--", "sh", "-c", f"cd; {clone('v1')}", cwd=folder)
    assert shell.stdout == "got 1"

    old = shutil.copy(folder / "envgen.lock", tmp_path)
    envgen("lock", "--update", "library", cwd=folder, env=upstream.env)
    assert version("--locked") == "2"
    assert "refs/tags/v1" in envgen("diff", old, folder / "envgen.lock").stdout
    shutil.copy(folder / "envgen.lock", old)

    upstream.repository("library", {"version": "got 3"}, tag="v3")
    lay_out(folder, configure=clone("v3"), test="true")
    refused = result_of(folder, "--locked", env=upstream.env, status=1)
    assert f"{SECURE}library" in refused["findings"][0]["cause"]
    assert version() == "3"
    assert list(downloads(folder)[f"git+{SECURE}library"]["checked_out"]) == ["refs/tags/v3"]
    changes = envgen("diff", old, folder / "envgen.lock").stdout
    assert re.search(r"library \(download\)\W+v1\W+v3", changes), changes
    components = json.loads(envgen("sbom", cwd=folder).stdout)["components"]
    assert [each["version"] for each in components if each["name"] == "library"] == ["v3"]
