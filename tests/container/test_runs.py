"""`envgen test`: outcomes, what steps see, and what is reused."""

import json
import os
from xml.etree import ElementTree

from envgen.engine.volumes import records
from envgen.image.ensure import plan_images
from envgen.matrix import select
from envgen.progress import NullProgress
from envgen.sandbox.config import work_volume
from envgen.sandbox.job import jobs_of
from support import envgen, envgen_json, write_files
from support.projects import (
    CMAKE,
    commit,
    git,
    lay_out,
    log_of,
    result_of,
    results_of,
    snapshot,
    volumes_under,
)

BOTH = {"compiler": ["gcc-12", "clang-14"]}


def test_a_failure_with_one_compiler_leaves_the_others_and_the_checkout_alone(folder, tmp_path):
    nested = "int answer(void) { int inner(void) { return 42; } return inner(); }\n"
    lay_out(folder, CMAKE | {"answer.c": nested}, matrix=BOTH)
    before = snapshot(folder)
    page = tmp_path / "summary.md"

    done = envgen(
        "test", "--junit", tmp_path / "junit.xml", cwd=folder, status=1,
        env={"GITHUB_STEP_SUMMARY": page},
    )  # fmt: skip

    gcc, clang = json.loads((folder / ".envgen/results.json").read_text())["results"]
    assert (gcc["status"], gcc["tests"]["passed"]) == ("passed", 1)
    assert (clang["status"], clang["step"]) == ("failed", "build")
    assert "function definition is not allowed here" in done.stdout
    assert "envgen shell app-clang-14 --failed" in done.stdout
    assert snapshot(folder) == before
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall("testsuite")) == 2
    assert "clang-14" in page.read_text()
    look = envgen("run", "app-clang-14", "--failed", "--", "step", "build", cwd=folder, status=1)
    assert "function definition is not allowed here" in look.stdout


def test_a_project_with_no_tests_is_built_and_not_passed(folder):
    bare = CMAKE["CMakeLists.txt"].partition("enable_testing")[0]
    lay_out(folder, CMAKE | {"CMakeLists.txt": bare})
    assert result_of(folder)["status"] == "built"
    assert result_of(folder, "--strict", status=1)["status"] == "built"
    lay_out(folder, test="none")
    assert result_of(folder, "--strict")["status"] == "built"


def test_ctest_cases_are_counted_and_filtered(folder):
    tests = """
        cmake_minimum_required(VERSION 3.16)
        project(cases NONE)
        enable_testing()
        add_test(NAME good COMMAND true)
        add_test(NAME skips COMMAND sh -c "exit 77")
        set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
        add_test(NAME off COMMAND false)
        set_tests_properties(off PROPERTIES DISABLED ON)
        if(BAD)
          add_test(NAME bad COMMAND sh -c "echo wrong sum; false")
          add_test(NAME absent COMMAND no-such-program)
        endif()
    """
    lay_out(folder, {"CMakeLists.txt": tests}, gpu_test="false")
    failing = result_of(folder, "--", "-DBAD=ON", status=1)
    assert (failing["step"], failing["tests"]) == ("test", {"passed": 1, "failed": 2, "skipped": 3})
    assert "wrong sum" in {case["name"]: case for case in failing["cases"]}["bad"]["message"]
    # The option is gone again, though CMake would have remembered it.
    assert result_of(folder)["tests"] == {"passed": 1, "failed": 0, "skipped": 3}
    assert result_of(folder, "--filter", "skips", status=1)["status"] == "built"


def test_a_result_is_cached_only_while_every_input_is_the_same(folder):
    lay_out(folder, CMAKE)
    assert not result_of(folder)["cached"]
    again = result_of(folder)
    assert (again["cached"], again["steps"], again["tests"]["passed"]) == (True, {}, 1)
    assert "100% tests passed" in log_of(again)

    before = (folder / "answer.c").stat()
    (folder / "answer.c").write_text(CMAKE["answer.c"].replace("42", "41"))
    os.utime(folder / "answer.c", ns=(before.st_atime_ns, before.st_mtime_ns))
    edited = result_of(folder, status=1)
    assert list(edited["steps"]) == ["source", "configure", "build", "test"]
    assert edited["compile_cache"] == {"hits": 1, "misses": 1}
    assert edited["source"]["hash"] != again["source"]["hash"]


