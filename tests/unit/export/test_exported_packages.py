"""Hashes, indexes and logins in `render` and the exports. tests/heavy builds such a Dockerfile."""

import json
import shlex
import subprocess

import pytest
import yaml
from pypi_simple import PYPI_SIMPLE_ENDPOINT

from support import envgen, write_files

ONE, TWO = (f"--hash=sha256:{digit * 64}" for digit in "12")
WHEEL = "https://files.invalid/mine-1.0-py3-none-any.whl"
INDEX = "https://wheels.invalid/simple"


@pytest.fixture
def run(tmp_path):
    def run(*command, requirements, more=(), constraints="", status=0):
        matrix = {"matrix": {}, "packages": {"pip": ["-r r.txt", *more]}}
        files = {"envgen.yaml": json.dumps(matrix), "r.txt": requirements, "c.txt": constraints}
        env = {"ENVGEN_ALLOW": "env:TOKEN", "TOKEN": "s3cret-value"}
        return envgen(*command, cwd=write_files(tmp_path, files), status=status, env=env)

    return run


def commands(dockerfile):
    lines = dockerfile.replace("\\\n", "").splitlines()
    return [line.removeprefix("RUN ") for line in lines if line.startswith("RUN ")]


def hash_file(dockerfile, folder):
    """Run the commands that write the hashes, and give the file's requirements."""
    for command in commands(dockerfile):
        if command.endswith(">/tmp/hashes.txt"):
            command = command.replace("/tmp/hashes.txt", "hashes.txt")
            subprocess.run(["bash", "-c", command], cwd=folder, check=True)
    lines = (folder / "hashes.txt").read_text().replace("\\\n", "").splitlines()
    return [" ".join(line.split()) for line in lines]


def installs(dockerfile):
    """Give the arguments of each `uv pip install`, after its choice of Python."""
    links = (link for command in commands(dockerfile) for link in command.split(" && "))
    return [shlex.split(link)[6:] for link in links if "/uv pip install" in link]


def test_a_dockerfile_keeps_each_hash_and_demands_them_of_the_files_packages(run, tmp_path):
    six = "six[x]==1.0; os_name != 'a$b'"
    text = run(
        "render",
        requirements=f"--require-hashes\n{six} {ONE} {TWO}\nmine @ {WHEEL} {TWO}\n-c c.txt",
        constraints=f"attrs==2.0 {ONE}",
        more=["pytest"],
    ).stdout
    assert hash_file(text, tmp_path) == [
        f"six==1.0; os_name != 'a$b' {ONE} {TWO}",
        f"mine @ {WHEEL} {TWO}",
        f"attrs==2.0 {ONE}",
    ]
    checked, everything = installs(text)
    hashes = ["--constraint", "/tmp/hashes.txt"]
    assert checked == ["--require-hashes", *hashes, f"mine @ {WHEEL}", six]
    assert everything[:2] == hashes and everything[4:] == [f"mine @ {WHEEL}", "pytest", six]


def test_thousands_of_hashes_fit_in_the_commands(run, tmp_path):
    hashes = [f"--hash=sha256:{number:064x}" for number in range(100)]
    lines = [f"package{number}==1.0 {' '.join(hashes)}" for number in range(40)]
    assert hash_file(run("render", requirements="\n".join(lines)).stdout, tmp_path) == lines


def test_a_dev_container_keeps_the_hashes(run, tmp_path):
    run("export", "devcontainer", requirements=f"six==1.0 {ONE}")
    (dockerfile,) = tmp_path.glob(".devcontainer/*/Dockerfile")
    assert hash_file(dockerfile.read_text(), tmp_path) == [f"six==1.0 {ONE}"]


@pytest.mark.parametrize("command", ["render", "export conda", "export devcontainer"])
@pytest.mark.parametrize(
    ("requirements", "message"),
    [
        (f"six>=1 {ONE}", "Pin six>=1 with =="),
        (f"--require-hashes\nsix==1.0 {ONE}\nattrs", "no hash for attrs"),
        ("--require-hashes\nsix==1.0", "no hash for six==1.0"),
    ],
)
def test_hashes_that_would_not_hold_are_refused(run, command, requirements, message):
    assert message in run(*command.split(), requirements=requirements, status=2).stderr


def test_pypi_comes_last_wherever_it_is_named(run):
    lines = f"--extra-index-url {PYPI_SIMPLE_ENDPOINT}\n-i {INDEX}\ninhouse"
    assert installs(run("render", requirements=lines).stdout) == [["--index", INDEX, "inhouse"]]


@pytest.mark.parametrize("login", ["me:${TOKEN}", "${TOKEN}", "me:s3cret-value"])
def test_a_login_becomes_a_secret_that_the_build_requires(run, tmp_path, login):
    lines = f"--extra-index-url https://{login}@wheels.invalid/simple\ninhouse"
    text = run("render", requirements=lines).stdout
    assert installs(text) == [["--index", INDEX, "inhouse"]]
    assert "RUN --mount=type=secret,id=netrc,target=/root/.netrc,required=true" in text
    assert "need a login" in run("export", "devcontainer", requirements=lines).stderr
    written = text + "".join(path.read_text() for path in tmp_path.glob(".devcontainer/*/*"))
    assert "s3cret" not in written and "TOKEN" not in written


def test_no_token_of_a_query_reaches_a_dockerfile(tmp_path):
    files = {
        "envgen.yaml": "components: lib.yaml\nmatrix: {lib: any}",
        "lib.yaml": f"""
            providers:
              source:
                versions:
                  1.0: {{url: "https://files.invalid/a.tar?v=1&token=s3cret", sha256: {"a" * 64}}}
                setup: make install
        """,
    }
    text = envgen("render", cwd=write_files(tmp_path, files)).stdout
    assert "https://files.invalid/a.tar?v=1" in text and "s3cret" not in text


def test_conda_keeps_the_hashes_if_all_have_one(run):
    lines = f"-i {PYPI_SIMPLE_ENDPOINT[:-1]}\nsix==1.0 {ONE} {TWO}\nmine @ {WHEEL} {ONE}"
    document = yaml.safe_load(run("export", "conda", requirements=lines, more=["six"]).stdout)
    assert document["dependencies"][-1] == {
        "pip": ["--require-hashes", f"six==1.0 {ONE} {TWO}", f"mine @ {WHEEL} {ONE}"]
    }


@pytest.mark.parametrize(
    ("requirements", "constraints", "more", "message"),
    [
        (f"-i {INDEX}\ninhouse", "", [], f"takes pip packages from {INDEX}"),
        ("mine>=1\n-c c.txt", f"mine @ {WHEEL}", [], "takes mine from a URL"),
        (f"six==1.0 {ONE}", "", ["pytest"], "would demand one of pytest"),
        ("six", f"six==1.0 {ONE}", ["-c c.txt"], "hashes on the constraints six==1.0"),
    ],
)
def test_conda_refuses_what_pip_could_replace(run, requirements, constraints, more, message):
    given = {"requirements": requirements, "constraints": constraints, "more": more}
    done = run("export", "conda", **given, status=2)
    assert message in done.stderr and not done.stdout
