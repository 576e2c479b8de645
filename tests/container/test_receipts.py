"""With nothing changed, `test` and `build` answer at once, and they notice whatever changes."""

import json
import re
import shutil
import subprocess
import sys

from envgen import paths
from envgen.engine import images
from support import envgen, write_files
from support.projects import commit, git, lay_out, log_of

HEAVY = re.compile(r"(?m)^import time:.*\| +(docker|requests|jinja2)$")


def answer(folder, *arguments, status=0, **variables):
    """The command's JSON, and whether it came without the slow imports."""
    env = {"PYTHONPROFILEIMPORTTIME": "1", **variables}
    done = envgen(*arguments, "--json", cwd=folder, env=env, status=status)
    return json.loads(done.stdout or "{}"), not HEAVY.search(done.stderr)


def test_an_unchanged_test_is_replayed_whole_and_each_changed_input_is_noticed(folder):
    steps = {"test": "test ! -e bad && echo kept | tee out.txt", "artifacts": ["out.txt"]}
    commit(lay_out(folder, pass_env=["FLAVOUR"], **steps))
    envgen("allow", cwd=folder)

    def outcome(*arguments, **options):
        run, at_once = answer(folder, "test", *arguments, **options)
        return run["results"][0]["cached"], at_once

    first, _ = answer(folder, "test")
    shutil.rmtree(folder / ".envgen")
    again, at_once = answer(folder, "test")
    (old,), (new,) = first["results"], again["results"]
    assert at_once and new["cached"] and "kept" in log_of(new)
    assert {key for key in old if old[key] != new[key]} == {"cached", "seconds", "started", "steps"}
    assert (folder / ".envgen/artifacts/app/out.txt").read_text() == "kept\n"
    assert json.loads((folder / ".envgen/results.json").read_text())["results"][0]["cached"]

    git(folder, "commit", "--allow-empty", "-m", "No step reads HEAD")
    assert outcome() == (True, False)
    assert outcome() == (True, True)
    write_files(folder, {"bad": ""})
    assert outcome(status=1) == (False, False)
    (folder / "bad").unlink()  # the source is the receipt's again, but its result is gone
    assert outcome() == (False, False)
    assert outcome(FLAVOUR="other") == (False, False)
    lay_out(folder, pass_env=["FLAVOUR"], env={"A": "1"}, **steps)
    assert outcome(FLAVOUR="other") == (False, False)


def test_the_python_api_is_replayed_too(folder):
    commit(lay_out(folder, test="true"))
    script = "import envgen, sys; print(envgen.load().test()[0].cached, 'docker' in sys.modules)"
    command = [sys.executable, "-c", script]
    answers = [subprocess.check_output(command, cwd=folder, text=True) for _ in range(2)]
    assert answers == ["False True\n", "True False\n"]


def test_an_unchanged_build_is_replayed_and_notices_the_image_the_lock_and_the_engine(
    folder, engine
):
    lay_out(folder)
    write_files(
        folder, {"own.yaml": f"name: own\nproviders: {{apt: {{}}}}\nenv: {{OWN: {folder}}}"}
    )
    matrix = json.loads((folder / "envgen.yaml").read_text())
    matrix["components"], matrix["matrix"]["own"] = ["own.yaml"], "any"
    write_files(folder, {"envgen.yaml": json.dumps(matrix)})
    (built,) = answer(folder, "build")[0]["images"]
    assert answer(folder, "build") == ({"images": [built | {"status": "cached"}]}, True)

    assert images.remove(engine, built["image"])
    assert answer(folder, "build") == ({"images": [built]}, False)
    assert answer(folder, "build", status=3, DOCKER_HOST=f"unix://{folder}/none") == ({}, False)
    write_files(folder, {"envgen.lock": "<<<"})
    assert answer(folder, "build", status=2) == ({}, False)
    images.remove(engine, built["image"])


def test_a_receipt_is_json_and_ends_with_the_consent_that_it_was_made_under(folder, engine):
    lay_out(folder, pass_env=["WORD"], test="echo $WORD")
    word = {"WORD": "made-up-value"}
    envgen("allow", "public:WORD", cwd=folder)
    answer(folder, "test", **word)
    run, at_once = answer(folder, "test", **word)
    assert at_once and "made-up-value" in log_of(run["results"][0])
    receipts = paths.receipts(engine.settings.home).glob("[0-9a-f]*")
    (receipt,) = (text for path in receipts if bytes(folder) in (text := path.read_bytes()))
    assert json.loads(receipt.partition(b"\n")[2])[0] == engine.address

    envgen("allow", "--revoke", cwd=folder)
    assert answer(folder, "test", status=2, **word)[0] == {}
    envgen("allow", cwd=folder)
    run, at_once = answer(folder, "test", **word)
    assert not at_once and "made-up-value" not in log_of(run["results"][0])
