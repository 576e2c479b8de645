"""A checkout asks before it reaches the host, once, and an ordinary one asks for nothing."""

import re
import sys

import pexpect
import pytest

import envgen as api
from envgen import matrix
from envgen.consent import Consent, Grant, as_variable
from envgen.matrix.asks import asked_by
from envgen.model import Use
from support import ROOT, envgen, write_files
from support.projects import commit, lay_out

COMPONENT = "name: tiny\nproviders: {apt: {packages: {apt: [zlib1g-dev]}}}\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("ENVGEN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")  # nothing may get that far
    monkeypatch.setenv("ENVGEN_ENGINE", "docker")
    files = {"outside/needs.txt": "six\n-r more.txt\n", "outside/more.txt": "private-name\n"}
    write_files(tmp_path, files | {"project/Makefile": "all:\n"})
    return tmp_path / "project"


def asked(folder, *arguments, **options):
    """The grants that a command is refused for, with their paths from the project's parent."""
    done = envgen(*arguments, cwd=folder, status=None, **options)
    grants = re.findall(r"(?m)^  (\S+)  ", done.stderr) if "consent" in done.stderr else []
    assert not grants or (done.returncode == 2 and "`envgen allow`" in done.stderr)
    return [each.replace(f"{folder.parent}/", "") for each in grants]


def test_a_command_asks_at_once_for_what_it_would_use(project):
    pip = {"pip": ["a", "-r ../outside/needs.txt"], "pip_indexes": ["file:///srv/wheels"]}
    lay_out(project, packages=pip, mounts=["../outside:/d:rw"], pass_env=["A"], network=True)
    reading = ["read:outside/needs.txt"]
    locking = ["read:/srv/wheels", *reading]
    running = ["env:A", *locking, "write:outside"]
    for command in (["list"], ["render"], ["export", "github"], ["export", "gitlab"]):
        assert asked(project, *command) == reading
    for command in (["lock"], ["build"], ["sbom"], ["render", "--locked"]):
        assert asked(project, *command) == locking
    for command in (["shell"], ["run", "--", "true"], ["clangd"]):
        assert asked(project, *command) == running
    assert asked(project, "test") == sorted([*running, "network"])


def test_consent_lasts_until_the_request_is_wider(project):
    lay_out(project, mounts=["../outside:/d"], pass_env=["A"])
    assert "env:A" in envgen("allow", cwd=project).stdout
    lay_out(project, matrix={"compiler": "clang-14"}, mounts=["../outside/x:/e"], pass_env=["A"])
    assert asked(project, "test") == []
    lay_out(project, mounts=["../outside:/d:rw"], pass_env=["A", "B"])
    assert asked(project, "test") == ["env:B", "write:outside"]
    copy = lay_out(project.with_name("copy"), pass_env=["A"])
    assert asked(copy, "test") == ["env:A"]
    assert {path.name for path in project.iterdir()} == {"Makefile", "envgen.yaml"}


def test_consent_is_listed_and_revoked(project):
    lay_out(project, pass_env=["A", "B"])
    envgen("allow", "--public", "A", cwd=project)
    listed = envgen("allow", "--list", cwd=project).stdout
    assert re.findall(r"(?m)^  (\S+)", listed) == ["env:B", "public:A"]
    envgen("allow", "--revoke", "env:B", cwd=project)
    assert asked(project, "test") == ["env:B"]
    envgen("allow", "--revoke", cwd=project)
    assert asked(project, "test") == ["env:A", "env:B"]
    assert "not a grant" in envgen("allow", "sudo:x", cwd=project, status=2).stderr


def test_allow_follows_a_file_that_asks_for_another(project):
    lay_out(project, packages={"pip": ["-r ../outside/needs.txt"]})
    assert "more.txt" in envgen("allow", cwd=project).stdout
    assert "private-name" in envgen("render", cwd=project).stdout


def test_what_a_run_turned_out_to_need_is_granted_only_until_the_next_run(project):
    consent = Consent(lay_out(project))
    consent.note_asked([Grant("login", "old.invalid")])
    envgen("lock", cwd=project, status=3)
    consent.note_asked([Grant("login", "files.invalid")])
    envgen("allow", cwd=project)
    assert consent.kept() == {Grant("login", "files.invalid")}


@pytest.mark.parametrize(
    ("value", "left"),
    [
        ("all", []),
        ("env:A,env:B read:../outside", []),
        ("env:A 'write:../outside'", ["env:B"]),
        ("env:AB read:../out", ["env:A", "env:B", "read:outside"]),
    ],
)
def test_the_variable_grants_everything_or_a_list(project, value, left):
    lay_out(project, mounts=["../outside:/d"], pass_env=["A", "B"])
    assert asked(project, "test", env={"ENVGEN_ALLOW": value}) == left


