from envgen import results
from envgen.model import Finding, Result, Run
from envgen.tests_left_out import describe, narrow_warnings

OTHER = Finding(cause="Something else.", evidence="", fix="")
WAY = Finding(cause="Tests are built only with -DX=ON.", evidence="", fix="", remedy={"a": "b"})


def environment(*files, **fields):
    warning = Finding(kind="tests-left-out", cause=describe(files), evidence="", fix="")
    findings = (warning, WAY, OTHER) if files else (OTHER,)
    usual = {"name": "app", "status": "passed", "source_hash": "1", "tests_left_out": files}
    return Result(toolchain={}, findings=findings, **usual | fields)


def test_a_file_that_another_environment_ran_is_not_named():
    first, second = narrow_warnings([environment("a.c", "b.c"), environment("b.c")])
    assert first.findings == second.findings == environment("b.c").findings


def test_the_warning_goes_with_its_suggestions_once_any_shard_has_run_every_file(tmp_path):
    for name in "ab":
        shard = Run(expected={"a": {}, "b": {}}, results=(environment(f"{name}.c", name=name),))
        results.write(tmp_path / name, shard)
    merged = results.merge(results.read(tmp_path / name) for name in "ab")
    assert [each.findings for each in merged.results] == [(OTHER,), (OTHER,)]


def test_only_a_pass_of_the_same_source_shows_that_a_file_ran():
    others = [
        environment(status="failed"),
        environment(status="built"),
        environment(source_hash="2"),
        environment(tests_left_out=None),
    ]
    tested = [environment("a.c"), *others]
    assert narrow_warnings(tested) == tested
