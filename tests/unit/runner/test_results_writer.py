from dataclasses import replace

from envgen import results, workflow
from envgen.matrix import select
from envgen.runner.results_writer import ResultsWriter, blank_result, output_directories
from envgen.sandbox.options import RunOptions
from support.projects import lay_out


def write_a_run(folder, count, finished):
    lay_out(folder, variants={f"v{number}": {} for number in range(count)}, test="true")
    selections = select((), folder / "envgen.yaml", ())
    workflow.retire_results(output_directories(selections, RunOptions(), folder / "home"))
    with ResultsWriter(selections, RunOptions(), folder / "home") as writer:
        for environment in selections[0].environments[:finished]:
            writer.add(replace(blank_result(environment), status="passed"))
    return results.read(folder / ".envgen/results.json")


def test_a_run_that_ends_before_its_first_test_leaves_no_green_result(tmp_path):
    assert len(write_a_run(tmp_path, 2, finished=2).results) == 2
    run = write_a_run(tmp_path, 2, finished=0)
    assert (run.results, len(results.missing(run))) == ((), 2)
    assert len(results.read(tmp_path / ".envgen/previous.json").results) == 2


def test_results_that_come_together_are_written_together(tmp_path, monkeypatch):
    written, write = [], results.write

    def counted(path, run):
        written.append(len(run.results))
        write(path, run)

    monkeypatch.setattr(results, "write", counted)
    assert len(write_a_run(tmp_path, 160, finished=160).results) == 160
    assert sum(written) < 160 * 10  # 12,880 if each rewrote the file
