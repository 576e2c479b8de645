"""Proves from the build record that an environment's axes were really tested.

A judge is a function of a `Build` that gives a `Judgement` for each axis that it knows.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from envgen.model import AxisUse, Finding
from envgen.runner.proof import components, cuda, toolchain
from envgen.runner.proof.build import Build, Judgement

_JUDGES: tuple[Callable[[Build], Iterable[Judgement]], ...] = (
    toolchain.judge,
    cuda.judge,
    components.judge,
)


@dataclass(frozen=True, kw_only=True)
class Proof:
    axes: tuple[AxisUse, ...] = ()
    tested: str = ""  # in one line
    contradictions: tuple[Finding, ...] = ()  # any of which fails the environment
    step: str | None = None  # where the first of them arose


def prove(build: Build) -> Proof:
    judgements = [each for judge in _JUDGES for each in judge(build)]
    failing = [each for each in judgements if each.finding]
    return Proof(
        axes=tuple(each.use for each in judgements if each.is_judged),
        tested=_line(judgements),
        contradictions=tuple(each.finding for each in failing if each.finding),
        step=failing[0].step if failing else None,
    )


def _line(judgements: Sequence[Judgement]) -> str:
    """Join the phrases, with those of unused axes last."""
    line = ""
    for each in sorted(judgements, key=lambda each: each.use.state == "unused"):
        if line and each.use.phrase:
            line += ", " if each.continues else "; "
        line += each.use.phrase
    return line
