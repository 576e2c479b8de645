"""Proves from the build record that an environment's axes were really tested.

A judge is a function of a `Build` that gives a `Judgement` for each axis that it knows.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from envgen.model import AxisUse, Finding
from envgen.runner.proof.build import Build, Judgement

_JUDGES: tuple[Callable[[Build], Iterable[Judgement]], ...] = ()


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
        axes=tuple(each.use for each in judgements),
        tested="; ".join(each.use.phrase for each in judgements if each.use.phrase),
        contradictions=tuple(each.finding for each in failing if each.finding),
        step=failing[0].step if failing else None,
    )
