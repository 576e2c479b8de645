import json
import random
import shutil
from dataclasses import replace

import pytest

from envgen import results
from envgen.errors import InputError
from envgen.model import Rejected
from support.runs import result, run_of

GCC, CLANG = result("failed", compiler="gcc-12"), result(compiler="clang-14")
RUN = run_of(GCC, CLANG, rejected=(Rejected(name="old", toolchain={"cuda": "10"}, reason="no"),))


def test_json_has_the_contracts_fields():
    row = results.to_json(RUN)["results"][1]
    assert row.keys() >= {"name", "toolchain", "status", "step", "seconds", "cached", "log"}
    assert row["tests"] == {"passed": 1, "failed": 0, "skipped": 0}
    assert row["findings"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_round_trip(tmp_path, encoding):
    path = tmp_path / "results.json"
    results.write(path, RUN)
    path.write_text(path.read_text(), encoding=encoding)
    assert results.read(path) == RUN


def test_logs_move_with_the_folder(tmp_path):
    results.write(tmp_path / "a/results.json", run_of(replace(GCC, log=tmp_path / "a/logs/x.log")))
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert results.read(tmp_path / "b/results.json").results[0].log == tmp_path / "b/logs/x.log"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a results file"),
        ("[]", "expected dict"),
        ("[" * 100_000, "not a results file"),
        ('{"environments": []}', "lacks 'version'"),
        ('{"version": 2}', "newer envgen"),
    ],
    ids=["empty", "list", "deep", "other", "newer"],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(InputError, match=rf"r\.json .*{message}"):
        results.read(tmp_path / "r.json")


def test_any_field_of_the_wrong_type_is_refused(tmp_path):
    for key in results.to_json(RUN)["results"][0].keys() - {"tests"}:
        data = results.to_json(RUN)
        data["results"][0][key] = random.Random(key).choice([[[]], {"a": []}, float("nan")])
        (tmp_path / "r.json").write_text(json.dumps(data))
        with pytest.raises(InputError):
            results.read(tmp_path / "r.json")


def test_shards_merge_in_any_order():
    shards = [replace(RUN, results=(each,)) for each in RUN.results]
    assert results.merge(shards) == results.merge(shards[::-1]) == RUN
    assert results.missing(shards[0]) == {CLANG.name: CLANG.toolchain}
    assert results.missing(RUN) == {}


def test_the_latest_result_wins():
    again = run_of(replace(GCC, status="passed", started=2000.0))
    for runs in ([RUN, again], [again, RUN]):
        assert results.merge(runs).results[0].status == "passed"


def test_one_name_for_two_toolchains_is_refused():
    with pytest.raises(InputError, match="compiler=gcc-12 and compiler=gcc-13"):
        results.merge([RUN, run_of(replace(GCC, toolchain={"compiler": "gcc-13"}))])
