"""Says why a job in which no build was found may still build the project."""

import posixpath
import re

from envgen.buildsystems.command_line import is_chore
from envgen.scaffold.ci import own_commands
from envgen.scaffold.ci.fetches import is_tool
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import UNKNOWN, Command, Job, shown

CHORE_JOB = re.compile(
    r"(?i)(?<![a-z])(docs?|documentation|doxygen|pages|website|tidy|lint|format|style|inspect"
    r"|[a-z]*report)(?![a-z])"
)
_BUILDING_JOB = re.compile(r"(?i)build|compil|test|wheel|linux|ubuntu|gcc|clang|cuda|(?<![a-z])ci")
_SCRIPT = re.compile(r".*\.(sh|bash|py|pl|rb|R|js|cmake|ps1)")
# Each runs commands that are written elsewhere.
_RUNS_OTHERS = re.compile(
    r"ssh|gcloud|qsub|bsub|npm|yarn|just|task|invoke|ansible-playbook|vagrant|spack"
)


def is_named_for_chore(job: Job) -> bool:
    return bool(CHORE_JOB.search(job.name[:100])) or is_chore(job.name) or "sdist" in job.name


def reason_for(job: Job, files: Files) -> str:
    """Give nothing if all that the job runs was followed, or if it is named for a chore."""
    if is_named_for_chore(job):
        return ""
    commands = [command for command in job.commands if not command.is_before_checkout]
    files.budget.spend(len(commands))
    if not any(command.configures for command in commands):
        for command in commands:
            if command.compiles and job.name_of(command.directory) is not None:
                return "it compiles a directory that it was not seen to configure"
    file = posixpath.basename(job.file).replace("gitlab-ci", "")
    if not _BUILDING_JOB.search(f"{job.name[:100]} {job.title} {file}"):
        return ""
    for command in commands:
        if name := unfollowed_by(command, job):
            return f"no build was seen, but it runs {name}, which is not followed"
    if job.obstacle or job.left_out:
        return job.obstacle or f"no build was seen without {job.left_out[0]}"
    if job.actions and job.checkouts and not commands:
        return f"no build was seen, but it uses {shown(job.actions[0])}, which is not followed"
    return ""


def unfollowed_by(command: Command, job: Job) -> str:
    """Name what a command runs, if that may start others which are not seen."""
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
    return shown(name) if is_script and not is_chore(name) and not is_tool(name) else ""
