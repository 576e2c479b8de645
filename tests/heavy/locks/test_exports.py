"""Each export, given to the tool that it is for."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from envgen.engine import images
from envgen.fetch.conda import channel_url
from envgen.fetch.store import Store
from support import copy_example, envgen, write_files
from support.locks import base_image
from support.projects import CMAKE, lay_out
from support.tools import conda_tool

ODD = "a \"b\" 'c' $HOME `d` %post {{ e }} é"
PLAIN, AWKWARD = (
    [],
    ["app*", "-f", "it's ${{ x }}.yaml", "--shards=3", "--durations=.", "--install=."],
)


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(params=[PLAIN, AWKWARD], ids=["plain", "awkward"])
def export_ci(request, tmp_path):
    def export(target):
        (tmp_path / ".git").mkdir()
        mounts = ["/srv/it's ${{ x }}:/data"] if request.param else []
        folder = lay_out(tmp_path / "my: #lib" if request.param else tmp_path, mounts=mounts)
        shutil.copy(folder / "envgen.yaml", folder / AWKWARD[2])
        envgen("export", target, *request.param, "--out", tmp_path / "ci.yml", cwd=folder)
        return tmp_path / "ci.yml"

    return export


def test_actionlint_accepts_the_workflow(export_ci):
    shellcheck = f"-shellcheck={conda_tool('shellcheck') / 'shellcheck'}"
    assert call(conda_tool("actionlint") / "actionlint", shellcheck, export_ci("github")) == ""


def test_gitlabs_schema_accepts_the_pipeline(export_ci):
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.gitlab-ci"]
    assert "ok" in call(*check, "--regex-variant=nonunicode", export_ci("gitlab"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = lay_out(tmp_path_factory.mktemp("project"), CMAKE, env={"ODD": ODD})
    envgen("build", cwd=folder)
    return folder


@pytest.mark.parametrize("locked", [True, False], ids=["locked", "unlocked"])
def test_a_dev_container_builds_and_compiles_as_its_user(project, engine, tmp_path, locked):
    """Does what the specification has a supporting tool do with each property."""
    envgen("export", "devcontainer", *["--locked"] * locked, "--out", tmp_path, cwd=project)
    settings = json.loads((tmp_path / "app/devcontainer.json").read_text())
    if locked:
        program, *arguments = settings.pop("initializeCommand")
        assert program == "envgen" and "cached" in envgen(*arguments, cwd=project).stdout
    build, tag = settings.pop("build"), "envgen-test-devcontainer:app"
    options = [*build["options"], f"--build-arg=BASE={base_image(project)}", f"--tag={tag}"]
    options += [] if locked else ["--network=host"]
    call("docker", "build", *options, f"--file={build['dockerfile']}", ".", cwd=tmp_path / "app")
    flags = [
        *settings.pop("runArgs"),
        *(f"--cap-add={name}" for name in settings.pop("capAdd")),
        *(f"--env={name}={value}" for name, value in settings.pop("containerEnv").items()),
        f"--user={settings.pop('remoteUser')}",
    ]
    assert settings == {"name": "app"}
    script = (
        "cd; echo 'int main() {}' | c++ -x c++ - && ./a.out && pwd; printenv ENVGEN_COMPILER ODD"
    )
    try:
        said = call("docker", "run", "--rm", *flags, tag, "bash", "-lc", script)
    finally:
        images.remove(engine, tag)
    assert said.splitlines() == ["/home/dev", "gcc-12", ODD]


def test_apptainer_runs_the_compiler_from_the_image(project, tmp_path):
    tools, image = conda_tool("apptainer"), tmp_path / "app.sif"
    envgen("export", "apptainer", "--locked", "--out", image, cwd=project)
    assert "--force" in envgen("export", "apptainer", "--out", image, cwd=project, status=2).stderr
    work = write_files(tmp_path / "work", CMAKE)
    script = "cmake -GNinja -B build && ninja -C build && build/answer && printenv CXX ODD"
    env = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    apptainer = ["apptainer", "exec", "--cleanenv", "--no-privs"]  # as a site's users have none
    said = call(*apptainer, image, "sh", "-c", script, cwd=work, env=env)
    image.unlink()
    assert "The C compiler identification is GNU 12.2" in said
    assert said.splitlines()[-2:] == ["g++", ODD]


def test_the_conda_environment_builds_an_example_natively(engine, tmp_path):
    example, prefix = copy_example("vision", tmp_path), tmp_path / "prefix"
    where = ["--where=compiler=gcc-12", "--where=cuda=none", "--where=opencv=none"]
    done = envgen("export", "conda", *where, "--out=environment.yml", cwd=example)
    assert done.stderr == ""
    channel = channel_url(Store(engine.settings, engine.owner.scratch))
    micromamba = [conda_tool("micromamba") / "micromamba", f"--root-prefix={tmp_path}/root"]
    env = os.environ | {"HOME": str(tmp_path), "MAMBA_CHANNEL_ALIAS": channel.rpartition("/")[0]}
    call(*micromamba, "create", "-qy", f"-p{prefix}", "-fenvironment.yml", cwd=example, env=env)
    script = "cmake -GNinja -B build && ninja -C build && ctest --test-dir build"
    said = call(*micromamba, "run", f"-p{prefix}", "sh", "-c", script, cwd=example, env=env)
    assert "GNU 12." in said and "100% tests passed, 0 tests failed out of 4" in said
    assert f"{prefix}/bin/g++" in said and f"{prefix}/lib/libprotobuf" in said
    for large in (prefix, tmp_path / "root"):
        shutil.rmtree(large)
