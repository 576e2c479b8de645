"""Adds to a result what the build system and the watcher can tell of it, beyond its log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from envgen.buildsystems.suggestions import BuiltTree
from envgen.buildsystems.survey import Survey
from envgen.formats.junit import is_load_failure
from envgen.model import Finding, Reach, Result
from envgen.record.model import BuildRecord
from envgen.record.reach import cuda_sources
from envgen.runner import failed_lookups, skipped_tests, survey
from envgen.runner.gpu_tests import GpuTests
from envgen.runner.inspection import system_of
from envgen.runner.step_runner import StepRunner
from envgen.source.snapshot import SourceVersion
from envgen.util.text import listing

_MOST_WAYS = 4


def added_to(result: Result, runner: StepRunner, tree: BuiltTree) -> Result:
    sandbox, system = runner.sandbox, runner.sandbox.steps.system
    first: list[Finding] = []
    last: list[Finding] = []
    if result.status != "failed":
        last += _tests_not_run(result, runner, tree)
    elif result.has("cuda-not-compiled"):
        last += _ways_to_cuda(runner, tree)
        if sandbox.options.reach:
            compiled = result.reach.compiled
            last += survey.cuda_libs_of_sources_left_out(tree, compiled, system_of(runner))
    elif result.exit_status and result.step == "test" and sandbox.lacks_gpu:
        output = runner.runs[-1].ending.decode(errors="replace")
        tests = GpuTests(tree, system)
        first += filter(None, [tests.finding(result.cases, output, tries=sandbox.options.reach)])
    if sandbox.options.reach and not first:
        last += _ways_to_reach_more(result, runner, tree)
    if system and result.exit_status and not result.cases and not first:
        evidence = "\n".join(each.evidence for each in result.findings[:1])
        for cause in system.own_causes(tree, evidence):
            if cause.explains:
                first.append(replace(cause.finding(), evidence=evidence))
            else:
                last.append(cause.finding())
        if result.step == "configure" and sandbox.options.keep_going:
            known = [each.remedy for each in result.findings]
            found = system.survey(tree)
            lacks = survey.required(found, system_of(runner))
            last += [each for each in lacks if each.remedy not in known]
            last += _last_resorts(runner, tree, found, [*first, *result.findings, *last])
        if result.step == "build" and _would_leave_cuda_out(result, runner, tree):
            last += _ways_to_cuda(runner, tree)
    return replace(result, findings=(*first, *result.findings, *last))


def _tests_not_run(result: Result, runner: StepRunner, tree: BuiltTree) -> Iterator[Finding]:
    """Say what a run that did not fail has left untested."""
    sandbox, system = runner.sandbox, runner.sandbox.steps.system
    if tree.project.needs_gpu and sandbox.device is None and not result.has("needs-gpu"):
        yield _not_run(tree)
    if result.status == "passed" and sandbox.lacks_gpu and sandbox.options.reach:
        yield from filter(None, [GpuTests(tree, system).unnoticed()])
    if sandbox.options.reach and system and system.loads_into_python:
        yield from skipped_tests.modules_that_they_lack(result.cases, tree, system_of(runner))


def _ways_to_reach_more(result: Result, runner: StepRunner, tree: BuiltTree) -> Iterator[Finding]:
    """Give `--fix` the leads to sources and tests that the run did not get to."""
    system, compiled = runner.sandbox.steps.system, result.reach.compiled
    # A package may compute its requirements, and a draft that needs PyTorch has not asked for them.
    if system and system.loads_into_python and result.exit_status and result.step != "setup":
        yield from survey.requirements(system.survey(tree))
    if _lacks_a_module(result):
        yield from survey.for_sources_left_out(tree, compiled, system_of(runner))
        is_absent = all(each.id == "missing-module" for each in result.findings[:1])
        if system and is_absent and (way := system.way_past_examples(tree, result.cases)):
            yield way.finding()
    if system and not result.exit_status and (way := system.way_to_more_sources(tree, compiled)):
        yield way.finding()
    has_remedy = any(each.remedy for each in result.findings)
    if system and result.step == "test" and result.exit_status and not has_remedy:
        yield from survey.done_without(system.survey(tree), system_of(runner))
    # Such a build cannot go on past an error, and each round would install PyTorch again.
    if system and system.loads_into_python and _lacks_a_cuda_lib(result):
        yield from survey.cuda_libs_included(tree, compiled, system_of(runner))


def for_a_draft(
    result: Result, runner: StepRunner, tree: BuiltTree, source: SourceVersion
) -> Result:
    """Fill in a run that only configured. Its `reach` has the sources that it would compile."""
    system, own = runner.sandbox.steps.system, set(source.own_code)
    if system is None or result.step == "setup":
        return result
    found, has_failed = system.survey(tree), result.status == "failed"
    reach = Reach(compiled=tuple(sorted(own.intersection(found.sources))), cuda=cuda_sources(own))
    findings = survey.for_a_draft(found, tree, system, system_of(runner), has_failed=has_failed)
    if has_failed:
        findings += _last_resorts(runner, tree, found, [*result.findings, *findings])
    is_left_out = reach.cuda and set(reach.cuda).isdisjoint(reach.compiled)
    if is_left_out and runner.sandbox.lacks_gpu and not has_failed:
        findings += _ways_to_cuda(runner, tree)
    return replace(result, findings=(*result.findings, *findings), reach=reach)


def with_experiments(
    result: Result, runner: StepRunner, tree: BuiltTree, record: BuildRecord
) -> Result:
    """Run a failed step again in other ways, if `--fix` would otherwise have no remedy to try."""
    has_remedy = any(each.remedy and each.kind != "optional" for each in result.findings)
    has_failed_step = bool(runner.runs and runner.runs[-1].exit_status)
    if has_remedy or not has_failed_step or not runner.sandbox.options.keep_going:
        return result
    if result.step not in ("configure", "build", "test"):
        return result
    found = failed_lookups.what_it_lacks(result, tree, record, system_of(runner))
    if result.step == "build" and not found:
        found = _ways_to_configure_otherwise(result, runner, tree)
    return replace(result, findings=(*result.findings, *found))


def _ways_to_configure_otherwise(
    result: Result, runner: StepRunner, tree: BuiltTree
) -> list[Finding]:
    """Name what configuring did without and the build's error names, or else an option."""
    system = runner.sandbox.steps.system
    if system is None:
        return []
    evidence = "\n".join(each.evidence for each in result.findings[:1])
    if needed := survey.needed_after_all(system.survey(tree), tree, system_of(runner), evidence):
        return [replace(each, id="looked-for") for each in needed]
    way = system.way_past_broken_target(tree)
    return [way.finding()] if way else []


