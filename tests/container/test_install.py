"""envgen as users get it: from a wheel or a git URL, and run far from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
import uv

from support import ROOT, write_files


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_envgen_renders_and_tests(tmp_path, route):
    checkout = tmp_path / "checkout"
    for name in ("generator", "matrices"):
        ignore = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(ROOT / name, checkout / name, symlinks=True, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    tool = [uv.find_uv_bin(), "--system-certs", "--no-python-downloads"]
    if route == "wheel":  # by way of the source distribution
        run(*tool, "build", f"--python={sys.executable}", f"--out-dir={tmp_path}", cwd=checkout)
        (wanted,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init"], ["add", "."], ["commit", "--message=All"]):
            run(*git, *arguments, cwd=checkout)
        wanted = f"git+{checkout.as_uri()}"
    run(*tool, "venv", f"--python={sys.executable}", cwd=tmp_path)
    pins = f"--constraints={ROOT / 'constraints.txt'}"
    run(*tool, "pip", "install", "--python=.venv", pins, wanted, cwd=tmp_path)
    shutil.rmtree(checkout)

    envgen = tmp_path / ".venv" / "bin" / "envgen"
    rendered = run(envgen, "render", "cuda10-nostub", cwd="/")
    assert rendered == (ROOT / "images" / "cuda10" / "cuda10-nostub.Dockerfile").read_text()
    project = {"envgen.yaml": "matrix: {compiler: gcc-12}\nproject: {test: cc --version}\n"}
    said = run(envgen, "test", "--json", cwd=write_files(tmp_path / "project", project))
    assert '"status": "passed"' in said
