"""Containers that start together fill one cache volume."""

import subprocess

from envgen.sandbox.config import scripts


def publish(new, path):
    command = ["bash", "-c", scripts()["publish"], "publish", new, path]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def test_the_first_file_stays_and_no_latecomer_fails(tmp_path):
    path, first = tmp_path / "lock", tmp_path / "first"
    first.write_text("first")
    inode = first.stat().st_ino
    assert publish(first, path).communicate() == (None, "")
    later = [tmp_path / f"later-{number}" for number in range(4)]
    for each in later:
        each.write_text("later")
    for process in [publish(each, path) for each in later]:
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert (path.read_text(), path.stat().st_ino) == ("first", inode)
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_cannot_be_published_is_an_error(tmp_path):
    (tmp_path / "new").touch()
    process = publish(tmp_path / "new", tmp_path / "absent" / "lock")
    assert "absent/lock" in process.communicate()[1]
    assert process.returncode == 1
