"""What a project downloads is recorded in the lock, and replayed from the store."""

import pytest

from support import envgen, write_files
from support.downloading import cmake_project, downloads, upstream_of
from support.projects import lay_out, log_of, result_of, results_of
from support.python_packages import require_login
from support.upstream import SECURE

upstream = pytest.fixture(upstream_of)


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