def test_v_prints_each_command_and_why_a_cache_missed(folder):
    in_turn = "for n in {1..500}; do echo -n o; echo -n e >&2; done"
    assert "oe" * 500 in log_of(result_of(commit(lay_out(folder, test=in_turn))))
    write_files(folder, {"new": ""})
    said = envgen("test", "-v", cwd=folder).stderr
    assert "app: no cached result, since the source changed" in said
    assert "host$ git " in said and "/envgen/bin/step test" in said


def test_a_removed_volume_is_made_again(folder, engine):
    lay_out(folder, test="true")
    result_of(folder)
    for volume in volumes_under(engine, folder):
        engine.api.remove_volume(volume["Name"])
    assert result_of(folder, "--no-cache")["status"] == "passed"


def test_a_makefile_is_built_in_the_copy_and_not_from_the_hosts_objects(folder):
    rules = "answer: main.o answer.o\n\t$(CC) -o $@ $^\nclean:\n\trm -f *.o answer\n"
    sources = {name: CMAKE[name] for name in ("main.c", "answer.c")}
    lay_out(folder, sources | {"Makefile": rules, "test/data": "", "answer.o": "stale"})
    assert result_of(folder)["status"] == "built"
    write_files(folder, {"Makefile": rules + "check: answer\n\t./answer\n"})
    result = result_of(folder)
    assert result["status"] == "passed" and "./answer\n" in log_of(result)


def test_steps_are_unprivileged_and_see_only_what_the_matrix_names(folder, tmp_path):
    tricky = "a \"b\" 'c' $HOME `id` \\n {{ x }} é;"
    data = write_files(tmp_path / "data", {"in.txt": "mounted"})
    lay_out(
        folder,
        {"expected": tricky},
        env={"TRICKY": tricky},
        options=[tricky],
        pass_env=["MY_TOKEN"],
        mounts=[f"{data}:/data"],
        shm_size="128m",
        configure=[
            'test "$*" = "$(<expected)"',
            "test $(grep -c : /proc/net/dev) = 1; printenv https_proxy",
            "env; cat /envgen/va*",
        ],
        test=[
            'test "$TRICKY" = "$(<expected)"',
            "cd /; test $(id -u) != 0; whoami; touch ~/file; echo said >/dev/stderr",
            "test -f expected; touch ../beside",
            "grep -q 'CapEff:.0*$' /proc/self/status; grep -q 'NoNewPrivs:.1' /proc/self/status",
            'test -z "$UNNAMED$https_proxy"; echo "token $MY_TOKEN"',
            "test $(grep -c : /proc/net/dev) = 1; getent hosts $HOSTNAME",
            "grep -q mounted /data/in.txt; grep -q ' /data .* ro,' /proc/mounts",
            "df --output=size -m /dev/shm | grep -qw 128",
            "test $ENVGEN_COMPILER/$ENVGEN_BUILD_DIR = gcc-12/build; test $ENVGEN_JOBS -ge 1",
        ],
    )
    envgen("build", cwd=folder)
    envgen("allow", cwd=folder)
    host = {"UNNAMED": "x", "MY_TOKEN": "s3cret-1", "https_proxy": "http://me:s3cret-2@localhost:1"}
    result = result_of(folder, env=host)
    assert result["status"] == "passed"
    assert "token ***" in log_of(result) and "localhost:1" not in log_of(result)
    assert "s3cret" not in log_of(result)


def test_commands_written_for_a_fresh_checkout_work_twice(folder):
    lay_out(
        folder,
        {"list": "one\n", "doomed": ""},
        configure="mkdir build",
        test=["echo two >>list; test $(wc -l <list) = 2", "rm doomed"],
    )
    assert result_of(folder)["status"] == "passed"
    assert result_of(folder, "--no-cache")["status"] == "passed"


