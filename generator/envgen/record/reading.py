"""Reads a build record as the watcher wrote it. Pure.

It is a list of fields, NAME=VALUE, each with a NUL after it. `step` opens a step's part. There,
`command`, `started`, `loaded`, `read` and `unrouted` each open an event, which the next fields
describe.
A step can write anything there, so a field that is out of place is passed over.
"""

import posixpath
from collections.abc import Iterator, Sequence

from envgen.record.model import BuildRecord, Child, Command, Load, Output, Start

Field = tuple[str, str]

_OPENING = frozenset(("root", "own", "step", "command", "started", "loaded", "read", "unrouted"))


def parse(text: str) -> BuildRecord:
    root, step = "", ""
    own_compilers, commands = [], []
    started: dict[str, dict[Start, None]] = {}
    loaded: dict[str, dict[Load, None]] = {}
    read: dict[str, dict[str, None]] = {}
    for kind, value, details in _events(text):
        if kind == "step":
            step = value
        elif kind == "root" and not step:
            root = value
        elif kind == "own" and not step:
            own_compilers.append(value)
        elif kind == "command":
            commands.append(_command(step, value, details))
        elif kind == "started":
            started.setdefault(step, {})[Start(value, dict(details).get("as", ""))] = None
        elif kind == "loaded":
            loaded.setdefault(step, {})[Load(value, dict(details).get("fingerprint", ""))] = None
        elif kind == "read":
            read.setdefault(step, {})[value] = None
    return BuildRecord(
        root=root,
        own_compilers=list(dict.fromkeys(own_compilers)),
        commands=commands,
        started={step: list(each) for step, each in started.items()},
        loaded={step: list(each) for step, each in loaded.items()},
        read={step: list(each) for step, each in read.items()},
    )


def _events(text: str) -> Iterator[tuple[str, str, list[Field]]]:
    kind, subject = "", ""
    details: list[Field] = []
    for field in text.split("\0"):
        name, _, value = field.partition("=")
        if name in _OPENING:
            yield kind, subject, details
            kind, subject, details = name, value, []
        else:
            details.append((name, value))
    yield kind, subject, details


def _command(step: str, program: str, details: Sequence[Field]) -> Command:
    values: dict[str, list[str]] = {}
    outputs: list[dict[str, str]] = []
    children: list[tuple[str, list[str]]] = []
    for name, value in details:
        if name == "output":
            outputs.append({"path": value})
        elif name in ("kind", "machine", "fingerprint") and outputs:
            outputs[-1][name] = value
        elif name == "child":
            children.append((value, []))
        elif name == "child-argument" and children:
            children[-1][1].append(value)
        else:
            values.setdefault(name, []).append(value)
    directory = values.get("directory", ["/"])[0]
    return Command(
        step=step,
        program=program,
        name=values.get("name", [program])[0],
        directory=directory,
        arguments=values.get("argument", ()),
        sources=values.get("source", ()),
        languages=values.get("language", ()),
        inputs=[_absolute(directory, path) for path in values.get("input", ())],
        outputs=[_output(directory, each) for each in outputs],
        children=[Child(*each) for each in children],
        failed="failed" in values,
        probe="probe" in values,
        cache=values.get("cache", [""])[0],
    )


def _output(directory: str, fields: dict[str, str]) -> Output:
    machine = fields.get("machine", "")[:5]
    return Output(
        path=_absolute(directory, fields["path"]),
        kind=fields.get("kind", ""),
        machine=int(machine) if machine.isdecimal() else 0,
        fingerprint=fields.get("fingerprint", ""),
    )


def _absolute(directory: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(directory, path))