def test_a_list_for_ci_holds_in_a_clone_elsewhere(project):
    mounts = ["../a, b:/a", "/srv/data:/b:rw", "~/cache:/c"]
    (selection,) = matrix.select((), lay_out(project, mounts=mounts) / "envgen.yaml", ())
    value = as_variable(asked_by(selection, Use.TESTS), project)
    assert str(project.parent) not in value
    clone = lay_out(project / "deeper/clone", mounts=mounts)
    assert asked(clone, "test", env={"ENVGEN_ALLOW": value}) == []


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("matrix: {}\nproject: {source: ../outside}", "outside"),
        ("matrix: {tiny: any}\ncomponents: [../outside/tiny.yaml]", "outside/tiny.yaml"),
        ("matrix: {tiny: any}\ncomponents: [linked]", "outside/tiny.yaml"),
        ("matrix: {}\npackages: {conda: [../outside/env.yml]}", "outside/env.yml"),
        ("matrix: {}\npackages: {pip: [-r linked/needs.txt]}", "outside/more.txt"),
    ],
)
def test_no_file_outside_is_read_unasked(project, text, path):
    write_files(project.parent / "outside", {"tiny.yaml": COMPONENT, "env.yml": "private-name"})
    write_files(project, {"envgen.yaml": text, "linked/.keep": ""})
    (project / "linked/tiny.yaml").symlink_to("../../outside/tiny.yaml")
    (project / "linked/needs.txt").symlink_to("../../outside/more.txt")
    assert asked(project, "list") == [f"read:{path}"]


def test_a_matrix_file_or_a_lock_that_links_out_is_not_read_unasked(project):
    (project / "envgen.yaml").symlink_to("../outside/more.txt")
    assert asked(project, "list") == ["read:outside/more.txt"]
    (project / "envgen.yaml").unlink()
    (lay_out(project) / "envgen.lock").symlink_to("../outside/more.txt")
    assert asked(project, "sbom") == ["read:outside/more.txt"]


def test_the_whole_repository_and_a_typed_source_need_no_consent(project):
    commit(project, {"data/a": "", "needs.txt": "six"})
    pip = {"pip": ["-r ../needs.txt"]}
    lay_out(project / "ci", packages=pip, source="..", mounts=["../data:/d:rw"])
    assert asked(project / "ci", "test") == []
    lay_out(project, source="../elsewhere")
    assert asked(project, "test", "--source", "../outside") == []


def test_an_archive_below_a_home_that_is_a_repository_does_not_get_the_home(project, monkeypatch):
    commit(project.parent / "outside")
    monkeypatch.setenv("HOME", str(project.parent / "outside"))
    unpacked = lay_out(project.parent / "outside/unpacked", mounts=["../more.txt:/m"])
    assert asked(unpacked, "test") == ["read:more.txt"]


@pytest.mark.parametrize(
    ("mounts", "grant"),
    [
        ([".git/hooks:/h:rw"], "write:project/.git/hooks"),
        ([".:/all"], "read:project"),
        (["data:/a:rw", "data/b:/b"], "write:project/data"),
    ],
)
def test_a_mount_that_leads_past_the_projects_files_is_asked_for(project, mounts, grant):
    assert asked(lay_out(commit(project), mounts=mounts), "test") == [grant]


def test_a_checkout_cannot_bring_its_own_consent(project, monkeypatch):
    lay_out(project, pass_env=["A"])
    envgen("allow", cwd=project)
    (project.parent / "home").rename(project / "home")
    env = {"ENVGEN_HOME": project / "home", "XDG_STATE_HOME": project.parent / "state"}
    assert asked(project, "test", env=env) == ["env:A"]


def test_the_api_follows_the_same_rule(project):
    loaded = api.load(lay_out(project, pass_env=["A"]) / "envgen.yaml")
    for call in (loaded.test, lambda: loaded.run("app", "true")):
        with pytest.raises(api.InputError, match="env:A"):
            call()


@pytest.mark.parametrize(("answer", "status"), [("y", 0), ("", 2)])
def test_a_terminal_asks(project, answer, status):
    lay_out(project, packages={"pip": ["-r ../outside/more.txt"]})
    child = pexpect.spawn(sys.executable, ["-m", "envgen", "list"], cwd=project, encoding="utf-8")
    child.expect(r"more.txt.*\[y/N\]")
    child.sendline(answer)
    child.expect(pexpect.EOF)
    assert child.wait() == status
    assert bool(asked(project, "list")) == bool(status)


def test_no_example_asks_for_anything():
    for path in ROOT.glob("examples/*/envgen.yaml"):
        assert [asked_by(each, Use.TESTS) for each in matrix.select((), path, ())] == [set()]
