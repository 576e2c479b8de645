"""The unlocked Dockerfile of an environment from conda-forge and PyPI, built without envgen."""

import json
import shutil
import subprocess

import certifi

from envgen.engine import images
from envgen.engine.builder import Builder
from envgen.engine.containers import container
from envgen.fetch import web
from envgen.fetch.store import Store
from envgen.image import checks
from envgen.matrix import load
from envgen.progress import NullProgress
from envgen.util.cores import CoreBudget
from support import envgen, write_files
from support.locks import base_image
from support.python_packages import Index, require_login, sha256
from support.servers import serving
from support.tools import conda_tool

MATRIX = """
    name: app
    matrix: {base: "debian:12", compiler: gcc-13, cuda: 12.4, python: any}
    packages: {pip: [packaging]}
"""
# Stands for both of Docker Hub's images, and trusts the certificates that this machine does.
STAND_IN = """
    ARG BASE
    FROM ${BASE}
    COPY micromamba /bin/micromamba
    COPY authorities.pem /
    ENV MAMBA_SSL_VERIFY=/authorities.pem PIP_CERT=/authorities.pem
"""


def plain_build(engine, folder, *options, **arguments):
    """Build a folder with BuildKit alone, as envgen-test-plain:FOLDER."""
    buildx = Builder(engine, Store(engine.settings, engine.owner.scratch), NullProgress()).program()
    options += tuple(f"--build-arg={name}={value}" for name, value in arguments.items())
    command = [*buildx, "build", "--network=host", "--progress=plain", *options]
    command += ["-t", f"envgen-test-plain:{folder.name}", folder]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_builds_and_passes_the_components_checks(engine, tmp_path):
    project = write_files(tmp_path / "project", {"envgen.yaml": MATRIX})
    envgen("build", cwd=project)  # for its base
    envgen("render", "app", "--out", tmp_path / "plain", cwd=project)
    stand_in = write_files(tmp_path / "stand-in", {"Dockerfile": STAND_IN})
    shutil.copy(conda_tool("micromamba") / "micromamba", stand_in)
    shutil.copy(web.ca_bundle() or certifi.where(), stand_in / "authorities.pem")

    def build(folder, **arguments):
        done = plain_build(engine, folder, **arguments)
        assert done.returncode == 0, done.stderr
        return f"envgen-test-plain:{folder.name}"

    hub = build(stand_in, BASE=base_image(project))
    try:
        plain = build(tmp_path / "plain", BASE=hub, MICROMAMBA=hub)
        (environment,) = load(project / "envgen.yaml").environments
        assert {part.name for part in environment.recipe.parts if part.check} >= {"gcc", "cuda"}
        checks.check(
            engine, images.describe(engine, plain)["Id"], environment.recipe, "plain", CoreBudget(1)
        )
    finally:
        images.remove(engine, "envgen-test-plain:plain")
        images.remove(engine, hub)


def test_an_unlocked_dockerfile_builds_with_plain_docker(engine, tmp_path):
    project = write_files(tmp_path / "project", {"envgen.yaml": "matrix: {compiler: gcc-12}"})
    envgen("build", cwd=project)
    base = base_image(project)
    awkward = r"""a "b" 'c' $HOME ${X} `d` \e {{ 1 }} # é"""
    write_files(project, {"envgen.yaml": f"matrix: {{}}\nenv: {json.dumps({'ODD': awkward})}"})
    envgen("render", "--out", tmp_path / "context", cwd=project)
    tag = f"envgen-test-unlocked:{tmp_path.parent.name}"
    command = ["docker", "build", "--network=host", f"--build-arg=BASE={base}", f"--tag={tag}"]
    subprocess.run([*command, tmp_path / "context"], check=True, capture_output=True)
    try:
        with container(engine, tag) as box:
            assert box.run(["printenv", "ODD"]) == (0, f"{awkward}\n")
            program = "echo 'int main() { return 7; }' | c++ -x c++ - -o /tmp/a && /tmp/a"
            assert box.run(["sh", "-c", program]) == (7, "")
    finally:
        images.remove(engine, tag)


