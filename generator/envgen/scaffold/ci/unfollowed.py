"""Says why a job in which no build was found may still build the project."""

import posixpath
import re

from envgen.buildsystems.command_line import is_chore
from envgen.scaffold.ci import own_commands
from envgen.scaffold.ci.builds import is_named_for_chore
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import UNKNOWN, Command, Job, shown

_BUILDING_JOB = re.compile(r"(?i)build|compil|test|wheel|linux|ubuntu|gcc|clang|cuda|(?<![a-z])ci")
_SCRIPT = re.compile(r".*\.(sh|bash|py|pl|rb|R|js|cmake|ps1)")
# Each runs commands that are written elsewhere.
_RUNS_OTHERS = re.compile(r"ssh|qsub|bsub|npm|yarn|just|task|invoke|ansible-playbook|vagrant|spack")


def reason_for(job: Job, files: Files) -> str:
    """Give nothing if all that the job runs was followed, or if it is named for a chore."""
    if is_named_for_chore(job):
        return ""
    commands = [command for command in job.commands if not command.is_before_checkout]
    files.budget.spend(len(commands))
    if job.left_out and (not commands or job.obstacle):
        return job.obstacle or f"no build was seen, and neither was {job.left_out[0]}"
    if any(command.compiles and _is_here(command, job) for command in commands):
        return "it compiles a directory that it was not seen to configure from the checkout"
    if not _BUILDING_JOB.search(f"{job.name[:100]} {job.title} {posixpath.basename(job.file)}"):
        return ""
    for command in commands:
        if name := _unfollowed(command, job):
            return f"no build was seen, but it runs {name}, which is not followed"
    return f"no build was seen, and neither was {job.left_out[0]}" if job.left_out else ""


def _is_here(command: Command, job: Job) -> bool:
    return not command.image or job.name_of(command.directory) is not None


def _unfollowed(command: Command, job: Job) -> str:
    if command.program == UNKNOWN and "--version" not in command.words:
        return "a computed command"
    if _RUNS_OTHERS.fullmatch(command.program):
        return command.program
    if command.is_followed or own_commands.runs_tests(command):
        return ""
    is_shell = command.program in ("bash", "sh") and command.words[1:]
    name = posixpath.basename(
        command.words[1] if is_shell else own_commands.script_of(command, job)
    )
    is_script = _SCRIPT.fullmatch(name[-100:]) and name != "setup.py"
    return shown(name) if is_script and not is_chore(name) else ""
