"""Explains the error that ended a build by the known causes that fit it."""

import re
import time
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from envgen import limits
from envgen.diagnosis import changes, doubts, lookups, symbols, wordings, wraps
from envgen.diagnosis.causes import RANKS, Cause, Message, causes
from envgen.diagnosis.decisive import Error, Log
from envgen.diagnosis.line_kinds import FAILURES, FATAL, LineKind, kind_of
from envgen.diagnosis.lines import read_lines
from envgen.diagnosis.owners import owner_of
from envgen.diagnosis.probes import failed_probe
from envgen.diagnosis.system import System
from envgen.diagnosis.translations import in_english, in_gnu_ld_words, without_option_links
from envgen.diagnosis.versions import versions_in_use
from envgen.model import Finding

MAX_FINDINGS = 12
NOTE = "Perhaps harmless, since the build carried on: "
_WIDEST = 600
_NEAR = 12  # lines between a root cause and an error that it explains
_MAX_HITS = 300  # of one message, at each end of the log

_FAILED_TEST = re.compile(
    r"Test +#\d+: (\S+)|^FAIL: (\S+)|^\s*\d+/\d+ +(?:.* / )?(\S.*?) +(?:FAIL|TIMEOUT)"
)
_QUOTED_SOURCE = re.compile(r"\s*\d* \| |\s*raise ")
_IN_OWN_WORDS = ("refusal", "requirement")
_OWN_WORDS = re.compile(
    r"configure: error|CMake Error.*\((?i:message)\)|.*ERROR: Problem encountered|.*#\s*error"
    r"|.*\*\*\* (?!No rule)|(?:(?:Runtime|OS|Environment|Import|Assertion)Error|Exception): "
    r"|(?i:error): "
)
_NOT_A_NAME = re.compile(
    r"(?i)an?|the|it|this|any|or|and|but|was|is|were|could|file|files|directory|key|module|command"
    r"|version|packages?|librar\w+|headers?|executable|program|support|required|valid|suitable"
    r"|symbols?|paths?|names?|targets?|devices?|models?|data|config\w*|entry|values?|options?|one"
    r"|compilers?|installation|dependenc\w+|components?|source|root|variable|function|[dD]ll|load"
)
_UNKNOWN = {
    LineKind.COMPILER: "The compiler stopped at this error.",
    LineKind.LINKER: "The linker stopped at this error.",
    LineKind.CONFIGURE: "The build system stopped at this error.",
    LineKind.TEST: "A test stopped at this error.",
    LineKind.EXCEPTION: "A program ended with this exception.",
}


@dataclass(frozen=True, kw_only=True)
class _Hit:
    cause: Cause
    lines: range
    fields: Mapping[str, str]
    context: tuple[int, ...] = ()  # the lines of the cause's `with` and `shown_by`


def diagnose(log: Path, system: System | None = None) -> list[Finding]:
    """Say why a build failed. The first finding is about the line that ended it."""
    return _Diagnosis(read_lines(log), system or System()).findings()


def carried_on_without(log: Path, system: System) -> list[Finding]:
    """Say what steps that passed have lacked, such as a module of a script that writes a header."""
    lines = read_lines(log)
    return _Diagnosis(lines, system).lacks_before(len(lines))


