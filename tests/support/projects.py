"""Small projects for the harness's tests, and ways to look at what it did with them."""

import json
import signal
import subprocess
import time
from pathlib import Path

import yaml

from envgen.engine import volumes
from envgen.sandbox import gpus
from support import ENVGEN, envgen_json, write_files

CMAKE = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.10)
        project(answer C)
        file(GLOB sources *.c)
        add_executable(answer ${sources})
        enable_testing()
        add_test(NAME answer COMMAND answer)
    """,
    "main.c": "int answer(void);\nint main(void) { return answer() != 42; }\n",
    "answer.c": "int answer(void) { return 42; }\n",
}
# One image with apt, conda, pip and CUDA packages, and all that five build systems need.
WIDE = {
    "matrix": {"cuda": "12.4"},
    "packages": {
        "apt": ["autoconf", "automake", "curl", "meson", "wget"],
        "pip": ["pip", "pytest", "setuptools", "wheel"],
    },
}


def project_folder(tmp_path, engine):
    """For a fixture: a folder whose volumes are removed afterwards."""
    path = tmp_path / "project"
    path.mkdir()
    yield path
    for volume in volumes_under(engine, tmp_path):
        volumes.remove(engine, volume["Name"])


def volumes_under(engine, folder):
    found = engine.api.volumes(filters={"label": volumes.SOURCE_LABEL})["Volumes"] or []
    return [
        each for each in found if Path(each["Labels"][volumes.SOURCE_LABEL]).is_relative_to(folder)
    ]


def containers_under(engine, folder):
    return [
        found
        for volume in volumes_under(engine, folder)
        if volume["Name"].startswith(("envgen-test-", "envgen-shell-"))
        for found in engine.api.containers(all=True, filters={"volume": volume["Name"]})
    ]


def volume_for(use, engine, folder):
    """The name of a folder's only volume of one kind: test, cache, shell or home."""
    names = [volume["Name"] for volume in volumes_under(engine, folder)]
    (name,) = (name for name in names if name.startswith(f"envgen-{use}-"))
    return name


def lay_out(folder, files=None, *, matrix=None, variants=None, env=None, packages=None, **project):
    """Write the files and an envgen.yaml. `variants` are the values of an axis named `kind`."""
    settings = {
        "name": "app",
        "matrix": {"compiler": "gcc-12", **(matrix or {})},
        "variants": variants and {"kind": variants},
        "env": env,
        "packages": packages,
        "project": project,
    }
    text = json.dumps({key: value for key, value in settings.items() if value}, ensure_ascii=False)
    return write_files(folder, {**(files or {}), "envgen.yaml": text})


def results_of(folder, *arguments, **options):
    """`envgen test`'s results by name, less the matrix's own."""
    found = envgen_json("test", *arguments, cwd=folder, **options)["results"]
    return {result["name"].partition("-")[2]: result for result in found}


def result_of(folder, *arguments, **options):
    (result,) = results_of(folder, *arguments, **options).values()
    return result


def log_of(result):
    return Path(result["log"]).read_text(errors="replace")


def start(folder, *arguments, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    options["preexec_fn"] = _heed_signals
    return subprocess.Popen([*ENVGEN, *arguments], cwd=folder, text=True, **streams | options)


def _heed_signals():
    """A suite that runs in the background, or under nohup, would hand them down ignored."""
    for each in (signal.SIGINT, signal.SIGHUP):
        signal.signal(each, signal.SIG_DFL)


def wait_for_line(log, line, process):
    while not (log.exists() and line in log.read_text().splitlines()):
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)


def snapshot(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if ".envgen" not in path.parts and path.name != "envgen.lock"
    }


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    command = ["git", *identity, "-c", "protocol.file.allow=always", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, files=None):
    write_files(folder, files or {})
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Add the files")
    return folder


def pretend_gpus(engine, monkeypatch, *ids):
    """Record each request for a device on its way to the engine, which is then not asked."""
    requests, create = [], engine.api.create_container

    def withdraw(*arguments, **options):
        requests.extend(options["host_config"].pop("DeviceRequests", ()))
        return create(*arguments, **options)

    devices = [gpus.Gpu(id=each, model="Model T", driver="550") for each in ids]
    monkeypatch.setattr(gpus, "discover", lambda *_: devices)
    monkeypatch.setattr(engine.api, "create_container", withdraw)
    return requests


def fixed(folder, status=0):
    """Run `--fix`, and give its one result with the matrix file that it leaves."""
    (result,) = envgen_json("test", "--fix", cwd=folder, status=status)["results"]
    return result, yaml.load((folder / "envgen.yaml").read_text(), Loader=yaml.BaseLoader)
