"""The loop of `test --fix` on real matrix files, with a function in place of each test run."""

from dataclasses import replace
from types import SimpleNamespace

import yaml

from envgen import workflow
from envgen.matrix.asks import require_consent
from envgen.model import Case, Finding, Result, Run
from envgen.progress import NullProgress
from envgen.repair import own_matrix_file, repair, trials
from envgen.sandbox.options import RunOptions
from envgen.settings import Settings
from envgen.workflow import Query
from support import write_files

PASSED = {"status": "passed", "cases": (Case(name="a", status="passed"),)}
SYNTAX = "main.c:1:2: error: expected ';'"


def failed(step, cause="It broke.", remedy=None, evidence="", name=None, kind="other"):
    finding = Finding(id=name, cause=cause, evidence=evidence, fix="", remedy=remedy, kind=kind)
    cases = (Case(name="a", status="failed"),) if step == "test" else ()
    return {"status": "failed", "step": step, "findings": (finding,), "cases": cases}


def lacks(package, step="build"):
    remedy = {"packages": {"apt": [package]}}
    return failed(step, f"{package} is missing.", remedy, name="missing-x", kind="missing-package")


def untested(*leads):
    findings = [("no-tests", None), *leads]
    found = (
        Finding(kind=kind, cause="A lead.", evidence="", fix="", remedy=r) for kind, r in findings
    )
    return {"status": "failed", "step": "test", "findings": tuple(found)}


def has(environment, package):
    return package in environment.recipe.packages.apt


def fixer(tmp_path, tmp_path_factory, monkeypatch):
    """Run the loop. `outcome` gives the fields of an environment's result."""
    settings = Settings.from_environment(offline=True)
    owner = SimpleNamespace(scratch=tmp_path_factory.mktemp("scratch"))
    engine = SimpleNamespace(platform="linux/amd64", settings=settings, owner=owner)
    progress = NullProgress()

    def lock(selection, *_, **__):
        selection.matrix.lock_path.write_text(repr(selection.matrix.environments))

    monkeypatch.setattr(workflow, "update_lock", lock)
    monkeypatch.setattr(trials, "Downloader", lambda *_: None)

    def fix(text, outcome, files=None, options=(), **query):
        passed = {}  # the result cache

        def result_of(environment):
            if cached := passed.get(repr(environment)):
                return cached
            fix.tested.append(environment)
            fields = outcome(environment)
            result = Result(name=environment.name, toolchain=environment.toolchain, **fields)
            if result.status in ("passed", "built"):
                passed[repr(environment)] = replace(result, cached=True)
            return result

        def test(selections, *_):
            require_consent(selections, workflow.Use.TESTS)
            if not selections[0].matrix.lock_path.exists():
                lock(selections[0])
            return Run(expected={}, results=tuple(map(result_of, selections[0].environments)))

        fix.tested, fix.messages = [], []
        progress.message = fix.messages.append
        monkeypatch.setattr(workflow, "test_on_engine", test)
        path = write_files(tmp_path, {"CMakeLists.txt": "", **(files or {})}) / "envgen.yaml"
        if text:
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        own = own_matrix_file(Query(directory=tmp_path, **query), settings, progress)
        done = repair(own, engine, RunOptions(configure_options=options), progress)
        return SimpleNamespace(
            text=path.read_text(errors="replace"),
            data=yaml.load(path.read_bytes(), Loader=yaml.BaseLoader),
            statuses=[result.status for result in done.run.results],
            said=str(done),
            **vars(done),
        )

    return fix
