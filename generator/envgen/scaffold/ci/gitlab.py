"""Follows GitLab's pipelines, with the files that they include from the checkout."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from envgen.scaffold.ci import actions, machines, strategy
from envgen.scaffold.ci.files import REFERENCE, Files, PastLimit, as_list, as_mapping, as_text
from envgen.scaffold.ci.model import UNKNOWN, WORKSPACE, Job
from envgen.scaffold.ci.shell import Shell
from envgen.scaffold.ci.shell.changes import text_at

_FILE = ".gitlab-ci.yml"
_DIRECTORIES = ("", ".gitlab", ".gitlab/ci", ".gitlab-ci", ".ci", "ci")
_DEFAULTS = ("image", "before_script", "tags")
_NOT_JOBS = ("include", "stages", "variables", "workflow")
_VARIABLE = re.compile(r"\$\$|\$(\w++)|\$\{(\w++)\}")
_INPUT = re.compile(r"\$\[\[ *+inputs\.([\w-]++)[^][]{0,100}+\]\]")
_RUNNER_VARIABLES = {"CI": "true", "GITLAB_CI": "true", "CI_PROJECT_DIR": WORKSPACE}


def jobs(files: Files) -> list[Job]:
    """List the jobs of .gitlab-ci.yml, and of each other pipeline that no file includes."""
    found: list[Job] = []
    included: set[str] = set()
    root = _FILE
    try:
        found += _jobs_of(_Pipeline(files, root, included), files)
        others = {}
        for root in _other_files(files):
            if root not in included:
                others[root] = _Pipeline(files, root, included)
        for root, pipeline in others.items():
            if root not in included:
                found += _jobs_of(pipeline, files)
    except PastLimit as limit:
        files.cut_short(root, limit)
    except RecursionError:  # inputs that files wrap as they pass them on
        files.pass_over(f"The rest of {root}", "nests too deeply")
    return found


def _other_files(files: Files) -> list[str]:
    """List the files that a project's settings, or a mirror's, may name as the pipeline."""
    names = []
    for directory in _DIRECTORIES:
        for name in files.listed(directory):
            is_named = "gitlab-ci" in name or "gitlab_ci" in name
            stages = as_list(files.mapping(name).get("stages")) if directory else []
            is_named |= bool(stages) and all(isinstance(each, str) for each in stages)
            if name != _FILE and (is_named or (directory == ".gitlab" and not files.has(_FILE))):
                names.append(name)
    return names


def _jobs_of(pipeline: "_Pipeline", files: Files) -> Iterator[Job]:
    for name in pipeline.names():
        with files.share_for(f"The job {name} of {pipeline.root}"):
            yield from pipeline.jobs(name)


class _Pipeline:
    def __init__(
        self,
        files: Files,
        root: str,
        included: set[str],
        child: Mapping[str, Any] | None = None,
        variables: object = None,
    ) -> None:
        """Add the files that it includes to `included`.

        A job may start a `child` pipeline, and its `variables` win over the child's own.
        """
        self._files, self._budget = files, files.budget
        self.root, self._all_included = root, included
        self._origins: dict[str, str] = {}
        self._passed = {name: _value(each) for name, each in as_mapping(variables).items()}
        if child is None:
            self._top = self._read(root, {}, ())
        else:
            self._top = self._with_includes(root, {**child, "variables": variables}, ())
        default = as_mapping(self._top.get("default"))
        self._defaults = {} if "script" in default else default  # a script makes it a job

    def names(self) -> list[str]:
        names = [name for name in self._top if not name.startswith(".") and name not in _NOT_JOBS]
        return [name for name in names if name != "default" or not self._defaults]

    def jobs(self, name: str) -> Iterator[Job]:
        defaults = self._top | self._defaults
        self._budget.spend(len(defaults) // 10)
        written = {key: defaults.get(key) for key in _DEFAULTS} | self._extended(name)
        written = self._resolved(written)
        shared = as_mapping(self._resolved(self._top.get("variables")))
        if _never_runs(written):
            return
        if include := as_mapping(written.get("trigger")).get("include"):
            for row in self._rows(written):
                variables = shared | as_mapping(written.get("variables")) | row
                with self._budget.deeper():
                    trigger = self._generated(include, variables) | {"include": include}
                    child = _Pipeline(
                        self._files, self.root, self._all_included, trigger, variables
                    )
                    yield from [job for each in child.names() for job in child.jobs(each)]
        if "script" in written:
            lines = [*self._flat(written["before_script"]), *self._flat(written["script"])]
        elif "trigger" not in written and "extends" in written:  # from another project's file
            lines = self._image_builds(name) or [actions.elsewhere("its template", {})]
        else:
            return
        script = self._budget.spend_on("\n".join(lines))
        for row in self._rows(written):
            variables = shared | as_mapping(written.get("variables")) | row
            env = _RUNNER_VARIABLES | {key: _value(each) for key, each in variables.items()}
            env = {key: self._expanded(value, env, (key,)) for key, value in env.items()}
            image = as_text(as_mapping(written["image"]).get("name", written["image"]))
            tags = self._expanded(" ".join(self._flat(written["tags"])), env)
            tags = machines.with_processor(tags, name)
            if machines.may_run_linux(tags, "" if image else name, {}):
                image = self._expanded(image, env)
                job = Job(name=name, file=self._origins[name], runner=tags, image=image)
                job.needs = _needs(written)
                # A job with no script has nothing but its variables to tell what it builds.
                own = as_mapping(self._top.get(name)) if "script" in written else written
                own = as_mapping(own.get("variables")) | row
                job.hints = {key: env[key] for key in own if key in env}
                machine = "aarch64" if machines.is_arm(tags) else "x86_64"
                shell = Shell(self._files, job, machine)
                shell.run(script, {**shell.enter_image(), **env})
                yield job

    def _image_builds(self, name: str) -> list[str]:
        """Give the commands for a template that is handed one of the checkout's Dockerfiles.

        An argument for an image that no variable sets stands for that of the job which it needs.
        """
        written = self._resolved(self._extended(name))
        own = {key: _value(each) for key, each in as_mapping(written.get("variables")).items()}
        file = next((value for key, value in own.items() if key.endswith("DOCKERFILE")), "")
        if "script" in written or not self._files.has(file):
            return []
        with self._budget.deeper():
            lines = [line for each in _needs(written)[:1] for line in self._image_builds(each)]
        listed = self._files.data(next((v for k, v in own.items() if k.endswith("BUILD_ARGS")), ""))
        words = ["docker", "build", f"--file={file}", "--tag=needed", "."]
        for argument in map(as_text, as_list(listed)[:100]):
            key, is_given, value = argument.partition("=")
            value = value if is_given else f"${key}"
            if lines and key.endswith("IMAGE") and key not in own and "$" in value:
                value = "needed"
            # The shell fills in what only the row of a matrix or the pipeline sets.
            value = _VARIABLE.sub(lambda found: own.get(found[1] or found[2], found[0]), value)
            words.append(f"--build-arg={key}={value}")
        quoted = ['"{}"'.format(re.sub(r'["`\\]', r"\\\g<0>", word)) for word in words]
        return [*lines, self._budget.spend_on(" ".join(quoted))]

    def _generated(self, include: object, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Give the part of a child pipeline that an earlier job writes with its shell."""
        env, result = {name: _value(each) for name, each in variables.items()}, dict[str, Any]()
        for entry in map(as_mapping, as_list(include)):
            path = posixpath.join(WORKSPACE, self._expanded(as_text(entry.get("artifact")), env))
            for job in self.jobs(as_text(entry["job"])) if "job" in entry else ():
                text = text_at(posixpath.normpath(path), job, self._files)
                result |= as_mapping(self._files.data(text))
        return result

    def _read(self, file: str, given: Mapping[str, Any], chain: tuple[str, ...]) -> dict[str, Any]:
        """Merge a file over those that it includes."""
        documents = [as_mapping(each) for each in self._files.documents(file)]
        if not documents or file in chain:
            return {}
        declared = as_mapping(as_mapping(documents[0].get("spec")).get("inputs"))
        inputs = {name: as_mapping(each).get("default", UNKNOWN) for name, each in declared.items()}
        own = as_mapping(self._with_inputs(documents[-1], inputs | dict(given)))
        return self._with_includes(file, own, (*chain, file))

    def _with_includes(
        self, file: str, own: Mapping[str, Any], chain: tuple[str, ...]
    ) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for entry in as_list(own.get("include")):
            for name in self._included(entry):
                self._all_included.add(name)
                with self._budget.deeper():
                    passed = as_mapping(as_mapping(entry).get("inputs"))
                    result = self._merged(result, self._read(name, passed, chain))
        self._origins |= dict.fromkeys(own, file)
        return self._merged(result, own)

    def _included(self, entry: object) -> list[str]:
        path = as_text(entry.get("local") if isinstance(entry, dict) else entry)
        if "artifact" in as_mapping(entry):
            return []
        if not path or "://" in path:
            self._files.pass_over(f"An include of {self.root}", "is not in the checkout")
            return []
        path = posixpath.normpath(self._expanded(path.lstrip("/")[:300], self._passed))
        if "*" not in path:
            return [path]
        directory = posixpath.dirname(path.partition("*")[0])
        pattern = path.replace("**/", "")
        return [name for name in self._files.listed(directory) if fnmatchcase(name, pattern)]

    def _with_inputs(self, value: Any, inputs: Mapping[str, Any]) -> Any:
        self._budget.spend()
        if isinstance(value, dict):
            return {
                as_text(self._with_inputs(key, inputs)): self._with_inputs(inner, inputs)
                for key, inner in value.items()
            }
        if isinstance(value, list):
            return [self._with_inputs(inner, inputs) for inner in value]
        if not isinstance(value, str):
            return value
        if whole := _INPUT.fullmatch(value):
            return inputs.get(whole[1], UNKNOWN)
        spend_on = self._budget.spend_on
        return _INPUT.sub(lambda found: spend_on(as_text(inputs.get(found[1], UNKNOWN))), value)

    def _merged(self, under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
        """Merge mappings at every depth. Any other value replaces the one below it."""
        self._budget.spend(1 + len(under) // 10 + len(over))
        result = dict(under)
        for key, value in over.items():
            if isinstance(value, dict) and isinstance(result.get(key), dict):
                value = self._merged(result[key], value)
            result[key] = value
        return result

    def _extended(self, name: str) -> dict[str, Any]:
        own, result = as_mapping(self._top.get(name)), dict[str, Any]()
        with self._budget.deeper():
            for parent in as_list(own.get("extends")):
                result = self._merged(result, self._extended(as_text(parent)))
        return self._merged(result, own)

    def _resolved(self, value: Any) -> Any:
        """Replace each !reference with what it names."""
        with self._budget.deeper():
            match value:
                case [marker, name, *keys] if marker == REFERENCE:
                    target: Any = self._extended(as_text(name))
                    for key in keys:
                        target = as_mapping(target).get(as_text(key))
                    return self._resolved(target)
                case list():
                    return [self._resolved(inner) for inner in value]
                case dict():
                    return {key: self._resolved(inner) for key, inner in value.items()}
        return value

    def _flat(self, value: object) -> Iterator[str]:
        for item in as_list(value):
            if isinstance(item, list):
                yield from self._flat(item)
            else:
                yield self._budget.spend_on(as_text(item))

    def _rows(self, written: Mapping[str, Any]) -> list[dict[str, Any]]:
        rows = []
        for entry in as_list(as_mapping(written.get("parallel")).get("matrix")):
            rows += strategy.combinations(as_mapping(entry), self._budget)
        return rows or [{}]

    def _expanded(self, text: str, env: Mapping[str, str], chain: tuple[str, ...] = ()) -> str:
        def value_of(found: re.Match[str]) -> str:
            name = found[1] or found[2]
            if not name:
                return "$"
            if name not in env or name in chain:
                return UNKNOWN
            with self._budget.deeper():
                return self._expanded(env[name], env, (*chain, name))

        return self._budget.spend_on(_VARIABLE.sub(value_of, text))


def _value(variable: object) -> str:
    return as_text(variable.get("value") if isinstance(variable, dict) else variable)


def _needs(job: Mapping[str, Any]) -> tuple[str, ...]:
    listed = as_list(job.get("needs")) + as_list(job.get("dependencies"))
    return tuple(dict.fromkeys(as_text(as_mapping(each).get("job", each)) for each in listed))


def _never_runs(job: Mapping[str, Any]) -> bool:
    rules = [as_mapping(rule).get("when") for rule in as_list(job.get("rules"))]
    return set(map(as_text, rules or [job.get("when")])) == {"never"}
