"""Real shards, run by the commands of an exported pipeline."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from envgen import results
from support import envgen
from support.projects import lay_out


def run_job(folder, job, **variables):
    """As a GitLab runner does. The job's `variables` and the install would replace this engine."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "CI_PROJECT_DIR": str(folder), **variables}
    scripts = ("\n".join(job.get(part, ())) for part in ("script", "after_script"))
    options = {"cwd": folder, "env": env, "capture_output": True, "text": True}
    done, _ = (subprocess.run(["bash", "-ec", script], **options) for script in scripts)
    return done


def outcomes(run):
    return [
        (r.name, r.toolchain, r.status, r.step, r.findings, r.log.read_text()) for r in run.results
    ]


def test_merged_shards_give_the_report_of_one_run(folder, tmp_path):
    lay_out(folder, variants={"a": {}, "b": {}, "c": {}}, test='test "$ENVGEN_KIND" != b')
    envgen("test", cwd=folder, status=1)
    whole = shutil.move(folder / ".envgen", tmp_path / "whole")
    pipeline = yaml.safe_load(envgen("export", "gitlab", "--shards", 4, cwd=folder).stdout)

    shards = [run_job(folder, pipeline["envgen-test"], CI_NODE_INDEX=index) for index in "234"]
    assert [shard.returncode for shard in shards] == [1, 0, 0], shards
    assert not any("missing" in shard.stdout for shard in shards)
    assert "shard 4/4: 0 of 3 environments" in shards[2].stderr
    assert "missing: app-a" in run_job(folder, pipeline["envgen-report"]).stdout

    run_job(folder, pipeline["envgen-test"], CI_NODE_INDEX="1")
    report = run_job(folder, pipeline["envgen-report"])
    assert report.returncode == 1 and "missing" not in report.stdout
    merged = results.merge(map(results.read, results.files_in([folder / ".envgen/shards"])))
    single = results.read(whole / "results.json")
    assert (merged.expected, outcomes(merged)) == (single.expected, outcomes(single))

    late = envgen("test", "app-a", "--durations", whole, "--budget=0.01s", cwd=folder)
    assert "No split fits" in late.stderr
    refused = envgen("test", "--shard=1/2", "--durations=.envgen", cwd=folder, status=2)
    assert "all shards need the same durations" in refused.stderr
