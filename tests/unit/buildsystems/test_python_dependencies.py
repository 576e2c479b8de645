"""A checkout and an archive of it give the same dependencies, however they are declared."""

import tarfile

import pytest

from envgen.buildsystems import needs
from envgen.project import Project
from envgen.repositories.pip import metadata
from support import write_files

HEAD = "[project]\nname = 'sample'\nversion = '1'\n"
DYNAMIC = HEAD + "dynamic = ['dependencies']\n"
FROM_FILES = DYNAMIC + "[tool.setuptools.dynamic]\ndependencies = {file = ['a.txt', 'b/b.txt']}\n"
CFG = "[metadata]\nname = sample\nversion = 1\n[options]\n"
LISTS = {"a.txt": "# for Python 2\nsix  # still\n", "b/b.txt": "attrs>=20\n"}
SETUP = "setup(name='sample', version='1', install_requires=NEEDED)\n"


def dependencies(source):
    found = needs(Project.of(source=source, test=())).packages.pip
    return [each for each in found if each not in ("pip", "setuptools", "wheel")]


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": HEAD + "dependencies = ['six', 'attrs>=20']\n"},
        {"pyproject.toml": FROM_FILES, **LISTS},
        {"pyproject.toml": DYNAMIC, "setup.py": "setup(install_requires=['six', 'attrs>=20'])"},
        {"setup.py": f"NEEDED = ['six', 'attrs>=20']\n{SETUP}"},
        {"setup.py": f"NEEDED = 'six\\nattrs>=20'\n{SETUP}"},
        {"setup.py": "setup()", "setup.cfg": CFG + "install_requires =\n  six # a\n  attrs>=20\n"},
        {
            "setup.py": "setup()",
            "setup.cfg": CFG + "install_requires = file: a.txt, b/b.txt",
            **LISTS,
        },
    ],
)
def test_both_readers_agree(tmp_path, files):
    source = write_files(tmp_path / "sample", files)
    with tarfile.open(tmp_path / "sample.tar", "w") as tar:
        tar.add(source, "sample")
    assert dependencies(source) == ["six", "attrs>=20"]
    assert metadata.of_source(tmp_path / "sample.tar", "").requires == ("six", "attrs>=20")


@pytest.mark.parametrize(
    "script",
    [
        f"NEEDED = ['six']\nif windows:\n    NEEDED.append('colorama')\n{SETUP}",
        "options = dict(install_requires=['six'])\nsetup(**options)\n",
        "skbuild.setup(install_requires=['six'])\n",
    ],
)
def test_a_checkout_gets_what_its_script_spells_out_even_if_there_may_be_more(tmp_path, script):
    assert dependencies(write_files(tmp_path, {"setup.py": script})) == ["six"]


def test_a_named_file_may_be_utf_16_and_decides_the_needs(tmp_path):
    write_files(tmp_path, {"pyproject.toml": FROM_FILES})
    (tmp_path / "a.txt").write_bytes("--index-url x\r\nsix\r\n".encode("utf-16"))
    assert dependencies(tmp_path) == ["six"]
    assert {"a.txt", "b/b.txt"} <= set(needs(Project(source=tmp_path)).files)


def test_a_named_file_outside_the_checkout_is_not_read(tmp_path):
    text = FROM_FILES.replace("a.txt", "../private.txt")
    write_files(tmp_path, {"private.txt": "word", "sample/pyproject.toml": text})
    assert dependencies(tmp_path / "sample") == []


def test_the_tests_extra_may_come_from_a_file(tmp_path):
    text = HEAD + "dynamic = ['optional-dependencies']\n[tool.setuptools.dynamic]\n"
    text += "optional-dependencies.test = {file = 'a.txt'}\n"
    write_files(tmp_path, {"pyproject.toml": text, **LISTS})
    assert "six" in needs(Project(source=tmp_path)).packages.pip
