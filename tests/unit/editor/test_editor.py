"""Compile commands and file URIs, on their way between a container and the host."""

import io
import json
import shlex

import pytest

from envgen.editor import database, protocol, recorded
from envgen.editor.paths import EditorPaths
from envgen.project import Project
from envgen.project_files import OutputDirectory
from envgen.record.model import BuildRecord, Command
from support import write_files


@pytest.fixture
def paths(tmp_path):
    write_files(tmp_path, {"src/a.c": "", "build/CMakeCache.txt": "", "build/made.h": ""})
    output = OutputDirectory(tmp_path / ".envgen")
    return EditorPaths(project=Project(source=tmp_path), output=output, name="app")


def test_a_command_loses_its_launcher_and_its_relative_paths():
    words = ["-I.", "-isystem=../my dir", '-DA="it\'s"', "-o", "a.o", "-c", "../a.c"]
    command = shlex.join(["ccache", "gcc", *words]) + r" -DB=\"x\ y\""
    entry = {"directory": "/work/source/build", "file": "../a.c", "command": command}
    (parsed,) = database.parse(json.dumps([entry]))
    assert parsed.file == "/work/source/a.c"
    assert parsed.arguments == [
        *("gcc", "-I", "/work/source/build", "-isystem", "/work/source/my dir", '-DA="it\'s"'),
        *("-o", "a.o", "-c", "/work/source/a.c", '-DB="x y"'),
    ]


def from_record(line, *sources, directory="/work/source", step="build", probe=False):
    name, *arguments = line.split()
    command = Command(
        step=step,
        program="/usr/bin/gcc-12",
        name=name,
        directory=directory,
        arguments=arguments,
        sources=sources,
        languages=["c"] if sources else [],
        probe=probe,
    )
    entries = recorded.entries(BuildRecord(root="/work/source", commands=[command]))
    return database.parse(json.dumps(list(entries)))


def test_each_source_of_a_recorded_command_has_its_own_entry():
    a, b = "/work/source/a.c", "/work/source/src/b.c"
    one, other = from_record("cc -include x.c a.c link.c -o x", a, b)
    assert (one.file, one.arguments) == (a, ["cc", "-include", "/work/source/x.c", a, "-o", "x"])
    assert (other.file, other.arguments[3:]) == (b, [b, "-o", "x"])


def test_only_compilations_of_the_project_have_entries():
    own, foreign = "/work/source/a.c", "/work/.envgen/home/zlib/a.c"
    assert from_record("cc -c a.c", own, step="setup")
    assert not from_record("cc -c a.c", foreign, step="setup")
    assert not from_record("cc -c a.c", "/tmp/pip-build/a.c")
    assert not from_record("cc -c a.c", own, probe=True)
    assert not from_record("cc -MM a.c", own)
    assert not from_record("cc a.o -o a")


def test_a_command_of_bazels_outlives_its_sandbox():
    base = "/work/.envgen/home/.cache/bazel/" + "0a1b" * 8
    sandbox = f"{base}/sandbox/processwrapper-sandbox/12/execroot/_main"
    line = "gcc -iquote . -iquote bazel-out/bin -c lib/a.c"
    (command,) = from_record(line, "/work/source/lib/a.c", directory=sandbox)
    assert command.directory == "/work/source"
    assert command.arguments == [
        *("gcc", "-iquote", "/work/source", "-iquote", f"{base}/execroot/_main/bazel-out/bin"),
        *("-c", "/work/source/lib/a.c"),
    ]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/checkout/new.c", "new.c"),
        ("/work/source/build/../src/a.c", "src/a.c"),
        ("/work/source/src/generated.h", "None"),
        ("/work/source/build/made.h", "None"),  # the host's is of another build
        ("/checkout/../etc/passwd", "None"),
    ],
)
def test_only_the_users_own_files_are_in_the_checkout(paths, path, expected):
    assert str(paths.in_checkout(path)) == expected


def test_a_copy_stays_below_its_directory(paths):
    assert paths.copy_of("/usr/../../../x.h") == paths.copies / "x.h"


def test_uris_move_and_the_users_text_does_not():
    message = {"changes": {"file:///a": [{"newText": "file:///a"}]}, "result": ["file:///a", 1]}
    stream, others = io.BytesIO(b"hello\nContent-Type: x\r\n" + protocol.frame(message)), []
    (read,) = protocol.messages(stream, others.append)
    assert others == ["hello"]
    assert protocol.map_uris(read, lambda uri: f"{uri}b") == {
        "changes": {"file:///ab": [{"newText": "file:///a"}]},
        "result": ["file:///ab", 1],
    }
