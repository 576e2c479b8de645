"""compile_commands.json comes from what the build did, whatever drove it."""

import json
import shutil
from pathlib import Path

import pytest

from support import ROOT, envgen, write_files
from support.projects import CMAKE, lay_out, project_folder, result_of
from support.random_edits import BUILD_FILES, EditedProject

folder = pytest.fixture(project_folder)
MAIN = "int main(void) { return 0; }\n"


def commands_of(folder):
    """The arguments for each file, which must have one entry and a directory that exists."""
    entries = json.loads((folder / ".envgen/compile_commands.json").read_text())
    found = {str(Path(each["file"]).relative_to(folder)): each["arguments"] for each in entries}
    assert len(found) == len(entries)
    assert all(Path(each["directory"]).is_dir() for each in entries)
    return found


@pytest.mark.parametrize("system", BUILD_FILES)
def test_each_build_system_gives_its_sources_and_no_probe(folder, system):
    EditedProject(folder, system, seed=0)
    result_of(folder)
    commands = commands_of(folder)
    assert commands.keys() - {"main.c"} == {"src/part.c", "src/sum.c"}
    assert {str(folder / "second"), str(folder / "src/sum.c")} <= set(commands["src/sum.c"])


def test_bazel_gives_paths_of_the_checkout(folder):
    build = 'cc_test(name = "a", srcs = ["a.c"], local_defines = ["MARK"])'
    shutil.copytree(ROOT / "examples/bitpack/builtin_rules", folder / "builtin_rules")
    workspace = 'local_repository(name = "rules_cc", path = "builtin_rules")'
    files = {"WORKSPACE": workspace, "BUILD": build, "a.c": MAIN}
    result_of(lay_out(folder, files, matrix={"bazel": "6"}, network=False))
    assert {"-DMARK", str(folder), str(folder / "a.c")} <= set(commands_of(folder)["a.c"])


def test_a_file_that_own_commands_no_longer_reach_keeps_its_command(folder):
    files = {"a.c": MAIN, "b.c": "int b;\n", "c.c": "int c;\n"}
    lay_out(folder, files, build=["$CC -DA -c a.c", "$CC -DB a.o b.c c.c"], test="./a.out")
    result_of(folder)
    assert commands_of(folder)["c.c"][1:] == ["-DB", "a.o", str(folder / "c.c")]
    (folder / "c.c").unlink()
    result_of(write_files(folder, {"a.c": "broken"}), status=1)
    commands = commands_of(folder)
    assert commands.keys() == {"a.c", "b.c"} and "-DB" in commands["b.c"]


def test_cmake_supplies_the_files_that_were_not_built(folder):
    tool = "add_executable(tool EXCLUDE_FROM_ALL tools/tool.c)"
    files = CMAKE | {"CMakeLists.txt": CMAKE["CMakeLists.txt"] + tool, "tools/tool.c": MAIN}
    result_of(lay_out(folder, files))
    assert commands_of(folder).keys() == {"answer.c", "main.c", "tools/tool.c"}

    write_files(folder, {"new.c": "int new;\n"})
    envgen("test", cwd=lay_out(folder, build="false"), status=1)
    assert commands_of(folder).keys() == {"answer.c", "main.c", "new.c", "tools/tool.c"}
