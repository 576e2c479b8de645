"""An engine behind a slow socket, as in a virtual machine."""

import json
import threading
import time

import pytest

from envgen.engine.connection import connect
from envgen.engine.containers import container
from envgen.errors import EngineError
from envgen.progress import NullProgress
from support import envgen, envgen_json, write_files
from support.projects import CMAKE, lay_out, log_of, project_folder, result_of
from support.relays import relayed

folder = pytest.fixture(project_folder)


def test_the_main_job_passes_through_a_relay_that_delays_and_splits_answers(folder, engine):
    never_built = (
        f"providers: {{apt: {{setup: ['touch /{time.time_ns()}']}}}}\ncheck: c++ --version"
    )
    matrix = "name: app\ncomponents: [mark.yaml]\nmatrix: {compiler: gcc-12, mark: any}"
    write_files(folder, CMAKE | {"envgen.yaml": matrix, "mark.yaml": never_built})
    with relayed(engine.address, delay=0.1) as relay:
        slow = {"DOCKER_HOST": relay.address}
        result = result_of(folder, env=slow)
        assert result["tests"]["passed"] == 1 and "100% tests passed" in log_of(result)
        assert envgen("run", "--", "echo", "hello", cwd=folder, env=slow).stdout == "hello\n"
    locked = json.loads((folder / "envgen.lock").read_text())
    assert {"g++-12", "cmake"} <= {file["name"] for file in locked["files"]}


@pytest.fixture
def image(folder):
    return envgen_json("build", cwd=lay_out(folder))["images"][0]["image"]


def test_output_that_comes_with_its_headers_is_whole(image, engine, monkeypatch):
    with relayed(engine.address, delay=0.4) as relay:
        monkeypatch.setenv("DOCKER_HOST", relay.address)
        with container(connect(engine.settings, NullProgress()), image) as box:
            for _ in range(5):
                assert box.run(["echo", "hello"]) == (0, "hello\n")
            assert box.run(["sh", "-c", "seq 100000; exit 3"]) == (
                3,
                "".join(f"{number}\n" for number in range(1, 100001)),
            )


def test_output_that_is_cut_off_is_an_error_though_the_command_succeeds(image, engine, monkeypatch):
    with relayed(engine.address) as relay:
        monkeypatch.setenv("DOCKER_HOST", relay.address)
        with container(connect(engine.settings, NullProgress()), image) as box:

            def drop(_):
                threading.Thread(target=relay.drop).start()

            with pytest.raises(EngineError, match=r"lost the output|stopped answering"):
                box.stream(["sh", "-c", "echo first; sleep 2"], drop)
