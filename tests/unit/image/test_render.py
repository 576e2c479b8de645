import runpy

import pytest

from support import ROOT, envgen, write_files

NO_ENGINE = {"DOCKER_HOST": "unix:///nonexistent.sock"}


def test_the_generated_files_are_current():
    paths = [*ROOT.glob("images/*/*.Dockerfile"), *ROOT.glob("docs/*.schema.json")]
    committed = {str(path.relative_to(ROOT)): path.read_text() for path in paths}
    generated = runpy.run_path(str(ROOT / "scripts/generate.py"))["generated_files"]()
    assert committed == generated, "run `make generated`"


@pytest.mark.parametrize("name", ["cuda10-stub", "cuda10-nostub"])
def test_a_shipped_environment_renders_the_same_in_any_folder(tmp_path, name):
    write_files(tmp_path, {"pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n'})
    text = envgen("render", name, cwd=tmp_path, env=NO_ENGINE).stdout
    assert text == (ROOT / "images" / "cuda10" / f"{name}.Dockerfile").read_text()
    assert "ARG BASE=ubuntu:18.04" in text
    assert "EB693B3035CD5710E231E123A4B469963BF863CC" in text
    assert "apt-key" not in text


def test_the_stub_takes_only_two_cuda_packages():
    words = envgen("render", "cuda10-stub").stdout.split()
    assert [w for w in words if w.endswith("-10-0")] == ["cuda-cudart-dev-10-0", "cuda-nvcc-10-0"]


def test_a_dockerfile_of_the_user_is_not_overwritten(tmp_path):
    envgen("render", "cuda10-stub", "--out", tmp_path)
    envgen("render", "cuda10-nostub", "--out", tmp_path)
    (tmp_path / "Dockerfile").write_text("FROM mine\n")
    assert "not written by" in envgen("render", "cuda10-stub", "--out", tmp_path, status=2).stderr
    assert (tmp_path / "Dockerfile").read_text() == "FROM mine\n"


def test_a_line_break_cannot_start_an_instruction(tmp_path):
    write_files(tmp_path, {"envgen.yaml": 'matrix: {compiler: gcc-12}\nenv: {A: "x\\nRUN y"}\n'})
    assert "line break" in envgen("render", cwd=tmp_path, status=2).stderr


def test_no_credential_reaches_a_dockerfile(tmp_path):
    repository = (
        f"{{name: ours, url: 'https://ci:s3cret@apt.example', key: k, fingerprint: {'A' * 40}}}"
    )
    write_files(
        tmp_path, {"envgen.yaml": f"matrix: {{compiler: gcc-12}}\nrepositories: [{repository}]"}
    )
    text = envgen("render", cwd=tmp_path).stdout
    assert "https://apt.example" in text
    assert "s3cret" not in text


def test_a_plain_dockerfile_has_non_free_as_the_lock_does(tmp_path):
    (tmp_path / "envgen.yaml").write_text("matrix: {}\npackages: {apt: [libmkl-dev]}")
    assert "non-free" in envgen("render", cwd=tmp_path).stdout
