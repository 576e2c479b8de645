"""Turns what each compilation did with an axis into one judgement. Pure."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from envgen.model import AxisState, AxisUse, Finding
from envgen.record.model import Command
from envgen.runner.proof.build import Build, Judgement
from envgen.runner.proof.compilations import Compilation, files_of, of_the_project
from envgen.util.text import counted

_LONGEST_COMMAND = 1000  # characters that a finding quotes


@dataclass(frozen=True, slots=True)
class Seen:
    """What one compilation did with an axis.

    One that is `excusable` counts against the axis only if no other one agrees.
    """

    outcome: Literal["agrees", "differs", "excusable", "unknown"]
    instead: str = ""  # what it had, if it does not agree
    is_a_lack: bool = False  # such as `no AVX2`


AGREES = Seen("agrees")
UNKNOWN = Seen("unknown")  # the record cannot tell

Observer = Callable[[Compilation], Seen | None]
"""Gives None where the axis does not apply."""


def tally(
    build: Build,
    compilations: Sequence[Compilation],
    observe: Observer,
    *,
    axis: str,
    label: str,
    fix: str,
    with_count: bool = False,
) -> Judgement:
    """Judge an axis. `label` names its value for people, and `fix` says how to honour it."""
    seen = {each: found for each in compilations if (found := observe(each))}
    agreeing = [each for each in seen if seen[each].outcome == "agrees"]
    deciding = [each for each in of_the_project(compilations) if each in seen]
    is_contradicted = bool(deciding) and all(seen[each].instead for each in deciding)
    counting = ("differs", "excusable") if is_contradicted else ("differs",)
    good = files_of(agreeing)
    bad = files_of(each for each in seen if seen[each].outcome in counting) - good

    finding, step = None, "build"
    state: AxisState
    if is_contradicted:
        ((usual, _),) = Counter(seen[each] for each in deciding).most_common(1)
        example = next(each for each in deciding if seen[each] == usual)
        state, step = "contradicted", example.command.step
        phrase = usual.instead if usual.is_a_lack else f"{usual.instead} instead of {label}"
        files = counted(len(files_of(deciding)), "file")
        finding = Finding(
            id=f"{axis.replace('_', '-')}-contradicted",
            kind="axis-contradicted",
            cause=f"{axis} {build.given.get(axis)} was not tested: the build compiled the "
            f"project's code ({files}) with {usual.instead}.",
            evidence=quoted(example.command),
            fix=f"{fix} Or drop this value of `{axis}` from the matrix.",
        )
    elif not good and UNKNOWN in seen.values():
        return Judgement(AxisUse(axis=axis, value="", state="unused"), is_judged=False)
    elif not good:
        state, phrase = "unused", f"{axis} unused"
    elif bad:
        state, phrase = "partly", f"{label} in {len(good)} of {len(good) + len(bad)} files"
    else:
        state, phrase = "used", f"{label}, {counted(len(good), 'file')}" if with_count else label
    use = AxisUse(
        axis=axis,
        value=build.given.get(axis, ""),
        state=state,
        agreeing=len(good),
        contradicting=len(bad),
        phrase=phrase,
    )
    return Judgement(use, finding, step, continues=not with_count and state != "unused")


def quoted(command: Command) -> str:
    """Give a command as a shell would take it. A long one loses its middle."""
    text, half = shlex.join([command.name, *command.arguments]), _LONGEST_COMMAND // 2
    return text if len(text) <= _LONGEST_COMMAND else f"{text[:half]} ... {text[-half:]}"
