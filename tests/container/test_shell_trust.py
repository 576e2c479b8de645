"""A shell commits to the real repository, reaches nothing else of git's, and loses no edit."""

import os
import signal
import subprocess
from dataclasses import replace

import pytest

from envgen import workflow
from envgen.engine.containers import container
from envgen.errors import InputError
from envgen.progress import NullProgress
from envgen.sandbox import git_mounts, shell
from envgen.sandbox.options import RunOptions
from support import envgen
from support.checkouts import (
    history,
    in_run,
    locked,
    plant_tokens,
    with_submodule,
)
from support.projects import commit, git, lay_out, result_of, snapshot, start

pytestmark = pytest.mark.usefixtures("own_git_settings")
COMMIT = "git -c user.name=A -c user.email=a@example.org commit -q"


def settings_and_hooks(top):
    wanted = ("config", "hook", "commondir", "included", "alternates", "check.sh")
    return {name: data for name, data in snapshot(top).items() if any(w in name for w in wanted)}


@pytest.mark.parametrize("options", [(), ("--root",)])
def test_a_shell_commits_and_neither_writes_settings_nor_sees_a_token(folder, options):
    history(folder, files={"tools/hooks/pre-push": "", "check.sh": "", "team.config": ""})
    plant_tokens(with_submodule(folder), "MADEUPTOKEN")
    git(folder, "config", "core.hooksPath", "tools/hooks")
    git(folder / "lib", "config", "core.hooksPath", "new-hooks")
    for name in ("../team.config", "../absent.config"):
        git(folder, "config", "--add", "include.path", name)
    (folder / ".git/hooks/pre-commit").symlink_to("../../check.sh")
    before = settings_and_hooks(folder)
    script = f"""
        grep -rs 'MADEUP[T]OKEN' /work /envgen*
        echo edit | tee -a a.txt lib/lib.txt >/dev/null
        (cd lib && {COMMIT} -am Below) && {COMMIT} -am Inside || echo no commit
        for file in .git/config .git/hooks/pre-rebase tools/hooks/pre-push lib/new-hooks/a \\
            check.sh team.config absent.config local.config lib/.git; do
          echo planted >>$file && echo wrote $file
        done
        for path in .git lib/.git tools tools/hooks; do mv $path $path.old && echo moved $path; done
        git config a.b c || git -C lib config a.b c && echo configured
        rm .git/config .git/hooks .git/modules; mkdir -p .git/hooks .git/modules/lib
        for name in config config.worktree commondir hooks/a modules/lib/config; do
          echo planted >.git/$name
        done
    """
    assert envgen("run", *options, "--", "bash", "-c", script, cwd=folder).stdout == ""
    assert settings_and_hooks(folder) == before
    assert git(folder, "show", "--format=%s", "--name-only") == "Inside\n\na.txt\nlib\n"
    assert git(folder / "lib", "log", "-1", "--format=%s") == "Below\n"
    assert git(folder, "status", "--short") == "?? local.config\n"


def test_a_planted_submodule_and_a_replaced_link_are_set_aside(folder):
    history(folder, files={"tools/hooks/pre-push": ""})
    (folder / "hooks").symlink_to("tools/hooks")
    git(folder, "config", "core.hooksPath", "hooks")
    script = f"""
        git init -q new; (cd new; {COMMIT} --allow-empty -m One); git add new
        git -C new config core.fsmonitor 'touch ran' || true
        rm hooks; mkdir hooks || true
    """
    said = envgen("run", "--", "bash", "-c", script, cwd=folder).stderr
    git(folder, "status")
    assert not list(folder.rglob("ran")) and f"{folder}/new/.git appeared" in said
    assert (folder / "hooks").resolve() == folder / "tools/hooks"


def test_an_open_shell_and_the_host_see_each_others_commits(folder):
    history(folder)
    script = f"""
        {COMMIT} --allow-empty -m Inside; echo committed
        until git log -1 | grep -q Outside; do sleep 0.1; done; cat .git/config
    """
    process = start(folder, "run", "--", "bash", "-ec", script)
    assert process.stdout.readline() == "committed\n"
    while "Inside" not in git(folder, "log", "-1"):
        assert process.poll() is None
    git(folder, "config", "http.extraheader", "MADEUPTOKEN")
    git(folder, "commit", "--allow-empty", "-qm", "Outside")
    printed, _ = process.communicate()
    assert "[core]" in printed and "MADEUPTOKEN" not in printed


