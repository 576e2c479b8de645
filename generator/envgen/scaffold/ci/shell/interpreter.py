"""Follows a script's commands, and notes each program that it would start.

Programs are taken to succeed, and their output is unknown.
"""

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from envgen.buildsystems.command_line import program_of
from envgen.scaffold.ci import compose, pixi, recipes
from envgen.scaffold.ci.files import Files, PastLimit
from envgen.scaffold.ci.machines import base_in, has_program
from envgen.scaffold.ci.model import UNKNOWN, WORKSPACE, Command, Job, is_known
from envgen.scaffold.ci.shell import changes, docker, filters, jq, launchers
from envgen.scaffold.ci.shell.assignments import Assignments, is_assignment
from envgen.scaffold.ci.shell.conditions import compares
from envgen.scaffold.ci.shell.flow import LONGEST_PRINTED, MOST_ROUNDS, Jump, Status
from envgen.scaffold.ci.shell.launchers import ASSIGNMENT
from envgen.scaffold.ci.shell.memory import CONTAINER_ENGINES, Memory
from envgen.scaffold.ci.shell.state import started_in

_LONGEST_WRAPPER = 30_000  # characters of a `configure` that may only run another system
_SHELLS = ("bash", "sh", "dash", "zsh")
_QUESTIONS = ("command", "which", "type", "hash", "grep", "getopts", "diff", "cmp")
_MANAGERS = ("apt", "apt-get", "dnf", "yum")
_BUILD_TOOL = re.compile(
    r"cc|clang|[+]|cxx|icp|icx|fort|ifx|make|ctest|ninja|scons|meson|bazel|python|pip|^uv"
)
_ACTS = re.compile(r"\$\(|`|\$\{\w++:?=")  # an expansion that does more than give a value
_FLAG = re.compile(r"(?i)([\w-]++=)(true|false|yes|no|0|1)")