# pip fetches uv from PyPI. For uv itself, a server on loopback stands for PyPI.
WITH_PUBLIC_INDEX = """
    ARG BASE
    FROM ${BASE}
    COPY authorities.pem /
    ARG PUBLIC
    ENV PIP_CERT=/authorities.pem UV_DEFAULT_INDEX=${PUBLIC}
"""


def test_hashes_hold_and_the_private_index_wins(engine, tmp_path):
    private, public = Index(tmp_path / "private"), Index(tmp_path / "public")
    inhouse = private.wheel("inhouse", "1.0", requires=["leaf"])
    private.wheel("unhashed", "1.0")
    leaf, mine = public.wheel("leaf", "1.0"), public.wheel("mine", "1.0")
    for name, version in (("inhouse", "1.0"), ("unhashed", "99"), ("leaf", "99")):
        public.wheel(name, version, "py2.py3-none-any")
    project = write_files(tmp_path / "project", {"envgen.yaml": "matrix: {}"})
    envgen("build", cwd=project)  # for its base
    debian = base_image(project)
    stand_in = write_files(tmp_path / "stand-in", {"Dockerfile": WITH_PUBLIC_INDEX})
    shutil.copy(web.ca_bundle() or certifi.where(), stand_in / "authorities.pem")
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password s3cret-value\n")
    secret = f"--secret=id=netrc,src={tmp_path / 'netrc'}"
    env = {"ENVGEN_ALLOW": "all", "TOKEN": "s3cret-value"}
    base, tag = "envgen-test-plain:stand-in", "envgen-test-plain:plain"

    def pinned(wheel, contents=None):
        return f"{wheel.name.split('-')[0]}==1.0 --hash=sha256:{sha256(contents or wheel)}"

    def build(requirements, *options):
        write_files(project, {"r.txt": "\n".join(requirements)})
        envgen("render", "--out", tmp_path / "plain", cwd=project, env=env)
        return plain_build(engine, tmp_path / "plain", *options, BASE=base)

    with serving(private.folder) as ours, serving(public.folder) as theirs:
        index = require_login(ours, "me:s3cret-value").replace("s3cret-value", "${TOKEN}")
        packages = {"pip": ["-r r.txt", "unhashed"], "pip_indexes": [index]}
        write_files(project, {"envgen.yaml": json.dumps({"matrix": {}, "packages": packages})})
        from_url = f"mine @ {theirs.url}/mine/{mine.name} --hash=sha256:"
        right = [pinned(inhouse), pinned(leaf), from_url + sha256(mine)]
        lacks_leaf = ["--require-hashes", right[0]]
        assert plain_build(engine, stand_in, BASE=debian, PUBLIC=theirs.url).returncode == 0
        try:
            assert "secret netrc" in build(right).stderr
            for wrong, message in (
                ([pinned(inhouse, leaf), *right[1:]], "Hash mismatch for `inhouse"),
                ([*right[:2], from_url + sha256(leaf)], "Hash mismatch for `mine"),
                (lacks_leaf, "`leaf`"),
            ):
                done = build(wrong, secret)
                assert done.returncode and message in done.stderr, done.stderr
            done = build(right, secret)
            assert done.returncode == 0, done.stderr
            with container(engine, tag) as box:
                program = "import inhouse, leaf, unhashed as u; print(leaf.VERSION, u.VERSION)"
                assert box.run(["python", "-c", program]) == (0, "1.0 1.0\n")
                assert box.run(["grep", "-rl", "s3cret-value", "/opt", "/root", "/tmp"]) == (1, "")
            assert not any("inhouse" in request.path for request in theirs.requests)
        finally:
            images.remove(engine, tag)
            images.remove(engine, base)

        # Locking refuses the file that the build refused, and leaves the lock as it was.
        lock = (project / "envgen.lock").read_bytes()
        public.wheel("pip", "1.0")
        write_files(project, {"r.txt": "\n".join(lacks_leaf)})
        done = envgen("lock", cwd=project, env=env | {"ENVGEN_MIRROR_PYPI": theirs.url}, status=2)
        assert "leaf 99, which inhouse needs, has no hash" in done.stderr
        assert (project / "envgen.lock").read_bytes() == lock
