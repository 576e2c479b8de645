from envgen.model import Finding, Result
from envgen.runner.uncollected import Uncollected, describe, without_files_run_elsewhere

OTHER = Finding(cause="Something else.", evidence="", fix="")
WAY = Finding(cause="Tests are built only with -DX=ON.", evidence="", fix="")


def environment(*files, **fields):
    warning = (Finding(cause=describe(files), evidence="", fix=""), WAY) if files else ()
    fields = {"status": "passed", "source_hash": "1"} | fields
    result = Result(name="app", toolchain={}, findings=(*warning, OTHER), **fields)
    return result, Uncollected(files, len(warning))


def test_a_file_that_another_environment_ran_is_not_named():
    first, second = without_files_run_elsewhere([environment("a.c", "b.c"), environment("b.c")])
    assert first.findings == second.findings == environment("b.c")[0].findings


def test_the_warning_goes_with_its_suggestions_once_every_file_has_run():
    results = without_files_run_elsewhere([environment("a.c"), environment("b.c")])
    assert [each.findings for each in results] == [(OTHER,), (OTHER,)]


def test_only_a_pass_of_the_same_source_shows_that_a_file_ran():
    others = [
        environment(status="failed"),
        environment(status="built"),
        environment(source_hash="2"),
        environment(tests_expected=False),
    ]
    tested = [environment("a.c"), *others]
    assert without_files_run_elsewhere(tested) == [result for result, _ in tested]
