"""The build record of a project's last test, and questions that tests ask of it."""

from pathlib import PurePosixPath

from envgen.record import reading
from support import envgen

READ = ("run", "--failed", "--", "/envgen/read-record")


def record_of(project, *names, **options):
    return reading.parse(envgen(READ[0], *names, *READ[1:], cwd=project, **options).stdout)


def compilation_of(record, source):
    """The one command that compiled a file with this name."""
    (found,) = [
        command
        for command in record.commands
        if source in (PurePosixPath(path).name for path in command.sources)
    ]
    return found


def built_and_loaded(record):
    """The names that the build gave to the programs and libraries which the test step loaded."""
    loaded = {each.fingerprint for each in record.loaded.get("test", ())}
    return {
        PurePosixPath(output.path).name
        for command in record.commands
        for output in command.outputs
        if output.fingerprint and output.fingerprint in loaded and not command.probe
    }