def _last_resorts(
    runner: StepRunner, tree: BuiltTree, found: Survey, known: Sequence[Finding]
) -> list[Finding]:
    """Look for an option, which may switch a part of the project off, or an optional package."""
    system = runner.sandbox.steps.system
    if system is None:
        return []
    evidence = "\n".join(each.evidence for each in known[:1])
    has_remedy = any(each.remedy and each.kind != "optional" for each in known)
    if has_remedy and (known[0].remedy or not survey.no_package_helps(found, system_of(runner))):
        return []
    if way := system.way_past_refusal(tree, evidence):
        return [way.finding()]
    return survey.needed_after_all(found, tree, system_of(runner), evidence)


def _lacks_a_module(result: Result) -> bool:
    """Tell whether a test file could not be imported, and no package is known to help."""
    is_unloaded = any(map(is_load_failure, result.cases))
    return is_unloaded and not any(each.remedy for each in result.findings)


def _lacks_a_cuda_lib(result: Result) -> bool:
    return any("cuda_libs" in (each.remedy or {}) for each in result.findings)


def _would_leave_cuda_out(result: Result, runner: StepRunner, tree: BuiltTree) -> bool:
    """Tell whether a build that failed had other sources to compile, and none of CUDA."""
    system, cuda = runner.sandbox.steps.system, set(result.reach.cuda)
    if not (
        system and cuda and runner.sandbox.lacks_gpu and cuda.isdisjoint(result.reach.compiled)
    ):
        return False
    planned = system.survey(tree).sources
    return bool(planned) and cuda.isdisjoint(planned)


def _ways_to_cuda(runner: StepRunner, tree: BuiltTree) -> list[Finding]:
    system = runner.sandbox.steps.system
    ways = list(system.ways_to_cuda(tree)) if system else []
    return [way.finding() for way in ways[:_MOST_WAYS]]


def _not_run(tree: BuiltTree) -> Finding:
    return Finding(
        id="gpu-tests-not-run",
        cause=f"These tests need a GPU, and did not run: {listing(tree.project.needs_gpu, 3)}.",
        evidence="",
        fix="Run `envgen test --gpus` on a machine that has one.",
    )
