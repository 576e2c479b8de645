"""A selection is remembered until anything that it came from changes."""

import pytest

from envgen import matrix, selection_receipt
from envgen.model import Use
from envgen.workflow import Query
from support import write_files

FILES = {
    "envgen.yaml": """
        components: [components]
        matrix: {compiler: gcc-12, python: any, own: any}
        packages: {pip: [-r linked/requirements.txt]}
    """,
    "components/own.yaml": "providers: {apt: {}}\nenv: {OWN: one}\n",
    "one.txt": "six\n",
    "two.txt": "idna\n",
    "linked/keep": "",
    "Makefile": "all:\n",
}


def retarget(folder):
    (folder / "linked/requirements.txt").unlink()
    (folder / "linked/requirements.txt").symlink_to("../two.txt")


def edit(name, text):
    return lambda folder: write_files(folder, {name: text})


@pytest.fixture
def select(tmp_path, monkeypatch):
    """Select in a project, and also say whether its matrix was read."""
    monkeypatch.setattr(selection_receipt, "SETTLED_NS", 0)
    monkeypatch.setenv("ENVGEN_HOME", str(tmp_path / "home"))
    folder = write_files(tmp_path / "project", FILES)
    (folder / "linked/requirements.txt").symlink_to("../one.txt")
    monkeypatch.chdir(folder)
    calls, real = [], matrix.select
    monkeypatch.setattr(matrix, "select", lambda *a, **k: calls.append(a) or real(*a, **k))

    def select(use=Use.TESTS):
        calls.clear()
        return Query(use=use).select(), bool(calls)

    return select


@pytest.mark.parametrize(
    "change",
    [
        edit("envgen.yaml", "matrix: {compiler: gcc-11}\n"),
        edit("components/own.yaml", "providers: {apt: {}}\nenv: {OWN: two}\n"),
        edit("one.txt", "attrs\n"),
        edit("meson.build", "project('p')\n"),
        retarget,
    ],
)
def test_each_change_is_noticed(select, tmp_path, change):
    first, _ = select()
    assert select() == (first, False)
    change(tmp_path / "project")
    assert select() == (select(Use.MATRIX)[0], True)
    assert select()[0] != first


def test_a_new_component_and_a_new_repository_are_noticed(select, tmp_path):
    select()
    write_files(tmp_path / "project", {"components/other.yaml": "providers: {apt: {}}\n"})
    assert [select()[1], select()[1]] == [True, False]
    (tmp_path / ".git").mkdir()
    assert select()[0] == select(Use.MATRIX)[0]


@pytest.mark.parametrize(
    "text",
    [
        "matrix: {compiler: gcc-12}\nproject: {pass_env: [WORD]}\n",
        "matrix: {compiler: gcc-12}\nenv: {URL: 'https://me:made-up-token@files.invalid/'}\n",
    ],
)
def test_what_needs_consent_or_holds_a_login_is_not_kept(select, tmp_path, monkeypatch, text):
    monkeypatch.setenv("ENVGEN_ALLOW", "all")
    write_files(tmp_path / "project", {"envgen.yaml": text})
    assert [select()[1], select()[1]] == [True, True]
    assert not list(tmp_path.glob("home/receipts/*"))