class _Diagnosis:
    def __init__(self, lines: list[str], system: System) -> None:
        self._system, self._as_printed = system, lines
        self._lines = [in_gnu_ld_words(without_option_links(line)) for line in in_english(lines)]
        text = "\n".join(self._lines)
        self._versions = versions_in_use(text, system.versions)
        self._hits = list(islice(self._search(text), 100 * _MAX_HITS))
        known = [hit.lines[0] for hit in self._hits if hit.cause.rank != "generic"]
        self._log = Log(self._lines, known)
        self._hits = [hit for hit in self._hits if self._counts(hit)]

    def findings(self) -> list[Finding]:
        error = self._log.decisive()
        if error is None:
            return []
        findings = [self._explain(error) or self._unexplained(error)]
        covered, can_yield = set(error.block), self._says_little(findings[0])
        for number in self._log.fatal_lines()[:500]:  # what else stopped a parallel build
            if number not in covered and len(findings) < MAX_FINDINGS:
                other = self._log.error_at(number)
                covered.update(other.block)
                finding = self._own_cause(other, ranks=("root", "known", "general", "test"))
                if finding and not any(_says_the_same(finding, each) for each in findings):
                    leads = can_yield and _is_specific(finding) and self._go_together(error, other)
                    findings.insert(0 if leads else len(findings), finding)
                    can_yield &= not leads
        if self._system.is_known and not any(each.remedy for each in findings):
            # A test runner may print what a test wrote to stderr after the rest.
            findings += self.lacks_before(error.line + _NEAR)
        if findings[0].id is None and len(findings) == 1:
            findings += self._notes(error)
        return [doubts.without_cause(f) if f.id and not f.fix else f for f in findings]

    def _says_little(self, finding: Finding) -> bool:
        """Tell whether a finding has only its message's form to go by."""
        cause = _entry(finding)
        if cause is None or self._system.is_known:
            return False
        return cause.rank == "generic" or cause.symptom

    def _go_together(self, one: Error, other: Error) -> bool:
        """Tell whether two errors are of one link, or in one source file."""
        if one.kind is not other.kind:
            return False
        if one.kind is LineKind.LINKER:
            return not any(kind in FAILURES for kind in self._log.kinds[one.line : other.line])
        files = {re.split(r"[:(]", self._lines[each.line].strip())[0] for each in (one, other)}
        return one.kind is LineKind.COMPILER and len(files) == 1

    def _search(self, text: str) -> Iterator[_Hit]:
        starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))
        deadline = time.thread_time() + limits.DIAGNOSIS_SECONDS
        suspects = wordings.lines_that_miss_names(self._lines)

        @cache
        def may_miss(names: str) -> bool:
            if not suspects or time.thread_time() >= deadline:
                return False
            return _compiled(names).search(suspects) is not None

        first_of = partial(_first_match, text=text, deadline=deadline)
        for each in causes():
            messages = [m for m in each.messages if all(map(may_miss, m.names))]
            messages = [message for message in messages if message.may_be_in(text)]
            cause = each.narrowed(first_of).given(self._versions) if messages else None
            if cause is None or cause.no_network not in (None, self._system.no_network):
                continue
            context = first_of(cause.context)
            if (cause.context and not context) or first_of(cause.without):
                continue
            shared = context.groupdict("") if context else {}
            is_decided = len(cause.alternatives) == 1
            proof = first_of(cause.alternatives[0].shown_by) if is_decided else None
            beside = tuple(bisect_right(starts, m.end() - 1) - 1 for m in (context, proof) if m)
            for message in messages:
                found = list(islice(message.find(text, deadline), 50 * _MAX_HITS))
                for match in found[:_MAX_HITS] + found[_MAX_HITS:][-_MAX_HITS:]:
                    first = bisect_right(starts, match.start()) - 1
                    last = bisect_right(starts, max(match.end() - 1, match.start())) - 1
                    captured = shared | match.groupdict("")
                    fields = {key: self._as_word(value, first) for key, value in captured.items()}
                    if not _QUOTED_SOURCE.match(self._lines[first]):
                        lines = range(first, last + 1)
                        yield _Hit(cause=cause, lines=lines, fields=fields, context=beside)

    def _as_word(self, captured: str, line: int) -> str:
        return wraps.whole_word(" ".join(captured.split()), self._lines, line)

    def _counts(self, hit: _Hit) -> bool:
        number = hit.lines[0]
        if number in self._log.quiet or self._log.kinds[number] in (LineKind.PROBE, LineKind.TRIAL):
            return False
        return hit.cause.warning or self._log.kinds[number] is not LineKind.WARNING

    def _explain(self, error: Error) -> Finding | None:
        """Take a cause that is printed in the error itself, or a root cause that leads to it."""
        own = self._own_cause(error, ranks=("root", "known", "general"))
        if own and own.id == "missing-named-library" and not own.remedy:
            own = self._last_probe(error) or own  # a product's name is no file's, as AsciiDoc's a2x
        own = own or self._last_probe(error) or self._own_cause(error, ranks=("generic", "test"))
        entry = _entry(own) if own else None
        own_rank = entry.rank if entry else "test"
        if own and own_rank == "root":
            return own
        has_own_cause = own is not None and own_rank != "generic"
        for hit in self._hits:
            if hit.cause.rank == "root" and self._leads_to(hit, error, has_own_cause):
                finding = self._finding(hit, None)
                if finding:
                    shown = [*hit.lines, *hit.context, error.line]
                    return replace(finding, evidence=self._evidence(shown))
        return own

    def _leads_to(self, hit: _Hit, error: Error, has_own_cause: bool) -> bool:
        cause, number = hit.cause, hit.lines[0]
        if number < self._log.start:
            return False
        near = error.block.start - _NEAR <= number < error.block.stop + _NEAR
        if cause.explains:
            text = "\n".join(self._lines[error.line : error.block.stop])
            return near and re.search(cause.explains, text) is not None
        if cause.survivable:
            return near and not has_own_cause and error.kind in (*FAILURES, LineKind.COMPLAINT)
        return near or (not cause.warning and number > error.line)

    def _own_cause(self, error: Error, ranks: tuple[str, ...]) -> Finding | None:
        def belongs(hit: _Hit) -> bool:
            if hit.cause.rank not in ranks or self._is_better_looked_up(hit):
                return False
            if error.line in hit.lines:
                return True
            if hit.cause.rank == "generic":
                return hit.lines[0] in self._message(error)
            if hit.cause.survivable and hit.lines[0] < error.line:
                return False
            return hit.lines[0] in error.block and self._log.kinds[hit.lines[0]] not in FATAL[:2]

        def order(hit: _Hit) -> tuple[int, bool, int]:
            return RANKS.index(hit.cause.rank), error.line not in hit.lines, hit.lines[0]

        for hit in sorted(filter(belongs, self._hits), key=order):
            if finding := self._finding(hit, error):
                return finding
        return None

    def _is_better_looked_up(self, hit: _Hit) -> bool:
        """Tell whether the system can name a package for a new header, where its cause cannot."""
        if not self._system.is_known or hit.cause.remedy:
            return False
        return changes.misses_library_header(hit.cause.before, self._lines[hit.lines[0]])

    def _message(self, error: Error) -> range:
        """Give the lines of an error's own text, without its notes and its traceback."""
        line = self._lines[error.line].strip()
        goes_on = line.startswith("CMake Error") or line.endswith(":")
        return range(error.line, error.block.stop if goes_on else error.line + 1)

    def _last_probe(self, error: Error) -> Finding | None:
        probe = failed_probe(self._lines, error.line, self._message(error).stop)
        if probe is None:
            return None
        finding = Finding(
            id="failed-probe",
            kind="missing-package",
            cause=f"The project looks for {probe.name}, and does not find it.",
            evidence=self._evidence([probe.line, *self._message(error)[:8]]),
            fix="",
        )
        found = lookups.missing_thing(finding, probe.kind, probe.name, self._system)
        if self._system.is_known:
            return found
        return doubts.perhaps_installed(found, "requirement", probe.name)

    def _finding(self, hit: _Hit, error: Error | None) -> Finding | None:
        cause, fields, remedy = hit.cause, {**hit.cause.row, **hit.fields}, hit.cause.remedy
        if cause.needs == "flag":
            found = lookups.error_by_default(fields["name"], self._versions)
            if found is None:
                return None
            fields["since"], remedy = found
        if cause.needs in _IN_OWN_WORDS and not (error and self._is_own_words(error, fields)):
            return None
        if cause.needs == "owner":
            line = self._lines[hit.lines[0]]
            block = self._lines[hit.lines[0] : error.block.stop] if error else []
            fields["owner"] = owner_of(line, block, self._lines) or ""
            if not fields["owner"]:
                return None
        shown = list(hit.lines if len(hit.lines) <= 6 else hit.lines[-1:])
        shown += [*range(hit.lines.stop, hit.lines.stop + cause.lines), *hit.context]
        if error and not self._lines[error.line].lstrip().startswith("CMake Error"):
            shown.append(error.line)
        tools = (*cause.since, *cause.before)
        if_absent = changes.if_absent(tools, self._versions, self._lines[hit.lines[0]])
        has_fix = self._system.is_known or not cause.symptom
        clauses = [each.clause for each in cause.alternatives]
        finding = Finding(
            id=cause.id,
            kind=cause.kind,
            cause=doubts.with_alternatives(cause.cause, clauses).format_map(fields),
            evidence=self._evidence(shown),
            fix=cause.fix.format_map(fields) + if_absent if has_fix else "",
            remedy=_filled(remedy, fields),
        )
        if finding.remedy and self._system.has(finding.remedy):
            finding = replace(finding, remedy=None)
        return self._looked_up(finding, cause, fields)

    def _looked_up(
        self, finding: Finding, cause: Cause, fields: Mapping[str, str]
    ) -> Finding | None:
        """Ask the system for what the cause says is missing."""
        if cause.needs == "symbol":
            return symbols.undefined_symbol(finding, fields["name"], self._system)
        if cause.needs == "link":
            return symbols.linked_too_early(finding, fields["flag"], self._system)
        if cause.needs == "version":
            return lookups.other_version(finding, fields["name"], fields["wanted"], self._system)
        if cause.needs == "component":
            parts = fields["parts"].split()
            return lookups.missing_components(finding, fields["name"], parts, self._system)
        if cause.needs in lookups.THINGS:
            name, otherwise = fields["name"], cause.otherwise.format_map(fields)
            found = lookups.missing_thing(finding, cause.needs, name, self._system, otherwise)
            is_any_word = cause.needs == "requirement" and name.isalpha() and name.islower()
            if is_any_word and not found.remedy:
                return None
            if self._system.is_known:
                return found
            if _is_specific(found):
                return doubts.unless_installed(found) if cause.alternatives else found
            return doubts.perhaps_installed(found, cause.needs, name)
        return finding

    def _is_own_words(self, error: Error, fields: Mapping[str, str]) -> bool:
        is_own = _OWN_WORDS.match(self._lines[error.line].lstrip()) is not None
        return is_own and not _NOT_A_NAME.fullmatch(fields.get("name", "-"))

    def _unexplained(self, error: Error) -> Finding:
        log, shown = self._log, [error.line]
        line = self._lines[error.line].lstrip()
        if line.startswith(("CMake Error", "terminate called", "E  ")) or line.endswith(":"):
            shown = list(range(error.line, error.block.stop))[:8]
        elif error.kind is LineKind.EXCEPTION:
            shown += [
                n for n in error.block if n > error.line and log.kinds[n] is LineKind.EXCEPTION
            ]
        elif error.kind in FAILURES:
            shown = self._last_words(error)
        cause = _UNKNOWN.get(error.kind, "This is the last error before the build ended.")
        if error.kind in FAILURES:
            cause = "A command failed, and printed no error."
        test = _FAILED_TEST.search(self._lines[log.failure]) if log.failure is not None else None
        if test and error.kind is not LineKind.COMPILER:
            cause = f"The test {test[test.lastindex or 0]} failed."
        return Finding(cause=cause, evidence=self._evidence(shown), fix="", kind="unknown")

    def _last_words(self, error: Error) -> list[int]:
        """Give a failed command's line with the last that it printed."""
        if error.kind is LineKind.FAILED_AFTER:
            return list(error.block)
        said = [n for n in range(self._log.start, error.line) if self._lines[n].strip()]
        while said and self._log.kinds[said[-1]] in FAILURES:
            said.pop()
        if not said or self._log.kinds[said[-1]] is not LineKind.NONE:
            return [error.line]
        return said[-1:] if error.kind is LineKind.WRAPPER else [said[-1], error.line]

    def lacks_before(self, line: int) -> list[Finding]:
        """Name the package of the last program or module that the build carried on without."""
        lacks = (hit for hit in self._hits if hit.cause.needs in ("program", "module"))
        earlier = [hit for hit in lacks if hit.lines[0] < line]
        for hit in sorted(earlier, key=lambda hit: -hit.lines[0])[:MAX_FINDINGS]:
            finding = self._finding(hit, None)
            if finding and finding.remedy:
                return [replace(finding, kind="optional", cause=NOTE + finding.cause)]
        return []

    def _notes(self, error: Error) -> list[Finding]:
        """Mention the last known cause that the build carried on from."""
        for hit in sorted(self._hits, key=lambda hit: -hit.lines[0]):
            number = hit.lines[0]
            is_program = hit.cause.needs == "program"
            ignored = is_program and error.kind is LineKind.FAILED_BEFORE
            # A test runner may print what a test wrote to stderr after the rest.
            earlier = self._log.start <= number < error.line + (_NEAR if is_program else 0)
            ignored |= hit.cause.rank in ("generic", "test")
            if ignored or not earlier or kind_of(self._lines[number]) is LineKind.WARNING:
                continue
            if finding := self._finding(hit, None):
                return [replace(finding, cause=NOTE + finding.cause, remedy=None)]
        return []

    def _evidence(self, numbers: list[int]) -> str:
        lines = [self._as_printed[n] for n in sorted(set(numbers)) if n < len(self._lines)]
        return "\n".join(line[:_WIDEST] for line in lines if line.strip()).strip()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """There are more of these than `re` keeps."""
    return re.compile(pattern)


def _entry(finding: Finding) -> Cause | None:
    return next((cause for cause in causes() if cause.id == finding.id), None)


def _is_specific(finding: Finding) -> bool:
    cause = _entry(finding)
    return cause is not None and cause.rank in ("root", "known")


def _first_match(messages: Sequence[Message], text: str, deadline: float) -> re.Match[str] | None:
    return next((match for message in messages for match in message.find(text, deadline)), None)


def _says_the_same(one: Finding, other: Finding) -> bool:
    """Several missing things are each named, since one change can add them all."""
    if one.id != other.id:
        return False
    return one.remedy is None or one.remedy == other.remedy


def _filled(value: Any, fields: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(inner, fields) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, fields) for inner in value]
    return None if value is None else str(value).format_map(fields)
