"""Judges `target` by the processor of each object, and sets a cross build's host tools apart."""

from collections.abc import Mapping

from envgen import catalog
from envgen.runner.proof.build import Build, Judgement
from envgen.runner.proof.compilations import Compilation
from envgen.runner.proof.tally import AGREES, UNKNOWN, Seen, tally
from envgen.steps import STEPS


def judge(build: Build) -> tuple[Judgement | None, list[Compilation]]:
    """Give the judgement, and the compilations by which the other axes are to be judged."""
    if "target" not in build.given:
        return None, build.compilations
    value, names = build.given["target"], _targets_by_machine()
    if value not in names.values():
        return None, build.compilations
    machines = _machines(build)
    others = {each for each, machine in machines.items() if names.get(machine) != value}

    def observe(compilation: Compilation) -> Seen:
        if compilation not in others:
            return AGREES if compilation in machines else UNKNOWN
        return Seen("excusable", f"{names.get(machines[compilation], 'other')} code")

    compilations = build.compilations
    for_target = [each for each in compilations if each not in others]
    if _only_generates_code(build, others, for_target):
        compilations = for_target
    judgement = tally(
        build,
        compilations,
        observe,
        axis="target",
        label=value,
        fix="Have the build take its compilers from $CC and $CXX, and add no flag that chooses "
        "another processor.",
    )
    return judgement, compilations if judgement.finding else for_target


def _targets_by_machine() -> Mapping[int, str]:
    traits = catalog.load().components["target"].traits
    return {int(facts["elf"]): name for name, facts in traits if "elf" in facts}


def _machines(build: Build) -> dict[Compilation, int]:
    """Give the processor of each compilation's output. That of bitcode shows once it is linked."""
    found: dict[Compilation, int] = {}
    unknown: dict[str, Compilation] = {}  # by their outputs
    for each in build.compilations:
        if machine := next((out.machine for out in each.command.outputs if out.machine), 0):
            found[each] = machine
        else:
            unknown |= dict.fromkeys((out.path for out in each.command.outputs), each)
    for command in build.record.commands if unknown else ():
        if machine := next((out.machine for out in command.outputs if out.machine), 0):
            found |= {unknown[path]: machine for path in unknown.keys() & command.inputs}
    return found


def _only_generates_code(
    build: Build, for_host: set[Compilation], for_target: list[Compilation]
) -> bool:
    """Tell whether the code for the host is a tool: the build ran it, and no test did."""
    if not for_host or all(each.is_of_a_dependency for each in for_target):
        return False
    record = build.record
    machines = {out.machine for each in for_host for out in each.command.outputs} - {0}
    outputs = (out for each in record.commands if not each.probe for out in each.outputs)
    tools = {out.fingerprint for out in outputs if out.machine in machines} - {""}
    steps = [
        STEPS[step]
        for step, loads in record.loaded.items()
        if step in STEPS and any(each.fingerprint in tools for each in loads)
    ]
    return bool(steps) and not any(step.is_test for step in steps)
