"""Follows GitHub's workflows, with the reusable workflows and composite actions that are local."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from envgen.layout import SOURCE
from envgen.scaffold.ci import actions, machines, strategy
from envgen.scaffold.ci.carrying import is_plain, names_secret
from envgen.scaffold.ci.expressions import Evaluator, PartlyKnown
from envgen.scaffold.ci.files import Files, PastLimit, as_list, as_mapping, as_text
from envgen.scaffold.ci.model import UNKNOWN, WORKSPACE, Job, is_known
from envgen.scaffold.ci.shell import Shell

_ENV_FILE, _OUTPUT_FILE, _PATH_FILE = "/ci/env", "/ci/output", "/ci/path"
_RUNNER_VARIABLES = {
    "CI": "true",
    "GITHUB_ACTIONS": "true",
    "GITHUB_ENV": _ENV_FILE,
    "GITHUB_OUTPUT": _OUTPUT_FILE,
    "GITHUB_PATH": _PATH_FILE,
    "GITHUB_WORKSPACE": WORKSPACE,
    "RUNNER_OS": "Linux",
    "RUNNER_TEMP": "/ci/temp",
    "RUNNER_WORKSPACE": posixpath.dirname(WORKSPACE),
}
_EVENTS = ("push", "pull_request", "schedule")
_BUILDING_WORKFLOW = re.compile(r"(?!.*(check|matrix|publish|container)).*(build(?!er)|cmake)")
_MOST_LABELS = 4
_EMPTY_INPUTS = {"boolean": False, "number": 0}


def jobs(files: Files) -> list[Job]:
    """List the Linux jobs of every workflow that an event starts."""
    found: list[Job] = []
    try:
        names = files.listed(".github/workflows")
        called = {
            _local(as_text(as_mapping(job).get("uses")))
            for name in names
            for job in as_mapping(files.mapping(name).get("jobs")).values()
        }
        for name in names:
            events = _events(files.mapping(name))
            # Its callers give the inputs, which a run by hand leaves open.
            ignored = (
                {"workflow_call", "workflow_dispatch"} if name in called else {"workflow_call"}
            )
            if events.keys() - ignored or not events:
                inputs = _inputs(events.get("workflow_dispatch") or events.get("workflow_call"), {})
                event = next((each for each in _EVENTS if each in events), "workflow_dispatch")
                _Workflow(files, name, inputs, found, event).follow()
    except PastLimit as limit:
        files.cut_short(".github/workflows", limit)
    except RecursionError:  # values that workflows wrap as they pass them on
        files.pass_over("The rest of .github/workflows", "nests too deeply")
    return found


def _events(workflow: Mapping[str, Any]) -> dict[str, Any]:
    events = workflow.get("on")
    return events if isinstance(events, dict) else dict.fromkeys(map(as_text, as_list(events)))


def _inputs(declaration: object, given: Mapping[str, Any]) -> dict[str, Any]:
    inputs = {}
    for name, about in as_mapping(as_mapping(declaration).get("inputs")).items():
        about = as_mapping(about)
        absent = (
            UNKNOWN if about.get("required") else _EMPTY_INPUTS.get(as_text(about.get("type")), "")
        )
        inputs[name] = about.get("default", next(iter(as_list(about.get("options"))), absent))
    return inputs | dict(given)


def _variables(written: object, evaluator: Evaluator) -> dict[str, str]:
    if isinstance(written, str):
        written = evaluator.value(written)
    return {name: evaluator.text(value) for name, value in as_mapping(written).items()}


def _known_part(matrix: object) -> dict[str, Any]:
    return {key: value for key, value in as_mapping(matrix).items() if value != UNKNOWN}


def _is_whole(matrix: object) -> bool:
    return _known_part(matrix) == matrix


def _local(uses: str) -> str:
    """Give the path in `./PATH`, or in `OWNER/NAME/PATH@REF`, as projects also name their own."""
    path = uses if uses.startswith("./") else "/".join(uses.partition("@")[0].split("/")[2:])
    return posixpath.normpath(path)


def _hints(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from ((inner, as_text(each)) for inner, each in value.items())
        else:
            yield key, as_text(value)


def _labels(inputs: Mapping[str, Any]) -> tuple[str, ...]:
    """Give a word for each input that is short enough to name a job by."""
    labels = []
    for name, value in inputs.items():
        word = name if value is True else as_text(value)
        is_short = re.fullmatch(r"[\w.+-]{1,24}", word) and not isinstance(value, list | dict)
        if is_short and value is not False and is_plain(word) and not names_secret(name):
            labels.append(word)
    return tuple(labels[:_MOST_LABELS])


class _Workflow:
    def __init__(
        self, files: Files, name: str, inputs: Mapping[str, Any], found: list[Job], event: str
    ) -> None:
        self._files, self._name, self._found = files, name, found
        self._workflow = files.mapping(name)
        self._results = PartlyKnown()  # of the jobs so far
        # The same, if each unknown condition holds and if none does.
        self._results_if = {True: PartlyKnown(), False: PartlyKnown()}
        github = PartlyKnown(workspace=WORKSPACE, event=PartlyKnown(inputs=inputs))
        contexts = {"github": github, "inputs": inputs, "needs": self._results, "matrix": {}}
        self._evaluator = Evaluator(contexts, files.budget, event)

    def follow(self) -> dict[str, str]:
        """Add the jobs, and give the workflow's outputs."""
        for name, written in self._in_order():
            files = self._files
            with files.share_for(f"The job {name} of {self._name}"), files.budget.deeper():
                self._follow_matrix(name, written)
        declared = as_mapping(
            as_mapping(_events(self._workflow).get("workflow_call")).get("outputs")
        )
        evaluator = self._evaluator.with_contexts(jobs=self._results)
        return {
            name: evaluator.text(as_mapping(each).get("value")) for name, each in declared.items()
        }

    def _in_order(self) -> list[tuple[str, dict[str, Any]]]:
        """List the jobs. Those that others need go first, for their outputs."""
        listed = [(k, as_mapping(v)) for k, v in as_mapping(self._workflow.get("jobs")).items()]
        needed = {as_text(name) for _, job in listed for name in as_list(job.get("needs"))}
        return sorted(listed, key=lambda job: job[0] not in needed)

    def _assuming(self, evaluator: Evaluator, holds: bool) -> Evaluator:
        needs = PartlyKnown(self._results | self._results_if[holds])
        self._files.budget.spend(len(needs) // 10)
        return evaluator.assuming(holds).with_contexts(needs=needs)

    def _matrices(self, written: object) -> list[Any]:
        """Give a matrix for each event, and for each outcome of the conditions that choose it."""
        matrices = [self._evaluator.on("").value(written)]
        if not _is_whole(matrices[0]):
            matrices = [self._evaluator.on(event).value(written) for event in _EVENTS]
        if "${{" not in str(written):
            return matrices
        chosen = [self._assuming(self._evaluator, holds).value(written) for holds in (True, False)]
        chosen = [each for each in chosen if each and _is_whole(each)]
        return [*filter(_is_whole, matrices), *chosen] if chosen[1:] else [*matrices, *chosen]

    def _rows(self, written: object) -> list[dict[str, Any]]:
        """Expand a matrix. A row may be only partly known."""
        matrices = self._matrices(written)
        if not any(map(_known_part, matrices)) and matrices != [{}]:
            return [PartlyKnown()]
        rows: list[dict[str, Any]] = []
        for number, matrix in enumerate(matrices):
            known = _known_part(matrix)
            if matrix not in matrices[:number] and (known or known == matrix):
                kind = dict if known == matrix or matrix.get("exclude") == UNKNOWN else PartlyKnown
                new = strategy.combinations(known, self._files.budget)
                self._files.budget.spend(len(new) * len(rows) // 20)
                rows += [kind(row) for row in new if row not in rows]
        return rows

    def _follow_matrix(self, name: str, written: Mapping[str, Any]) -> None:
        if not self._evaluator.may_hold(written.get("if")):
            return
        for row in self._rows(as_mapping(written.get("strategy")).get("matrix") or {}):
            first, evaluator = len(self._found), self._evaluator.with_contexts(matrix=row)
            follow = self._call if "uses" in written else self._follow_job
            outputs = PartlyKnown(follow(name, written, evaluator))
            self._results[name] = PartlyKnown(outputs=outputs, result="success")
            title = evaluator.text(written.get("name"))
            for job in self._found[first:]:
                job.title = f"{title} {job.title}"[:200]
            for job in self._found[first:] if isinstance(row, PartlyKnown) else ():
                job.left_out += ("the computed part of its matrix",)
                if not row:
                    job.obstacle = "its matrix is computed when it runs"
            if not row and self._chooses_matrix(written):
                last = len(self._found)
                for holds, results in self._results_if.items():
                    outputs = PartlyKnown(follow(name, written, self._assuming(evaluator, holds)))
                    results[name] = PartlyKnown(outputs=outputs, result="success")
                del self._found[last:]

    def _chooses_matrix(self, written: Mapping[str, Any]) -> bool:
        """Tell whether conditions choose among the steps that give a matrix."""
        steps = map(as_mapping, as_list(written.get("steps")))
        return any("id" in step and "if" in step for step in steps) and self._gives_matrix(written)

    def _call(self, name: str, written: Mapping[str, Any], evaluator: Evaluator) -> dict[str, str]:
        target = as_text(written["uses"])
        file = _local(target)
        is_own = file != self._name and "workflow_call" in _events(self._files.mapping(file))
        if not target.startswith("./") and not is_own:
            called = target.partition("@")[0]
            self._files.pass_over(f"The workflow {called}", "is not in the checkout")
            self._follow_script(name, called, _variables(written.get("with"), evaluator))
            return {}
        declaration = _events(self._files.mapping(file)).get("workflow_call")
        given, first = as_mapping(evaluator.value(written.get("with"))), len(self._found)
        inputs = _inputs(declaration, given)
        outputs = _Workflow(self._files, file, inputs, self._found, evaluator.event).follow()
        for job in self._found[first:]:
            job.title = f"{name} {job.title}"
            job.inputs = job.inputs or _labels(given)
        return outputs

    def _follow_script(self, name: str, workflow: str, inputs: dict[str, str]) -> None:
        """Follow the script that a job hands to another repository's workflow to run."""

        def given(pattern: str) -> str:
            return next((v for k, v in inputs.items() if re.fullmatch(pattern, k[:100])), "")

        runner = " ".join(filter(None, [given("runner|runs[-_]on|os"), given("arch")]))
        job = Job(name=name, file=self._name, runner=runner, hints=inputs)
        job.image = given("((docker|container)[-_])?image|container") or UNKNOWN
        job.left_out = (f"what {posixpath.basename(workflow)} sets",)
        if given("gpu[-_]arch[-_]type") == "cuda":
            job.hints["cuda"] = given("gpu[-_]arch[-_]version")
        elif given("gpu[-_]arch[-_]type") not in ("", "cpu"):
            job.obstacle = "its GPU toolkit is not CUDA"
        if machines.may_be_linux(f"{workflow} {runner}"):
            shell = Shell(self._files, job, "aarch64" if machines.is_arm(runner) else "x86_64")
            script = given("(build[-_])?(script|command)")
            if not script and _BUILDING_WORKFLOW.match(posixpath.basename(workflow)):
                script = actions.elsewhere(workflow, inputs)
            shell.run(script, _RUNNER_VARIABLES)
            self._found.append(job)

    def _gives_matrix(self, written: Mapping[str, Any]) -> bool:
        """Tell whether a matrix takes a job's outputs. A caller's may take any."""
        if not written.get("outputs"):
            return False
        jobs = as_mapping(self._workflow.get("jobs"))
        name = next(name for name, job in jobs.items() if job is written)
        for job in jobs.values():
            matrix = str(as_mapping(job).get("strategy"))
            self._files.budget.spend(1 + len(matrix) // 100)
            if f"needs.{name}.outputs" in matrix:
                return True
        return "outputs" in as_mapping(_events(self._workflow).get("workflow_call"))

    def _follow_job(
        self, name: str, written: Mapping[str, Any], evaluator: Evaluator
    ) -> dict[str, str]:
        runner = evaluator.value(written.get("runs-on"))
        if isinstance(runner, dict):
            runner = [runner.get("group"), *as_list(runner.get("labels"))]
        labels = self._files.budget.spend_on(" ".join(map(as_text, as_list(runner))).strip())
        hints = dict(_hints(evaluator.contexts["inputs"])) | dict(
            _hints(evaluator.contexts["matrix"])
        )
        self._files.budget.spend(len(hints))
        names = f"{name} {evaluator.text(written.get('name'))}"
        if not machines.may_run_linux(labels, names, hints):
            return {}
        labels = machines.with_processor(labels, names)
        is_arm = machines.is_arm(labels)
        about = PartlyKnown(
            os="Linux",
            arch="ARM64" if is_arm else "X64",
            temp=_RUNNER_VARIABLES["RUNNER_TEMP"],
            workspace=_RUNNER_VARIABLES["RUNNER_WORKSPACE"],
        )
        evaluator = evaluator.with_contexts(runner=about)
        env = _variables(self._workflow.get("env"), evaluator)
        env |= _variables(written.get("env"), evaluator.with_contexts(env=env))
        evaluator = evaluator.with_contexts(env=env)
        container = evaluator.value(written.get("container"))
        if isinstance(container, dict):
            env = _variables(container.get("env"), evaluator) | env
            container = container.get("image")
        defaults: dict[str, Any] = {}
        for level in (self._workflow, written):
            defaults |= as_mapping(as_mapping(level.get("defaults")).get("run"))
        job = Job(name=name, file=self._name, runner=labels, image=as_text(container))
        job.needs = tuple(map(as_text, as_list(written.get("needs"))))
        job.hints = hints
        job.gives_matrix = self._gives_matrix(written)
        steps = _Steps(self._files, job, env | {"RUNNER_ARCH": about["arch"]}, is_arm=is_arm)
        evaluator = steps.follow(written.get("steps"), evaluator, defaults, {})
        if job.is_linux:
            self._found.append(job)
        return _variables(written.get("outputs"), evaluator)


class _Steps:
    """The steps of one job, which share what they write to $GITHUB_ENV."""

    def __init__(self, files: Files, job: Job, env: Mapping[str, str], *, is_arm: bool) -> None:
        self._files, self._job = files, job
        self._shell = Shell(files, job, "aarch64" if is_arm else "x86_64")
        self._env = {**self._shell.enter_image(), **env}

    def follow(
        self,
        steps: object,
        evaluator: Evaluator,
        defaults: Mapping[str, Any],
        outer_env: Mapping[str, str],
    ) -> Evaluator:
        """Give an evaluator that knows the steps' outputs."""
        results = PartlyKnown()
        evaluator = evaluator.with_contexts(steps=results)
        for step in map(as_mapping, as_list(steps)):
            self._files.budget.spend(5 + (len(self._env) + len(outer_env)) // 10)
            inherited = self._env | dict(outer_env)
            own = _variables(step.get("env"), evaluator.with_contexts(env=inherited))
            here = evaluator.with_contexts(env=inherited | own)
            if not here.may_hold(step.get("if")):
                outputs: dict[str, Any] = {}
            elif "uses" in step:
                outputs = self._use(step, here, {**outer_env, **own})
            else:
                outputs = self._run({**defaults, **step}, here)
                is_open = not outputs or not is_known("".join(outputs.values()))
                if is_open and self._job.gives_matrix and "id" in step:
                    outputs.update(self._really_run({**defaults, **step}, here))
            results[as_text(step.get("id"))] = PartlyKnown(outputs=outputs)
        return evaluator.with_contexts(env=self._env)

    def _run(self, step: Mapping[str, Any], evaluator: Evaluator) -> PartlyKnown:
        if re.match(r"python|node|cmd|perl|Rscript|cmake", evaluator.text(step.get("shell"))):
            return PartlyKnown()
        script = evaluator.text(step.get("run"))
        if evaluator.text(step.get("shell")).startswith("pwsh"):
            script = re.sub(r"\$env:", "$", script.replace("`\n", "\\\n"))
        written = self._shell.run(
            re.sub(r"::set-output name=([\w-]++)::(.*)", rf"\1=\2 >>{_OUTPUT_FILE}", script),
            _RUNNER_VARIABLES | {"GITHUB_EVENT_NAME": evaluator.event} | evaluator.contexts["env"],
            evaluator.text(step.get("working-directory")),
        )
        assigned = dict(_assignments(written.get(_ENV_FILE, "")))
        if re.search(r"github\.(event|ref)", as_text(step.get("if"))):
            assigned.pop("CIBW_BUILD", None)  # on other events, all the wheels are built
        self._env.update(assigned)
        for directory in written.get(_PATH_FILE, "").splitlines()[:20]:
            self._env["PATH"] = f"{directory}:{self._env.get('PATH', UNKNOWN)}"[:2000]
        return PartlyKnown(_assignments(written.get(_OUTPUT_FILE, "")))

    def _really_run(self, step: Mapping[str, Any], evaluator: Evaluator) -> dict[str, str]:
        """Have a step run for its outputs. What is not known, such as a secret, is empty there."""
        env = {"GITHUB_EVENT_NAME": evaluator.event, **evaluator.contexts["env"]}
        directory = posixpath.join(WORKSPACE, evaluator.text(step.get("working-directory")))
        is_python = evaluator.text(step.get("shell")).startswith("python")
        words = ["env", *(f"{name}={value}" for name, value in env.items() if name != "PATH")]
        words += ["python3"] if is_python else ["bash", "-e"]
        command = shlex.join([*words, "-c", evaluator.text(step.get("run"))])
        script = f"cd {shlex.quote(self._job.name_of(directory) or '.')} && {command}"
        script = script.replace(UNKNOWN, "").replace(self._job.checkout, SOURCE)
        return dict(_assignments(self._files.output_of(script)))

    def _use(
        self, step: Mapping[str, Any], evaluator: Evaluator, env: Mapping[str, str]
    ) -> PartlyKnown:
        name, given = as_text(step["uses"]), _variables(step.get("with"), evaluator)
        is_own = "/.github/" in name and self._files.has(f"{_local(name)}/action.yml")
        if is_own and not name.startswith("./"):
            name = posixpath.join(self._job.checkout, _local(name))
        elif not name.startswith("./"):
            effect = actions.effect_of(name, given, self._job, self._files)
            self._env.update(effect.env)
            variables = _RUNNER_VARIABLES | evaluator.contexts["env"] | dict(effect.env)
            self._shell.run(effect.script, variables)
            return PartlyKnown(effect.outputs)
        path = posixpath.normpath(posixpath.join(WORKSPACE, name))
        directory = self._job.name_of(path) or "."
        action = self._files.mapping(f"{directory}/action.yml")
        action = action or self._files.mapping(f"{directory}/action.yaml")
        github = PartlyKnown(evaluator.contexts["github"], action_path=path)
        inputs = _variables(_inputs(action, {}), evaluator) | given
        if as_mapping(action.get("runs")).get("using") == "docker":
            here = evaluator.with_contexts(inputs=inputs)
            script = actions.in_container(path, here.value(action["runs"]), inputs)
            return self._run({"run": script}, here)
        with self._files.budget.deeper():
            inner = self.follow(
                as_mapping(action.get("runs")).get("steps"),
                evaluator.with_contexts(inputs=inputs, github=github),
                {},
                {**env, "GITHUB_ACTION_PATH": path},
            )
        declared = as_mapping(action.get("outputs")).items()
        return PartlyKnown({k: inner.text(as_mapping(v).get("value")) for k, v in declared})


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    """Read $GITHUB_ENV or $GITHUB_OUTPUT: NAME=VALUE, or NAME<<END and lines up to END."""
    lines = iter(text.splitlines())
    for line in lines:
        found = re.fullmatch(r"([\w-]++)(=|<<)(.*)", line)
        if found and found[2] == "=":
            yield found[1], found[3]
        elif found and is_known(found[3]):
            yield found[1], "\n".join(iter(lambda: next(lines, found[3]), found[3]))  # noqa: B023
