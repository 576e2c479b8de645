"""Verdicts that a fresh tree alone does not make right, and what the outputs hold."""

import json
import os

from support import envgen, write_files
from support.projects import CMAKE, commit, git, lay_out, result_of, results_of

GOOD = "<testsuite><testcase name='a'/></testsuite>"


def test_a_report_decides_beside_the_exit_status(folder):
    reports = {
        "good": GOOD,
        "failed": "<testsuite><testcase name='a'><failure/></testcase></testsuite>",
        "skipped": "<testsuite><testcase name='a'><skipped/></testcase></testsuite>",
        "cut": "<testsuite><testcase",
    }
    variants = {name: {} for name in (*reports, "absent")}
    test = "cp $ENVGEN_KIND report.xml || true"
    lay_out(folder, reports | {"report.xml": GOOD}, variants=variants, test=test, junit=["*.xml"])
    found = results_of(folder, status=1)
    assert {name: result["status"] for name, result in found.items()} == {
        "good": "passed",
        "failed": "failed",
        "skipped": "failed",
        "cut": "failed",
        "absent": "failed",
    }
    assert all(result["findings"] for name, result in found.items() if name != "good")


def test_a_failure_says_why_no_test_ran_and_a_pass_names_tests_left_out(folder):
    head, marker, tail = CMAKE["CMakeLists.txt"].partition("enable_testing()")
    script = f'{head}option(APP_TESTS "" OFF)\nif(APP_TESTS)\n{marker}{tail}endif()\n'
    forgotten = "#include <gtest/gtest.h>\nTEST(Answer, Is42) {}\n"
    lay_out(folder, CMAKE | {"CMakeLists.txt": script, "tests/test_answer.cpp": forgotten})
    failed = result_of(folder, status=1)
    assert failed["step"] == "test" and "-DAPP_TESTS=ON" in failed["findings"][0]["fix"]

    passed = result_of(folder, "--", "-DAPP_TESTS=ON")
    assert passed["status"] == "passed"
    assert "tests/test_answer.cpp" in passed["findings"][0]["cause"]


def test_a_part_of_the_product_is_no_test_for_its_name(folder):
    files = {
        "Makefile": "probe: main.o memory_tests.o\n\t$(CC) -o $@ $^\n",
        "main.c": "int walk(void);\nint main(void) { return walk(); }\n",
        "memory_tests.c": "int walk(void) { return 0; }\n",
        "disk_tests.c": "int walk(void) { return 1; }\n",  # for another product
    }
    assert result_of(lay_out(folder, files))["status"] == "built"

    write_files(folder, {"walk_test.c": "int walk(void);\nint main(void) { return walk(); }\n"})
    assert "tests in walk_test.c." in result_of(folder, status=1)["findings"][0]["cause"]


def test_test_jobs_runs_ctest_side_by_side(folder):
    script = """
        cmake_minimum_required(VERSION 3.16)
        project(meeting NONE)
        enable_testing()
        add_test(NAME a COMMAND sh -c "touch a; until test -e b; do sleep 0.1; done")
        add_test(NAME b COMMAND sh -c "touch b; until test -e a; do sleep 0.1; done")
    """
    lay_out(folder, {"CMakeLists.txt": script}, test_jobs=2, timeout="2m")
    assert result_of(folder)["tests"]["passed"] == 2


def test_no_output_holds_a_secret(folder, tmp_path):
    script = """
        cmake_minimum_required(VERSION 3.16)
        project(leak NONE)
        enable_testing()
        add_test(NAME leak COMMAND sh -c "printenv MY_KEY; false")
    """
    lay_out(folder, {"CMakeLists.txt": script}, pass_env=["MY_KEY"])
    envgen("allow", cwd=folder)
    host = {"MY_KEY": "s3cret-one\ns3cret-two", "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
    done = envgen("test", "--junit", tmp_path / "junit.xml", cwd=folder, status=1, env=host)
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert "***" in (tmp_path / "junit.xml").read_text()
    assert "s3cret" not in done.stdout + done.stderr
    assert [path.name for path in written if b"s3cret" in path.read_bytes()] == []


def test_a_refused_run_leaves_no_green_results(folder, tmp_path):
    junit = tmp_path / "junit.xml"
    commit(lay_out(folder, test="true"))
    result = result_of(folder, "--junit", junit)
    assert result["source"]["commit"] == git(folder, "rev-parse", "HEAD").strip()

    write_files(folder, {"envgen.yaml": "matrix: {compiler: nothing-1}"})
    envgen("test", "--junit", junit, cwd=folder, status=2)
    assert not junit.exists() or "<error" in junit.read_text()
    stored = folder / ".envgen/results.json"
    assert not stored.exists() or json.loads(stored.read_text())["results"] == []


def test_a_directory_whose_name_is_not_utf_8(folder):
    latin = folder / os.fsdecode(b"caf\xe9")
    lay_out(latin, {os.fsdecode(b"d\xe9j\xe0/file"): ""}, test="test -f d*/file")
    (folder / "envgen.lock").rename(latin / "envgen.lock")
    assert result_of(latin)["status"] == "passed"


def test_only_test_files_that_no_environment_ran_are_named(folder):
    files = dict.fromkeys(("test_a.sh", "test_b.sh", "test_none.sh"), "true\n")
    lay_out(folder, files, variants={"a": {}, "b": {}}, test="sh test_$ENVGEN_KIND.sh")
    for arguments in ((), (), ("--parallel", "1")):  # fresh, from the receipt, from the cache
        for result in results_of(folder, *arguments).values():
            (warning,) = result["findings"]
            assert warning["cause"].endswith("the tests in test_none.sh.")


def test_a_pass_needs_a_test_that_starts_what_was_built_and_every_artifact(folder):
    files = {
        "Makefile": "app: main.c\n\t$(CC) -o $@ $<\n"
        "table: main.c\n\t$(CC) -o generator $< && ./generator >$@\n"
        "check:\n\tcommand -v absent || echo skipping\n"
        "nothing:\n",
        "main.c": "int main(void) { return 0; }\n",
    }
    projects = {
        "skips": {},
        "lints": {"tests_only_compile": True, "optional_artifacts": ["app", "*.whl"]},
        "copy": {"test": "strip -o /tmp/other app && env -i /tmp/other"},
        "tool": {"build": "make table", "test": "cat table"},
        "idle": {"build": "true", "test": "make nothing"},
        "gpu": {"gpu_test": "./app"},
        "artifact": {"test": "./app", "artifacts": ["app", "*.whl"]},
    }
    lay_out(folder, files, variants={name: {"project": each} for name, each in projects.items()})
    found = results_of(folder, status=1)
    assert {
        name: (each["status"], *(finding["kind"] for finding in each["findings"]))
        for name, each in found.items()
    } == {
        "skips": ("failed", "no-tests"),
        "lints": ("passed",),
        "copy": ("passed",),
        "tool": ("passed",),
        "idle": ("built", "other"),
        "gpu": ("built", "needs-gpu"),
        "artifact": ("failed", "missing-artifact"),
    }
    assert (folder / ".envgen/artifacts/app-lints/app").is_file()
