"""What a project downloads is recorded in the lock, and replayed from the store."""

import json
import re
import shutil

import pytest

from envgen.util.files import sha256_of
from support import envgen, write_files
from support.projects import WIDE, commit, git, lay_out, log_of, result_of, results_of
from support.python_packages import require_login
from support.upstream import PLAIN, SECURE, Upstream


@pytest.fixture
def upstream(tmp_path):
    with Upstream(tmp_path / "servers/root") as servers:
        yield servers


def downloads(folder):
    return json.loads((folder / "envgen.lock").read_bytes()).get("downloads", {})


def cmake_project(text):
    return f"cmake_minimum_required(VERSION 3.16)\nproject(it NONE)\n{text}"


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


def fetching(*names):
    lines = (f"file(DOWNLOAD {SECURE}{name} ${{CMAKE_BINARY_DIR}}/{name})\n" for name in names)
    return {"CMakeLists.txt": cmake_project("".join(lines))}


def test_what_is_not_locked_is_refused_even_if_the_project_carries_on(folder, upstream, tmp_path):
    def cause(*arguments, status=1, **env):
        finding = result_of(folder, *arguments, env=upstream.env | env, status=status)["findings"][
            0
        ]
        return f"{finding['cause']} {finding['fix']}"

    upstream.file("one", "1")
    upstream.file("two", "2")
    lay_out(folder, fetching("one"), test="true")
    assert "Run `envgen test` once" in cause("--locked")
    assert downloads(folder) == {} and not upstream.secure.requests
    assert not result_of(folder, env=upstream.env)["cached"]
    assert result_of(folder, "--locked")["cached"]

    lay_out(folder, fetching("one", "two"), test="true")
    assert f"{SECURE}two" in cause("--locked") and "envgen test" in cause("--offline")
    lay_out(folder, fetching("one", "two"), test="test -s build/one", network=False)
    assert "project.network" in cause(status=0)

    lay_out(folder, fetching("one"), test="true")
    upstream.file("one", "changed")
    assert "SHA-256 is now" in cause(ENVGEN_HOME=tmp_path / "empty")


def test_a_download_leaves_the_lock_with_the_last_environment_that_asks(folder, upstream):
    for name in ("a", "b"):
        upstream.file(name, name)
    variants = {"a": {}, "b": {}}
    lay_out(folder, fetching("$ENV{ENVGEN_KIND}"), variants=variants, test="true")
    results_of(folder, env=upstream.env)
    assert list(downloads(folder)) == [f"{SECURE}a", f"{SECURE}b"]
    write_files(folder, fetching())
    results_of(folder, "app-a")
    assert list(downloads(folder)) == [f"{SECURE}b"]


def test_a_partial_run_removes_nothing_from_the_lock(folder, upstream):
    upstream.file("data", "text")
    targets = f"add_custom_target(data ALL curl -fO {SECURE}data)\nadd_custom_target(other)"
    lay_out(folder, {"CMakeLists.txt": cmake_project(targets)}, test="true")
    result_of(folder, env=upstream.env)
    assert result_of(folder, "--build-target", "other")["status"] == "passed"
    assert list(downloads(folder)) == [f"{SECURE}data"]


def test_a_test_that_wants_the_network_is_told_how_to_lock_its_downloads(folder, upstream):
    upstream.file("model", "weights")
    test = f"curl -fsS {SECURE}model | grep weights"
    lay_out(folder, test=test)
    finding = result_of(folder, env=upstream.env, status=1)["findings"][0]
    assert finding["cause"].startswith("curl (for example.invalid) wanted the network")
    assert "project.lock_test_downloads" in finding["fix"]

    lay_out(folder, test=test, lock_test_downloads=True)
    assert result_of(folder, env=upstream.env)["reproducible"]
    assert list(downloads(folder)) == [f"{SECURE}model"]
    upstream.close()
    assert result_of(folder, "--locked", "--offline")["status"] == "passed"


def test_a_login_is_used_after_a_plain_allow_and_nothing_cached_stands_in(folder, upstream):
    upstream.file("private", "private text")
    upstream.file("netrc", "machine 127.0.0.1 login me password s3cret")
    require_login(upstream.secure)
    env = upstream.env | {"NETRC": upstream.root / "netrc"}
    files = {"fetch.cmake": f"file(DOWNLOAD {SECURE}private got)"}
    setup = {"setup": "cmake -P fetch.cmake", "setup_inputs": ["fetch.cmake"]}
    lay_out(folder, files, test="cat got", **setup)
    without = result_of(folder, env=env)
    assert "private text" not in log_of(without)
    assert any("envgen allow" in finding["fix"] for finding in without["findings"])
    assert "login:127.0.0.1" in envgen("allow", cwd=folder).stdout
    assert "private text" in log_of(result_of(folder, env=env))
    assert result_of(folder, "--locked")["cached"]


def test_a_step_has_a_network_of_its_own_only_if_it_is_set_and_allowed(folder):
    # The lookup is made only where there is no route, so it is sent nowhere.
    command = "grep -q '^[a-z]' /proc/net/route || getent ahosts example.invalid"
    lay_out(folder, configure=command, test="true")
    findings = result_of(folder, status=1)["findings"]
    assert "getent (for example.invalid) tried the network directly" in findings[-1]["cause"]
    assert "project.direct_network: [configure]" in findings[-1]["fix"]
    lay_out(folder, configure="false", test="true")
    assert "direct_network" not in str(result_of(folder, status=1)["findings"])

    lay_out(folder, configure=command, test="true", direct_network=["configure"])
    assert "envgen allow" in envgen("test", cwd=folder, status=2).stderr
    envgen("allow", cwd=folder)
    result = result_of(folder)
    assert (result["status"], result["reproducible"]) == ("passed", False)
    assert not result_of(folder, "--locked")["reproducible"]
    assert "not reproducible" in envgen("test", "--locked", cwd=folder).stdout
    envgen("report", cwd=folder)
    assert "not reproducible" in (folder / ".envgen/report.html").read_text()
