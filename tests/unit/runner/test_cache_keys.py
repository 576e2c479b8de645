"""Each input of a verdict changes its key, and is named when it does."""

from types import SimpleNamespace

import pytest

from envgen import matrix
from envgen.runner.cache.keys import result_key, setup_key
from envgen.runner.cache.results import changes
from envgen.sandbox.config import Sandbox
from envgen.sandbox.gpus import Gpu
from envgen.sandbox.job import Job
from envgen.sandbox.options import RunOptions
from envgen.sandbox.step_script import steps_of
from envgen.settings import Settings
from envgen.source.snapshot import Snapshot
from support.projects import lay_out


@pytest.fixture
def keys(tmp_path):
    def keys(files=None, tag="envgen:1", run=None, gpu=None, **settings):
        settings = {"setup": "true", "test": "true", "pass_env": ["PASSED"]} | settings
        path = lay_out(tmp_path / "project", files, **settings) / "envgen.yaml"
        loaded, options = matrix.load(path), RunOptions(**run or {})
        job = Job(
            matrix=loaded,
            environment=loaded.environments[0],
            tag=tag,
            layers=(),
            compilers=None,
            has_twin=False,
        )
        sandbox = Sandbox(
            engine=SimpleNamespace(settings=Settings(home=tmp_path)),
            job=job,
            options=options,
            steps=steps_of(job.project, options),
            user="1:1",
            volumes={},
        )
        source = Snapshot(job.project, tmp_path, [path], ()).version
        return result_key(sandbox, source, gpu), setup_key(sandbox, source, [], gpu)

    return keys


@pytest.mark.parametrize(
    ("change", "named", "setup_too"),
    [
        ({"files": {"new.h": ""}}, "the source", False),
        ({"tag": "envgen:2"}, "the image", True),
        ({"env": {"A": "1"}}, "the environment variables", True),
        ({"options": ["-DA=1"]}, "the options", True),
        ({"run": {"configure_options": ("-DA=1",)}}, "the options", True),
        ({"run": {"filter": "one"}}, "the environment variables", False),
        ({"run": {"memory": 2**30}}, "--memory or --offline", False),
        ({"test": "false"}, "the commands", False),
        ({"setup": "false"}, "the commands", True),
        ({"timeout": "1s"}, "the project's settings", False),
        ({"network": False}, "the project's settings", True),
        ({"gpu": Gpu(id="0", model="Model T", driver="550")}, "the GPU", True),
    ],
)
def test_a_changed_input_is_named(keys, change, named, setup_too):
    (result, setup), (new_result, new_setup) = keys(), keys(**change)
    assert named in changes(result, new_result)
    assert (setup != new_setup) == setup_too


def test_a_passed_variable_counts(keys, monkeypatch):
    before = keys()
    monkeypatch.setenv("PASSED", "1")
    assert changes(before[0], keys()[0]) == ["the environment variables"]


def test_what_decides_no_verdict_changes_no_key(keys):
    assert keys() == keys(allow_failure=True, run={"parallel": 3})


def test_a_project_with_mounts_has_no_key(keys):
    assert keys(mounts=[".:/data"])[0] is None
