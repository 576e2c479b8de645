"""Compile commands and file URIs, on their way between a container and the host."""

import io
import json
import shlex

import pytest

from envgen.editor import database, protocol
from envgen.editor.paths import EditorPaths
from envgen.project import Project
from envgen.project_files import OutputDirectory
from support import write_files


@pytest.fixture
def paths(tmp_path):
    write_files(tmp_path, {"src/a.c": "", "build/CMakeCache.txt": "", "build/made.h": ""})
    output = OutputDirectory(tmp_path / ".envgen")
    return EditorPaths(project=Project(source=tmp_path), output=output, name="app")


def test_a_command_loses_its_launcher_and_its_relative_paths():
    words = ["-I.", "-isystem=../my dir", '-DA="it\'s"', "-o", "a.o", "-c", "../a.c"]
    command = shlex.join(["ccache", "/envgen/compilers/bin/gcc", *words]) + r" -DB=\"x\ y\""
    entry = {"directory": "/work/source/build", "file": "../a.c", "command": command}
    (parsed,) = database.parse(json.dumps([entry]))
    assert parsed.file == "/work/source/a.c"
    assert parsed.arguments == [
        *("gcc", "-I", "/work/source/build", "-isystem", "/work/source/my dir", '-DA="it\'s"'),
        *("-o", "a.o", "-c", "/work/source/a.c", '-DB="x y"'),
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
