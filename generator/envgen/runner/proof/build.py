"""What a judge is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from envgen.model import AxisUse, Finding
from envgen.record.model import BuildRecord
from envgen.runner.proof import questions
from envgen.runner.proof.compilations import Compilation, compilations_of
from envgen.runner.proof.questions import Macros, Question
from envgen.sandbox.job import Job
from envgen.source.snapshot import SourceVersion

_NEED_MACROS = frozenset(("std", "stdlib", "cpu"))


@dataclass(frozen=True, kw_only=True)
class Build:
    """One environment that got as far as its tests."""

    job: Job
    record: BuildRecord
    source: SourceVersion
    # Runs a bash script in the container as a step would, and gives what it printed, or nothing
    # if it failed. Each call is a round trip to the engine.
    run: Callable[[str], str]
    memo: Path | None = None  # keeps the compilers' answers for the next run
    tests_cut_short: bool = False  # by a filter or a failure

    @cached_property
    def given(self) -> Mapping[str, str]:
        """The value of each axis that the user chose. A default is never judged."""
        environment = self.job.environment
        return {axis: environment.toolchain[axis] for axis in environment.given}

    @cached_property
    def compilations(self) -> list[Compilation]:
        return compilations_of(self.record, self.source)

    def compiler_name(self, program: str) -> str:
        """Give a compiler's family and version, or nothing if it did not tell."""
        return questions.name_of(self._answers.get(Question(program), {}))

    def macros(self, compilation: Compilation) -> Macros:
        """Give the macros that a compilation began with, if an axis that needs them is given."""
        question = self._questions.get(compilation)
        return self._answers.get(question, {}) if question else {}

    def macros_for_cpu(self, compilation: Compilation) -> Macros:
        """Give those that it would have had with the `cpu` axis alone."""
        question = self._questions.get(compilation)
        return self._answers.get(self._for_cpu(question), {}) if question else {}

    @cached_property
    def _questions(self) -> dict[Compilation, Question | None]:
        if _NEED_MACROS.isdisjoint(self.given):
            return {}
        return {each: questions.question_about(each.command) for each in self.compilations}

    @cached_property
    def _cpu_flags(self) -> list[str]:
        flags = self.job.environment.axis_env.get("CFLAGS", "").split()
        return [flag for flag in flags if flag.startswith("-m")]

    def _for_cpu(self, question: Question) -> Question:
        others = [flag for flag in question.flags if not flag.startswith(("-m", "-x"))]
        return replace(question, flags=(*self._cpu_flags, *others))

    @cached_property
    def _answers(self) -> Mapping[Question, Macros]:
        programs = dict.fromkeys(self.record.own_compilers)
        for each in self.compilations:
            programs[each.command.program] = None
            if host := questions.host_compiler(each.command):
                programs[host.program] = None
        asked = list(filter(None, dict.fromkeys(self._questions.values())))
        if "cpu" in self.given:
            asked = [each for question in asked for each in (question, self._for_cpu(question))]
        everything = [*map(Question, programs), *asked]
        return questions.ask(everything, self.run, self.memo, self.job.tag)


@dataclass(frozen=True)
class Judgement:
    use: AxisUse
    finding: Finding | None = None  # which fails the environment
    step: str = "build"  # where that arose
    continues: bool = False  # its phrase belongs to the one before, as `C++17` to `gcc 12.2`
    is_judged: bool = True  # false for a default, and where the record cannot tell