def test_a_pointer_to_an_unrelated_repository_needs_consent(folder, tmp_path):
    other = commit(tmp_path / "other", {"diary": ""})
    lay_out(folder, {".git": f"gitdir: {other}/.git\n"}, test="git log")
    assert f"read:{other}/.git" in envgen("test", cwd=folder, status=2).stderr
    assert f"write:{other}/.git" in envgen("run", "--", "true", cwd=folder, status=2).stderr
    envgen("allow", cwd=folder)
    assert in_run(folder, "git ls-files") == "diary\n"


def test_a_mount_that_became_a_link_is_refused(folder, engine, tmp_path):
    lay_out(folder, {"data/a": ""}, mounts=["data:/data"])
    job = workflow.prepare_job(
        workflow.Query(directory=folder).select_one(), engine, NullProgress()
    )
    (folder / "data").rename(tmp_path / "outside")
    (folder / "data").symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="data has become a link"):
        shell.run_interactive(job, engine, RunOptions(), NullProgress(), ["true"])


def test_a_remote_shell_and_clangd_see_no_token(folder, engine, capfd):
    project = locked(history(folder, "app"), folder)
    plant_tokens(with_submodule(folder), "MADEUPTOKEN")
    job = workflow.prepare_job(
        workflow.Query(directory=project).select_one(), engine, NullProgress()
    )
    search = "grep -rs 'MADEUP[T]OKEN' /work /checkout"
    for script in ("echo kept >build/mine", f"{search}; cat build/mine; git describe --dirty"):
        remote, command = replace(engine, remote=True), ["sh", "-c", script]
        assert shell.run_interactive(job, remote, RunOptions(), NullProgress(), command) == 0
    assert capfd.readouterr().out == "kept\n" + git(project, "describe", "--dirty")

    mounts = git_mounts.read_only_mounts(engine, folder, "/checkout")
    with container(engine, job.tag, mounts=mounts) as box:
        assert box.run(["sh", "-c", f"{search}; cat /checkout/lib/lib.txt"]) == (0, "lib\n")


def test_a_build_directory_behind_a_link_is_not_used(folder, tmp_path):
    (tmp_path / "outside").mkdir()
    (lay_out(folder, build_dir="out/build") / "out").symlink_to(tmp_path / "outside")
    assert in_run(folder, "echo $ENVGEN_BUILD_DIR") == "/work/build\n"


def test_edits_in_a_failed_tree_become_a_patch(folder, tmp_path):
    top = tmp_path / "top"
    files = {"a.txt": "old\r\n", "gone": "x\n", "run": "", "main.c": "int main() {}\n"}
    build = ["mkdir -p build; echo made | tee build/out made-$(cat a.txt | wc -c)", "false"]
    project = lay_out(top / "my app", files | {".gitignore": "*.log\n"}, build=build)
    (folder / "envgen.lock").rename(project / "envgen.lock")
    commit(top)
    result_of(project, status=1)

    def in_failed(script):
        return envgen("run", "--failed", "--", "bash", "-c", script, cwd=project).stderr

    outputs = "step build; cc main.c; echo x | tee build/new a.log >made-5"
    assert "edits" not in in_failed(outputs)
    edits = "printf 'newer\\r\\n' >a.txt; rm gone"
    edits += "; echo : >run; chmod +x run; mkdir d; echo é >'d/new é'"
    first = project / ".envgen/edits/app-1.patch"
    assert str(first) in in_failed(f"{edits}; {outputs}")
    assert str(first) in in_failed("true")
    patch = first.read_bytes()
    assert "app-2.patch" in in_failed("echo more >>main.c")
    assert first.read_bytes() == patch and git(top, "status", "--short") == ""

    subprocess.run(["bash", "-c", edits], cwd=project, check=True)
    expected = snapshot(project)
    for command in (["git", "apply", first], ["patch", "--binary", "-p1", "-i", first]):
        git(top, "reset", "--hard")
        git(top, "clean", "-fd")
        subprocess.run(command, cwd=top, check=True)
        assert snapshot(project) == expected and os.access(project / "run", os.X_OK)


def test_edits_outlast_a_hang_up_and_a_kill(folder):
    result_of(lay_out(folder, {"a.txt": "old\n"}, test="false"), status=1)
    for each in (signal.SIGHUP, signal.SIGKILL):
        script = f"echo {each.name} >a.txt; echo edited; exec sleep 600"
        process = start(folder, "run", "--failed", "--", "sh", "-c", script)
        assert process.stdout.readline() == "edited\n"
        process.send_signal(each)
        process.wait()
    assert "+SIGHUP" in (folder / ".envgen/edits/app-1.patch").read_text()
    result_of(folder, status=1)
    done = envgen("run", "--failed", "--", "cat", "a.txt", cwd=folder)
    assert done.stdout == "old\n" and "app-2.patch" in done.stderr
    assert "+SIGKILL" in (folder / ".envgen/edits/app-2.patch").read_text()
