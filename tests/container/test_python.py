"""The API and the pytest plugin."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import envgen
from support.plugin import run_pytest
from support.projects import CMAKE, lay_out, snapshot, volumes_under

KINDS = {"a": {"env": {"WORD": "one"}}, "b": {"env": {"WORD": "two"}}}


def test_the_api_builds_runs_and_tests_and_prints_nothing(folder, capfd):
    lay_out(folder, CMAKE, variants=KINDS)
    matrix = envgen.load(folder / "envgen.yaml", names="app-b")
    (image,) = matrix.build()
    assert (image.name, image.problem) == ("app-b", "") and image.image.startswith("envgen:")

    done = matrix.run("app-b", "echo $WORD | tee made; printf '\\377' >&2; exit 7")
    assert (done.returncode, done.stdout, done.stderr) == (7, "two\n", "\ufffd")
    assert (folder / "made").read_text() == "two\n"

    (result,) = matrix.test(options="-DCMAKE_C_FLAGS=--no-such-flag")
    assert (result.status, result.step, matrix.exit_status) == ("failed", "configure", 1)
    assert "--no-such-flag" in result.log.read_text()
    assert capfd.readouterr() == ("", "")


def test_the_fixture_serves_each_environment_and_leaves_nothing(folder, engine):
    tests = """
        from testcontainers.core.container import DockerContainer, ExecConfig

        def test_builds(toolchain):
            assert isinstance(toolchain, DockerContainer)
            toolchain.run("step configure build; build/answer")
            word = {"a": "one", "b": "two"}[toolchain.axes["kind"]]
            assert toolchain.run(["printenv", "WORD"]).stdout == word + "\\n"
            assert toolchain.exec("printenv WORD").output == word.encode() + b"\\n"
            config = ExecConfig("sh -c 'echo $A $PWD'", environment={"A": "x"}, workdir="/tmp")
            assert toolchain.exec(config).output == b"x /tmp\\n"

        def test_fails_in_one(toolchain):
            toolchain.run('echo "the word is $WORD"; test $WORD = one')
    """
    lay_out(folder, {**CMAKE, "test_it.py": tests}, variants=KINDS)
    before, labelled = snapshot(folder), {"label": "org.testcontainers=true"}
    # Listen as it runs: the engine remembers too few events for tests that run side by side.
    events = engine.api.events(filters={"event": "start", **labelled}, decode=True)
    with ThreadPoolExecutor() as pool, closing(events):
        started = pool.submit(list, events)
        said = run_pytest(folder, "--envgen=app-?", status=1)
    assert "1 failed, 3 passed" in said and "the word is two" in said
    assert "FAILED test_it.py::test_fails_in_one[app-b]" in said
    assert snapshot(folder) == before
    assert [each["Name"].split("-")[1] for each in volumes_under(engine, folder)] == ["cache"]

    assert not engine.api.containers(all=True, filters=labelled)
    assert [event["from"].partition(":")[0] for event in started.result()] == ["envgen", "envgen"]
