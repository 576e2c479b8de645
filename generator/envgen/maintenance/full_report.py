"""The report of `doctor --full`, which is made to be pasted in public."""

import os
import platform
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from envgen.maintenance.doctor import Check
from envgen.maintenance.full_check import StageResult
from envgen.model import Selection
from envgen.secrets import SECRET_NAME, Secrets, redact

_LOG_LINES = 30
_LINE_LENGTH = 300


def as_data(
    selection: Selection,
    checks: Sequence[Check],
    results: Sequence[StageResult],
    versions: Mapping[str, str],
) -> dict[str, Any]:
    """Give what --json prints. `versions` are the locked ones, where there are any."""
    (environment,) = selection.environments
    public = _censor({**os.environ, **environment.env})
    components = {
        part.name: f"{versions.get(part.name, part.version) or 'any'}@{part.provider}"
        for part in environment.recipe.parts
        if part.name not in ("tools", "packages")
    }
    cleaned = [replace(c, detail=public(c.detail), fix=public(c.fix)) for c in checks]
    stages = [
        replace(o, detail=public(o.detail), fix=public(o.fix), log=_ending(public(o.log)))
        for o in results
    ]
    return {
        "envgen": version("envgen-toolchains"),
        "python": platform.python_version(),
        "host": f"{platform.system()} {platform.release()} {platform.machine()}",
        "environment": {
            "name": environment.name,
            "toolchain": {k: v for k, v in environment.toolchain.items() if v != "none"},
            "components": components,
            "warnings": list(environment.warnings),
        },
        "checks": [vars(check) for check in cleaned],
        "stages": [vars(stage) for stage in stages],
    }


def as_markdown(report: Mapping[str, Any]) -> str:
    """Give one code block, which reads the same in a terminal and in an issue."""
    environment = report["environment"]
    lines = [
        f"envgen {report['envgen']}, Python {report['python']}, {report['host']}",
        environment["name"],
        "  axes: " + " ".join(f"{k}={v}" for k, v in environment["toolchain"].items()),
        "  components: " + ", ".join(f"{k} {v}" for k, v in environment["components"].items()),
        *(f"  warning: {warning}" for warning in environment["warnings"]),
        "",
    ]
    for check in report["checks"]:
        lines += _row(check, f"{check['name']:14}")
    lines.append("")
    for stage in report["stages"]:
        seconds = "" if stage["status"] == "skipped" else f"{stage['seconds']:.0f} s"
        lines += _row(stage, f"{stage['name']:6}{seconds:>7} ")
    for stage in report["stages"]:
        if stage["log"]:
            lines += ["", f"The end of the log of {stage['name']}:"]
            lines += [f"  {line}".rstrip() for line in stage["log"].splitlines()]
    text = "\n".join(lines)
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    return f"{fence}text\n{text}\n{fence}"


def _row(item: Mapping[str, Any], label: str) -> list[str]:
    fix = [f"{'':22}{line}" for line in item["fix"].splitlines()]
    return [f"{item['status']:8}{label}{item['detail']}", *fix]


def _censor(variables: Mapping[str, str]) -> Callable[[str], str]:
    """Make a function that takes credentials and the user's home directory out of a text."""
    ordinary = [name for name in variables if not SECRET_NAME.search(name)]
    secrets = Secrets.among(variables, {}, ordinary)
    home = re.compile(rf"(?<![\w/.-]){re.escape(str(Path.home()))}(?![\w.-])")
    return lambda text: home.sub("~", secrets.mask(redact(text)))


def _ending(log: str) -> str:
    return "\n".join(line[:_LINE_LENGTH] for line in log.rstrip().splitlines()[-_LOG_LINES:])
