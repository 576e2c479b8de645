import os
import stat
import subprocess
import threading

from envgen import project_files, results
from support import ENVGEN, envgen
from support.runs import result, run_of


def test_an_output_is_written_through_a_link_and_keeps_its_mode(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    (tmp_path / "dangling").symlink_to("new")
    for name in ("link", "dangling"):
        project_files.write(tmp_path / name, name)
        assert (tmp_path / name).is_symlink()
    assert [(tmp_path / name).read_text() for name in ("real", "new")] == ["link", "dangling"]
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o600


def test_an_output_goes_into_a_pipe(tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    project_files.write(pipe, "text")
    reader.join(60)
    assert received == ["text"] and pipe.is_fifo()


def test_a_report_on_redirected_standard_output_keeps_the_summary_after_it(tmp_path):
    results.write(tmp_path / "results.json", run_of(result(compiler="gcc-12")))
    (tmp_path / "stdout").symlink_to("/proc/self/fd/1")
    with (tmp_path / "captured").open("w") as captured:
        command = [*ENVGEN, "report", "results.json", "--junit", "stdout"]
        subprocess.run(command, cwd=tmp_path, stdout=captured, check=True)
    xml, _, summary = (tmp_path / "captured").read_text().partition("</testsuites>")
    assert xml.startswith("<?xml") and "1 passed" in summary


def test_a_path_that_cannot_be_written_is_named_without_a_number(tmp_path):
    results.write(tmp_path / "results.json", run_of(result(compiler="gcc-12")))
    said = envgen("report", "results.json", "--out", "/proc/page.html", cwd=tmp_path, status=3)
    assert said.stderr.startswith("envgen: /proc/page.html: No such file")