def test_reports_artifacts_and_allowed_failures(folder):
    report = "<testsuite><testcase name='a'/><testcase name='b'><failure/></testcase></testsuite>"
    lay_out(
        folder,
        {"report.in": report, "reports/old.xml": report},
        test=[
            "cp report.in reports/new.xml",
            "mkdir -p ../out/{a,b}; touch ../out/{a,b}/x",
            "false",
        ],
        junit=["reports/*.xml"],
        artifacts=["../out/a/x", "../out/b/x", "../out/**/x", "nothing*"],
        allow_failure=True,
    )
    result = result_of(folder)
    assert (result["status"], result["allowed"]) == ("failed", True)
    assert result["tests"] == {"passed": 1, "failed": 1, "skipped": 0}
    artifacts = folder / ".envgen/artifacts/app"
    files = [path for path in artifacts.rglob("*") if path.is_file()]
    assert {str(path.relative_to(artifacts)) for path in files} == {"x", "out/b/x", "a/x", "b/x"}
    assert {path.stat().st_uid for path in files} == {os.getuid()}


def test_a_worktree_with_submodules_links_accents_and_ignored_files(folder, tmp_path):
    library = commit(tmp_path / "library", {"lib.txt": "lib", ".gitignore": "*.tmp"})
    commit(folder, {".gitignore": "data/", "dossier é/naïve file.txt": "text"})
    git(folder, "submodule", "add", library, "used")
    git(folder, "submodule", "add", library, "unused")
    (folder / "link").symlink_to("dossier é")
    checks = [
        'test "$(<"link/naïve file.txt")" = text; test -L link',
        "test ! -e data; test ! -e build; test ! -e used/x.tmp; test ! -e .envgen",
        'test "$(git describe --tags --dirty)" = v1; test "$(git branch --show-current)" = side',
        'test "$(git -C used ls-files lib.txt)" = lib.txt; git -C used diff --exit-code',
    ]
    commit(lay_out(folder, test=checks))
    git(folder, "tag", "v1")
    tree = tmp_path / "mon arbre à part"
    git(folder, "worktree", "add", "-b", "side", tree)
    git(tree, "submodule", "update", "--init", "used")
    write_files(tree, {"build/CMakeCache.txt": "", "used/x.tmp": "", "data/huge": ""})
    os.truncate(tree / "data/huge", 2**36)

    done = envgen("test", cwd=tree)

    assert done.stderr.index("not initialised: unused") < done.stderr.index("app: test")
    assert ".envgen" not in git(tree, "status", "--short")
    assert envgen("run", "--", "git", "describe", "--tags", cwd=tree).stdout == "v1\n"


def test_source_names_another_project_and_keeps_its_results_there(folder, tmp_path):
    matrix = lay_out(tmp_path / "matrix", test="test -f here") / "envgen.yaml"
    write_files(folder, {"here": ""})
    (result,) = envgen_json("test", "-f", matrix, "--source", folder)["results"]
    assert result["status"] == "passed"
    assert result["log"] == str(folder / ".envgen/logs/app.log")


def test_bad_input_is_named_before_anything_is_built(empty_folder):
    lay_out(empty_folder)
    assert "nothing to build" in envgen("test", cwd=empty_folder, status=2).stderr
    lay_out(empty_folder, test="true", mounts=["absent:/data"])
    assert "does not exist" in envgen("test", cwd=empty_folder, status=2).stderr
    assert not (empty_folder / "envgen.lock").exists()


def test_the_longest_environment_starts_first(folder, engine):
    lay_out(folder, variants={"quick": {}, "slow": {}}, test="true")
    results_of(folder)
    (selection,) = select((), folder / "envgen.yaml", ())
    jobs = jobs_of(plan_images(selection, engine, NullProgress()))
    for job, seconds in zip(jobs, ("1", "900"), strict=True):
        record = records(engine, work_volume(job, engine)) / "seconds"
        assert float(record.read_text()) > 0
        record.write_text(seconds)
    found = results_of(folder, "--no-cache", "--parallel", "1")
    assert found["slow"]["started"] < found["quick"]["started"]


def test_a_writable_mount_gets_the_callers_files_and_is_never_emptied(folder, tmp_path):
    shared = write_files(tmp_path / "shared", {"kept": ""})
    steps = ["grep -q 'CapEff:.0*$' /proc/self/status", "echo run >>data/runs"]
    lay_out(folder, {".git": "gitdir: gone"}, test=steps, mounts=[f"{shared}:/work/source/data:rw"])
    envgen("allow", cwd=folder)
    assert "git cannot read" in envgen("test", cwd=folder).stderr
    result_of(folder)
    result_of(folder, "--clean")
    assert snapshot(shared) == {"kept": b"", "runs": b"run\n" * 3}
    assert (shared / "runs").stat().st_uid == os.getuid()
