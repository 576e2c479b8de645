"""Completing a finding about an undefined symbol, from the libraries that are installed."""

import re
from dataclasses import replace

from envgen.diagnosis import doubts, lookups
from envgen.diagnosis.owners import owner_of
from envgen.diagnosis.system import System
from envgen.model import Finding

_OF_BLAS = r"[sdcz][a-z\d]{2,5}_$|cblas_"
_LIKELY_FIXES = {
    r"pthread_(?!yield)|sem_(?:init|wait|post)$": "Link with -pthread.",
    r"dl(?:open|sym|close|error|addr)$": "Link with -ldl, after the objects that use it.",
    r"(?:clock_gettime|shm_open|shm_unlink)$": "Link with -lrt, after the objects that use it.",
    r"(?:sqrt|pow|sin|cos|exp|log|log10|floor|ceil|round)f?$": "Link with -lm, after the objects.",
    r"__atomic_": "Link with -latomic, after the objects that use it.",
    r"_gfortran_": "Link with gfortran, or with -lgfortran. {linked}",
    _OF_BLAS: "Link BLAS and LAPACK after the objects: see the `blas` axis. {linked}",
    r"cuda[A-Z]|__cuda": "Link with -lcudart, or with nvcc. {linked}",
    r"cu[A-Z]": "Link with -lcuda, which is in the toolkit's lib64/stubs. {linked}",
    r"GOMP_|omp_|__kmpc_": "Link with -fopenmp. {linked}",
    r"std::(?:experimental::)?filesystem": "Link with -lstdc++fs, or use gcc 9 or later, with its "
    "own libstdc++.",
    r"__gxx_personality|std::(?:cout|ios_base::Init)": "Link with the C++ compiler, not with C's.",
}
_IF_LINKED = "If it is linked already, that copy is another version than the code needs."
_OLD_STRING = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"
# A sanitizer's runtime defines much of the C library, only to intercept it.
_SANITIZER = re.compile(r".*/lib(?:(?:hw)?[atl]san|ubsan|clang_rt)\b")
_OF_CXX17 = re.compile(r"std::(basic_string_view|optional|variant|any)\b")
_BASE_GLIBC = re.compile(r"/usr/lib/.*/libc\.")


def undefined_symbol(finding: Finding, name: str, system: System) -> Finding:
    """Say which installed library defines a symbol, as it is or under another ABI."""
    symbol = system.demangle(name.partition("@")[0])
    finding = replace(finding, cause=finding.cause.replace(name, symbol))
    definitions = system.definitions(symbol)
    if definitions is None:
        found = _with_likely_fix(finding, symbol)
        return found if found.fix else _of_a_library(finding, symbol)
    definitions = [each for each in definitions if not _SANITIZER.match(each[0])]
    if exact := [library for library, defined in definitions if defined == symbol]:
        return _defined_in(finding, symbol, exact, system)
    for library, defined in definitions:
        if _without_abi(defined) == _without_abi(symbol):
            return replace(
                finding,
                id="symbol-abi",
                cause=f"{library} defines {symbol} under another C++ ABI, as {defined}.",
                fix="Build both with one standard library and one value of _GLIBCXX_USE_CXX11_ABI.",
            )
    if definitions:
        library, defined = definitions[0]
        if _OF_CXX17.search(defined) and not _OF_CXX17.search(symbol):
            return replace(
                finding,
                fix=f"{library} has {defined}, which needs C++17. Set `std: 17`.",
                remedy={"matrix": {"std": "17"}},
            )
        return replace(finding, fix=f"{library} has {defined}, so its headers are another version.")
    # Code declares these itself, so no header was missed.
    if re.match(_OF_BLAS, symbol) and (system.axes or {}).get("blas", "none") == "none":
        cause = f"{symbol} is named like a routine of BLAS or LAPACK, and neither is installed."
        return lookups.missing_thing(replace(finding, cause=cause), "library", "lapack", system)
    return replace(finding, fix=f"No installed library defines it. {finding.fix}")


def _defined_in(finding: Finding, symbol: str, libraries: list[str], system: System) -> Finding:
    if system.library_list == "conda" and any(map(_BASE_GLIBC.match, libraries)):
        too_old = replace(
            finding,
            id="glibc-axis-too-old",
            kind="too-old",
            cause=f"The base's libc defines {symbol}, and that of the `glibc` axis does not.",
            fix="Choose a newer `glibc`, or do without that function.",
        )
        return _with_likely_fix(too_old, symbol)  # as -pthread, which was apart before 2.34
    names = [re.sub(r".*/lib|\.(so|a)\b.*", "", library) for library in libraries]
    fix = f"{libraries[0]} defines it. Link it, with -l{names[0]} after the objects that use it."
    if system.was_linked(names[0]):
        fix = (
            f"{libraries[0]} defines it, and the command that failed has -l{names[0]}. Move that "
            "after the objects that use it, and check that no -L leads to another copy."
        )
        return linked_too_early(replace(finding, fix=fix), f"-l{names[0]}", system)
    return _linking(replace(finding, fix=fix), f"-l{names[0]}", system)


def linked_too_early(finding: Finding, flag: str, system: System) -> Finding:
    """Have the linker keep a library, wherever it stands."""
    return _linking(finding, f"-Xlinker --no-as-needed {flag}", system)


def _linking(finding: Finding, flags: str, system: System) -> Finding:
    options = system.options_to_link(flags)
    return replace(finding, remedy={"project": {"options": options}} if options else None)


def _with_likely_fix(finding: Finding, symbol: str) -> Finding:
    """Guess the fix from the symbol's form, where there are no libraries to search."""
    for pattern, fix in _LIKELY_FIXES.items():
        if re.match(pattern, symbol):
            return replace(finding, fix=fix.format(linked=_IF_LINKED))
    return finding


def _of_a_library(finding: Finding, symbol: str) -> Finding:
    """List the few ways to miss a well-known library's symbol. Any other is left unexplained."""
    owner = owner_of(f"error: '{symbol}'", (), ())
    if owner is None:
        return finding
    alternatives = [
        f"the {owner} that is found is another version or build than the one compiled against",
        f"{owner}, or that part of it, is not linked",
    ]
    fix = f"Keep one {owner} on the search paths, link all the parts in use, and build again."
    if "::" in symbol:
        alternatives.append("the two were built for different C++ standards or ABIs")
        fix += f" Use {owner}'s own -std and _GLIBCXX_USE_CXX11_ABI."
    return replace(finding, cause=doubts.with_alternatives(finding.cause, alternatives), fix=fix)


def _without_abi(symbol: str) -> str:
    symbol = re.sub(r"__cxx11::|__1::|\[abi:\w+\]", "", symbol)
    return re.sub(r"\s", "", symbol.replace(_OLD_STRING, "std::string"))
