"""Asks compilers what they are, and what a command's flags mean to them."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from envgen.record.model import Child, Command
from envgen.util.files import digest, write_text

Macros = Mapping[str, str]
"""A compiler's answer. It is empty if the compiler gave none."""

# The macros that tell the levels of the `cpu` axis apart.
INSTRUCTION_SETS = (
    *("__SSE2__", "__SSE3__", "__SSSE3__", "__SSE4_1__", "__SSE4_2__", "__POPCNT__"),
    *("__AVX__", "__AVX2__", "__BMI__", "__BMI2__", "__F16C__", "__FMA__", "__LZCNT__"),
    *("__AVX512F__", "__AVX512BW__", "__AVX512CD__", "__AVX512DQ__", "__AVX512VL__"),
    *("__ARM_NEON", "__ARM_FEATURE_ATOMICS", "__ARM_FEATURE_QRDMX", "__ARM_FEATURE_JCVT"),
    *("__ARM_FEATURE_SVE", "__ARM_FEATURE_SVE2"),
)
# Each family with the macros of its version. Most also define those of a later row.
_FAMILIES = {
    "nvcc": ("nvcc",),
    "icx": ("__INTEL_LLVM_COMPILER",),
    "icc": ("__INTEL_COMPILER",),
    "nvc": ("__NVCOMPILER_MAJOR__", "__NVCOMPILER_MINOR__"),
    "tcc": ("__TINYC__",),
    "pcc": ("__PCC__", "__PCC_MINOR__"),
    "clang": ("__clang_major__", "__clang_minor__"),
    "gcc": ("__GNUC__", "__GNUC_MINOR__"),
}
_MACROS = (
    *("__cplusplus", "_LIBCPP_VERSION", "__GLIBCXX__"),
    *INSTRUCTION_SETS,
    *(name for version in _FAMILIES.values() for name in version),
)
_FUNCTIONS = f"""
export ENVGEN_UNWATCHED=1
text='#ifdef __cplusplus\n#if __has_include(<cstddef>)\n#include <cstddef>\n#endif\n#endif'
macros() {{
  "$@" -dM -E - <<<"$text" 2>/dev/null | grep -E '^#define ({"|".join(_MACROS)}) '
}}
release() {{
  "$1" --version 2>/dev/null | sed -n 's/.*release \\([0-9.]*\\).*/#define nvcc \\1/p'
}}
"""
_DEFINITION = re.compile(r"#define (\w+) ([\d.]{1,12})L?")
_MOST_QUESTIONS = 200
_LONGEST_SCRIPT = 100_000  # characters: it is one argument, which Linux limits
_OF_THE_IMAGE = ("/usr/", "/opt/", "/bin/", "/etc/")

_MATTERS = re.compile(
    r"-m(?!llvm).*|--?std=.*|-ansi|--?stdlib=.*|--(target|sysroot|config|gcc-[a-z-]+)=.*"
    r"|-nostdinc.*|-x(Host|[A-Z].*)"
)
_MATTERS_WITH_NEXT = frozenset(("--std", "--stdlib", "-target", "--sysroot", "--config"))
_PASSED_ON = re.compile(r"-X[a-z].*|-mllvm|-o")  # the next word is no flag of the driver's
_MATTERS_STARTS = ("-m", "-std", "--", "-ansi", "-nostdinc", "-x", "-X", "-target", "-o")


@dataclass(frozen=True, slots=True)
class Question:
    program: str
    language: str = "c"
    flags: tuple[str, ...] = ()

    def line(self) -> str:
        if is_nvcc(self.program):
            return shlex.join(["release", self.program])
        return shlex.join(["macros", self.program, *self.flags, "-x", self.language])

    def is_about_the_image(self) -> bool:
        """Whether the answer depends on no file that a step could have made."""
        words = (self.program, *(flag.rpartition("=")[2] for flag in self.flags))
        return all(word.startswith(_OF_THE_IMAGE) for word in words if "/" in word)


def is_nvcc(program: str) -> bool:
    return program.endswith("nvcc")


def host_compiler(command: Command) -> Child | None:
    """Give the C or C++ compiler that did a command's work: itself, or the one that nvcc ran."""
    if not is_nvcc(command.program):
        return Child(command.program, command.arguments)
    hosts = [each for each in command.children if not each.program.endswith(("cicc", "ptxas"))]
    return next((each for each in hosts if "-c" in each.arguments), hosts[-1] if hosts else None)


def question_about(command: Command) -> Question | None:
    """Reduce a command to the flags that decide its standard, its library and its instructions."""
    host = host_compiler(command)
    if host is None:
        return None
    language = "c" if list(command.languages) == ["c"] else "c++"
    return Question(host.program, language, tuple(_flags_that_matter(host.arguments)))


def _flags_that_matter(arguments: Sequence[str]) -> Iterator[str]:
    # A build that drops the standard library's headers names the ones that it wants.
    names_headers = "-nostdinc++" in arguments or "-nostdinc" in arguments
    words = iter(arguments)
    for word in words:
        if names_headers and word.startswith(("-I", "-isystem")):
            directory = word.removeprefix("-I").removeprefix("-isystem") or next(words, "")
            if directory.startswith(_OF_THE_IMAGE):
                yield from ("-isystem", directory)
        elif not word.startswith(_MATTERS_STARTS):
            continue
        elif word in _MATTERS_WITH_NEXT:
            yield from (word, next(words, ""))
        elif _PASSED_ON.fullmatch(word):
            next(words, None)
        elif _MATTERS.fullmatch(word):
            yield word


def name_of(macros: Macros) -> str:
    """Give a compiler's family and version, such as `gcc 12.2`, or nothing if it is not known."""
    for family, version in _FAMILIES.items():
        if all(name in macros for name in version):
            number = ".".join(macros[name] for name in version)
            if family == "icx" and number.isdecimal():  # 20250301
                number = f"{int(number) // 10000}.{int(number) // 100 % 100}"
            return f"{family} {number}"
    return ""


def ask(
    questions: Iterable[Question], run: Callable[[str], str], memo: Path | None, image: str
) -> dict[Question, Macros]:
    """Answer from the memo, and put all the other questions in one call of `run`."""
    keys = {each: digest(image, _FUNCTIONS, each.line()) for each in questions}
    known = _recall(memo)
    answers = {each: known[key] for each, key in keys.items() if key in known}
    new = list(islice((each for each in keys if each not in answers), _MOST_QUESTIONS))
    if not new:
        return answers
    answers |= _put(new, run)
    if memo:
        lasting = [each for each in answers if answers[each] and each.is_about_the_image()]
        write_text(memo, json.dumps({keys[each]: answers[each] for each in lasting}))
    return answers


def _recall(memo: Path | None) -> dict[str, Macros]:
    with suppress(FileNotFoundError):
        if memo:
            return dict(json.loads(memo.read_bytes()))
    return {}


def _put(questions: Sequence[Question], run: Callable[[str], str]) -> dict[Question, Macros]:
    script = _FUNCTIONS
    for question in questions:
        line = f"{question.line()}; echo ===\n"
        if len(script) + len(line) > _LONGEST_SCRIPT:
            break
        script += line
    replies = run(script).split("===\n")[:-1]
    return {
        question: dict(_DEFINITION.findall(reply))
        for question, reply in zip(questions, replies, strict=False)
    }