class Shell(Memory, Assignments):
    """Adds the commands of one job's scripts to that job."""

    def __init__(self, files: Files, job: Job, machine: str) -> None:
        """`machine` is what `uname -m` prints."""
        super().__init__(files, job)
        self._machine = machine
        self._images, self._pulling = files.images, list[str]()
        self._docker = docker.Docker(
            files, self._inside, self._path, self._name_in_checkout, self._pull, self._publish
        )

    def enter_image(self) -> Mapping[str, str]:
        """Follow the Dockerfile of the job's own container, and give the variables that it sets."""
        job = self._job
        image = self._pull(job.image)
        if image is None:
            return {}
        job.commands = [replace(c, image="") for c in job.commands if c.image == image.base]
        job.image = job.image if base_in(job.image) else f"{job.image} from {image.base}"
        return image.env

    def run(self, script: str, env: Mapping[str, str], directory: str = "") -> dict[str, str]:
        """Follow one step. Give what it wrote to each file."""
        self._written, self._functions = {}, {}
        self._state = started_in(WORKSPACE, {"OSTYPE": "linux-gnu", **env})
        self._state.directory = self._path(directory)
        try:
            follow = partial(self._in_process, self._state, partial(self._source, script))
            self._once(("step", script, self._machine), follow)
        except PastLimit as limit:
            if self._budget.is_spent:
                raise
            self._files.cut_short(f"A step of {self._job.name} in {self._job.file}", limit)
            self._leave_out("a step that is past a limit")
        return {file: "".join(pieces) for file, pieces in self._written.items()}

    def _write(self, file: str, text: str, *, appends: bool) -> None:
        super()._write(file, text, appends=appends)
        for command in self._job.commands[-1:] if not is_known(text) else ():
            if command.words[:2] == ("docker", "run") and is_known(path := self._path(file)):
                self._launchers[path] = launchers.container_of(command.words[2:]).image

    def _simple(self, words: Sequence[str]) -> Status:
        if words and words[0] in ("export", "local", "declare", "readonly", "typeset"):
            names = [self._assign(word) for word in words[1:]]
            if words[0] == "export" or "-x" in names:
                self._state.exported.update(names)
            return True
        if words and words[0].startswith("(("):
            return compares(self._expander.text(words[0][2:-2]), self._state.values)
        if words[:1] == ("echo",) and self._is_logged and not _ACTS.search(" ".join(words)):
            self._budget.spend(sum(map(len, words)) // 200)
            return True
        if all(map(is_assignment, words)):
            for word in words:
                self._assign(word)
            return True
        count = next(n for n, word in enumerate(words) if not ASSIGNMENT.fullmatch(word))
        # The variable that names the program may be one that the job's image sets.
        program = self._fields(words[count : count + 1])
        arguments = self._fields(words[count + 1 :])
        if not any(program) and arguments and launchers.is_argument(arguments[0]):
            program = [UNKNOWN]
        return self._start([*map(self._expander.text, words[:count]), *program, *arguments])

    def _start(self, fields: Sequence[str]) -> Status:
        words, env = launchers.unwrapped(["printenv"] if fields == ["env"] else fields)
        if not words:
            return True
        words = launchers.with_program(words)
        if words[0] in self._functions:
            return self._call(partial(self._node, self._functions[words[0]]), words[1:])
        if (printed := self._printed(words)) is not None:
            self._context.output.append(self._budget.spend_on(printed))
            return True
        return self._builtin(words, env)

    def _call(self, body: Callable[[], Status], arguments: Sequence[str]) -> Status:
        """Follow a function or a sourced file, which shares the caller's variables."""
        before, self._state.arguments = self._state.arguments, tuple(arguments)
        try:
            return body()
        except Jump as jump:
            if jump.keyword != "return":
                raise
            return jump.status
        finally:
            self._state.arguments = before

    def _printed(self, words: Sequence[str]) -> str | None:
        """Give the output of a command that does nothing but print something predictable."""
        match words:
            case ["echo", text] if not self._context.is_certain and (flag := _FLAG.fullmatch(text)):
                return f"{flag[1]}{UNKNOWN}\n"  # such an output decides whether later jobs run
            case ["echo", "-e" | "-n", *rest] | ["echo", *rest]:
                return " ".join(rest) + "\n"
            case ["printf", "-v", name, template, *rest]:
                text = filters.formatted(template, rest, self._budget)
                self._state.variables[name] = (self._budget.spend_on(text),)
                return ""
            case ["printf", "--", template, *rest] | ["printf", template, *rest]:
                return filters.formatted(template, rest, self._budget)
            case ["cat", *paths] if text := "".join(map(self._script, paths[:10])):
                return text if len(text) < LONGEST_PRINTED else UNKNOWN
            case ["tee", *options, path]:
                self._write(
                    path, self._context.stdin, appends="-a" in options or "--append" in options
                )
                return self._context.stdin
            case ["jq" | "yq", *arguments]:
                self._budget.spend(len(self._context.stdin) // 100)
                return jq.output_of(arguments, self._context.stdin, self._data, self._budget)
            case ["getopt", *options] if "--" in options:  # which only tidies the arguments
                given = options[options.index("--") + 1 :]
                parts = [part for each in given for part in each.split("=", each.startswith("--"))]
                return shlex.join([*parts, "--"]) + "\n"
            case ["printenv"]:
                lines = (f"{name}={value}" for name, value in self._state.environment().items())
                return "".join(f"{each}\n" for each in lines if is_known(each) and "\n" not in each)
            case ["basename", path]:
                return f"{posixpath.basename(path.rstrip('/'))}\n"
            case ["pwd", *_]:
                return f"{self._state.directory}\n"
            case ["dirname", *_, path]:
                return f"{posixpath.dirname(path) or '.'}\n" if is_known(path) else UNKNOWN
            case ["realpath" | "readlink", *_, path]:
                return f"{self._path(path)}\n"
            case ["git", "rev-parse", "--show-toplevel"]:
                return f"{self._job.checkout}\n"
            case ["uname"] | ["uname", "-s"]:
                return "Linux\n"
            case ["uname", "-m" | "-p"] | ["arch"]:
                return f"{self._machine}\n"
            case ["which", program] | ["command" | "type", "-v" | "-p" | "-P", program] if (
                _BUILD_TOOL.search(program)
            ):
                return None if self._context.is_condition else f"{program}\n"
        return filters.filtered(words, self._context.stdin)

    def _builtin(self, words: Sequence[str], env: Mapping[str, str]) -> Status:
        state = self._state
        match words:
            case ["true" | ":" | "false" as name, *_]:
                return name != "false"
            case ["[", *arguments, "]"] | ["test", *arguments]:
                return self._test(arguments)
            case ["return", code] if not is_known(code):  # a program's, which is taken to succeed
                raise Jump("return", None if self._context.is_condition else True)
            case ["exit", code] if code != "0" and self._is_sure_to_run:
                pass  # the job passes, so something that was not seen keeps it from coming here
            case ["exit" | "return" | "break" | "continue" as keyword, *code]:
                raise Jump(keyword, code in ([], ["0"]))
            case ["cd" | "pushd", *_, "-"] | ["popd", *_]:
                *pushed, state.directory = state.pushed or (UNKNOWN,)
                state.pushed = tuple(pushed)
            case ["cd" | "pushd" as name, *_, path]:
                if name == "pushd" or not state.pushed:
                    state.pushed = (*state.pushed[-MOST_ROUNDS:], state.directory)
                state.directory = self._entered(path)
            case ["shift", count] if not is_known(count):
                pass
            case ["shift", *count]:
                state.arguments = state.arguments[int(count[0]) if count in (["2"], ["3"]) else 1 :]
            case ["set", "-a" | "+a" as option] | ["set", "-o" | "+o" as option, "allexport"]:
                state.exports_all = option.startswith("-")
            case ["grep" | "fgrep", *_] if (
                lines := filters.grepped(words, self._budget.spend_on(self._context.stdin))
            ) is not None:
                self._context.output.extend(f"{line}\n" for line in lines if "-q" not in words)
                return bool(lines)
            case ["command", "-v", manager] | ["which", manager] if manager in _MANAGERS:
                return has_program(self._system(), manager)
            case ["command", program, *_] if not program.startswith("-"):
                return self._program(words[1:], env)
            case ["source" | ".", "/etc/os-release"]:
                name, _, release = (base_in(self._system()) or f"{UNKNOWN}:{UNKNOWN}").partition(
                    ":"
                )
                state.variables |= {"ID": (name,), "VERSION_ID": (release,)}
            case ["set", "--", *arguments]:
                state.arguments = tuple(arguments)
            case ["unset", *names]:
                for variable in names:
                    state.variables.pop(variable, None)
            case ["read", *options, name] if any(re.fullmatch("-r?ar?", each) for each in options):
                line, signs = self._context.stdin.partition("\n")[0], env.get("IFS", " \t")[:10]
                items = re.split(f"[{re.escape(signs)}\\n]", line)
                state.variables[name] = tuple(filter(None, items))
            case ["mapfile" | "readarray", *_, name]:
                state.variables[name] = tuple(self._context.stdin.splitlines())
            case ["read", *names]:
                return self._read([name for name in names if name.isidentifier()], env)
            case ["getopts", letters, name]:
                return self._getopts(letters, name)
            case ["pixi", *arguments] if "run" in arguments[:3]:
                arguments.remove("run")
                known = state.environment() | dict(env)
                script = pixi.script_of(arguments, known, self._files, self._machine)
                started = started_in(self._job.checkout, known)
                return self._in_process(started, partial(self._source, script))
            case ["docker", "compose", *arguments] | ["docker-compose", *arguments] if (
                script := compose.script_of(
                    arguments, self._name_in_checkout("./_")[:-1], self._files
                )
            ):
                started = started_in(state.directory, state.environment() | dict(env))
                return self._in_process(started, partial(self._source, script))
            case ["eval", *arguments]:
                return self._source(" ".join(arguments))
            case ["source" | ".", path, *arguments] if text := self._script(path):
                before, state.script = state.script, self._path(path)
                given = tuple(arguments or state.arguments)
                follow = partial(self._call, partial(self._source, text), given)
                status = self._once((text, given, self._machine), follow)
                self._state.script = before
                return status
            case _:
                self._budget.spend(len(state.variables) // 10)
                return self._program(words, env)
        return True

    @property
    def _is_sure_to_run(self) -> bool:
        return self._context.is_certain and not self._context.is_condition

    def _system(self) -> str:
        """Give the name of the image or the runner that the script is in."""
        self._budget.spend(10)
        return self._context.image or self._job.image or self._job.runner

    def _program(self, words: Sequence[str], inline: Mapping[str, str]) -> Status:
        env = self._state.environment() | dict(inline)
        command = Command(
            words=tuple(map(self._unmounted, words)),
            directory=self._state.directory,
            env=env,
            inline=tuple(inline),
            image=self._context.image,
            is_certain=self._context.is_certain,
            caller=self._context.caller,
            is_before_checkout=self._context.is_before_checkout,
            is_followed=self._is_readable(words, env),
        )
        self._job.commands.append(command)
        for change in changes.changes_by(words, self._path, self._is_directory):
            self._change(change)
        if command.program in _SHELLS:
            self._shell(words[1:], env)
        elif command.program in CONTAINER_ENGINES:
            self._docker.follow(words[1:], env)
            self._context.output.append(UNKNOWN)
        elif image := self._launchers.get(self._path(words[0])):
            self._docker.follow(launchers.in_image(image, self._state.directory, words), env)
        elif clone := launchers.clone_of(words):
            self._cloned(*clone)
        elif arguments := recipes.arguments_of(words):
            self._recipe(arguments, env)
        elif script := self._script_named(words[0], env):
            self._shell([script, *words[1:]], env)
        elif inner := launchers.started_by(words, self._context.stdin):
            with self._budget.deeper():
                self._in_process(
                    started_in(self._state.directory, env), partial(self._start, inner)
                )
        elif inner := launchers.handed_over(words, self._context.stdin, self._script_named_by_path):
            self._hand_over(words, inner)
        else:
            self._context.output.append(UNKNOWN)
        return None if self._context.is_condition or command.program in _QUESTIONS else True

    def _is_readable(self, words: Sequence[str], env: Mapping[str, str]) -> bool:
        if program_of(words) in _SHELLS:
            return any(word.startswith("-") or self._script(word) for word in words[1:2])
        return self._path(words[0]) in self._launchers or bool(self._script_named(words[0], env))

    def _recipe(self, arguments: Sequence[str], env: Mapping[str, str]) -> None:
        checkout, directory = self._job.checkout, self._name_in_checkout("./_")[:-1]
        script = recipes.script_of(arguments, directory, checkout, self._files, self._machine)
        with self._budget.deeper():
            self._in_process(started_in(checkout, env), partial(self._source, script))

    def _hand_over(self, words: Sequence[str], inner: Sequence[str]) -> None:
        """Follow the command that an unknown launcher starts, with what that seems to load."""
        launcher = words[: -len(inner)] or words[:-1]
        image = self._context.image or launchers.image_in(launcher)
        with self._within(image=image), self._budget.deeper():
            if modules := launchers.modules_in(launcher):
                self._program(["module", "load", *modules], {})
            self._in_process(self._copy(), partial(self._start, inner))

    def _script_named(self, program: str, env: Mapping[str, str]) -> str:
        """Give the path of the checkout's shell script that a program's name stands for."""
        paths = [program] if "/" in program or program.endswith(".sh") else []
        if "/" not in program:
            directories = env.get("PATH", "")[:2000].split(":")
            paths += [f"{each}/{program}" for each in directories if each.startswith(WORKSPACE)]
        return next((path for path in paths if _is_shell_script(path, self._script(path))), "")

    def _script_named_by_path(self, path: str) -> bool:
        return _is_shell_script(path, self._script(path))

    def _cloned(self, url: str, directory: str) -> None:
        is_own = self._files.is_own_repository(url) and not self._context.is_before_checkout
        if directory == UNKNOWN and url.endswith(UNKNOWN):  # the runner fills in the project's name
            directory = self._files.root.name
        if is_own and is_known(path := self._path(directory)):
            self._job.checkouts = self._job.checkouts or [WORKSPACE]
            self._job.add_checkout(path)

    def _shell(self, arguments: Sequence[str], env: Mapping[str, str]) -> None:
        state, rest = started_in(self._state.directory, env), iter(arguments)
        piped = self._context.stdin.strip(UNKNOWN)
        for word in rest:
            if re.fullmatch(r"-[a-z]*o", word):
                next(rest, "")
            elif re.fullmatch(r"-[a-bd-z]*c[a-z]*", word):
                self._in_process(state, partial(self._source, next(rest, "")))
                return
            elif not word.startswith("-"):
                state.script, state.arguments = self._path(word), tuple(rest)
                caller = self._context.caller or self._job.commands[-1]
                with self._within(is_condition=False, caller=caller):
                    self._in_process(state, partial(self._source, self._script(word)))
                return
        with self._within(stdin=UNKNOWN):
            self._in_process(state, partial(self._source, piped))

    def _publish(self, image: str, arguments: Sequence[str]) -> None:
        if not self._context.is_before_checkout:
            self._images.publish(image, arguments)

    def _pull(self, name: str) -> docker.Image | None:
        arguments = () if name in self._pulling else self._images.arguments_for(name)
        if not arguments:
            return None
        outer, self._state = self._state, started_in(self._job.checkout, {})
        self._pulling.append(name)
        try:
            with self._within(is_before_checkout=True, mounts=()), self._budget.deeper():
                image = self._docker.build(docker.request_of(arguments), {})
        finally:
            self._state = outer
            self._pulling.pop()
        return image if image.base else None

    def _inside(self, image: docker.Image, script: str) -> None:
        self._budget.spend(len(image.env) // 10)
        with (
            self._within(image=image.base, mounts=image.mounts, caller=None),
            self._budget.deeper(),
        ):
            # An image's own working directory is not known, and is most often the mounted checkout.
            state = started_in(self._entered(image.directory), image.env)
            self._in_process(state, partial(self._source, script))


def _is_shell_script(path: str, text: str) -> bool:
    is_long = path.endswith("/configure") and len(text) > _LONGEST_WRAPPER
    if is_long or "Generated by GNU Autoconf" in text[:1000]:  # which starts no other build
        return False
    if text.startswith("#!"):
        return re.search(r"\b(ba|da|z)?sh\b", text[:100].partition("\n")[0]) is not None
    return bool(text) and path.endswith((".sh", ".bash"))
