"""What a line of a log is, by its form alone. These know how tools print, and no message."""

import re
from enum import Enum, auto


class LineKind(Enum):
    NONE = auto()
    COMMAND = auto()  # a new command of a script, so all before it succeeded
    SUCCESS = auto()  # a phase ended well
    PROBE = auto()  # a configure script is at work
    TRIAL = auto()  # a compiler's word on a program that such a script tries
    PROGRESS = auto()
    WARNING = auto()
    FAILED_BEFORE = auto()  # a command failed, and its output is above
    FAILED_AFTER = auto()  # a command failed, and its output follows
    WRAPPER = auto()  # it only passes a failure on
    COMPILER = auto()
    LINKER = auto()
    CONFIGURE = auto()
    TEST = auto()
    EXCEPTION = auto()
    ERROR = auto()  # one that a build may carry on from
    COMPLAINT = auto()  # it sounds like one


FATAL = (LineKind.COMPILER, LineKind.LINKER, LineKind.CONFIGURE, LineKind.TEST)
FAILURES = (LineKind.FAILED_BEFORE, LineKind.FAILED_AFTER, LineKind.WRAPPER)

_TOOL = r"(?:\S*[/-])?(?:gcc|g\+\+|c\+\+|cc|cc1\w*|clang(?:\+\+)?|gfortran|f951|lto1|as|ar)[-\d.]*"

# Each is matched at the start of a line without its indentation. The first that fits decides.
_FORMS = {
    LineKind.NONE: (
        r"\d* *\|(?: |$)|\d+ +\|",  # quoted source
        r"File \".*\", line \d|raise |(?:self\.)?assert|except\b|return |print\(|if .*:$",
        r".*Error \d+ \(ignored\)|\[ +RUN +\]|Traceback \(|(?:In file included )?from \S+:\d+[,:]$",
        r"(?!.*\berror\b)\S+:\d+(?::\d+)?: +(?:required|in) |\S+: (?:In|At) .*:$",
    ),
    LineKind.TRIAL: (
        r".*\b(?:conftest|testfile|Check[A-Za-z]+)\.(?:c|cpp|cxx):\d|.*cannot find -lpthreads\b",
    ),
    LineKind.COMMAND: (r"\$ \S|Step \d+/\d+ :|##\[group\]Run |== \w+$",),
    LineKind.SUCCESS: (
        r"-- Build files have been written|-- Configuring done|config\.status: creating",
        r"Successfully (?:installed|built)|100% tests passed|INFO: Build completed successfully",
        r"Build targets in project|Test project /|(?:configure:\d+: )?creating \./config\.status",
        r"configure: exit 0",
    ),
    LineKind.FAILED_BEFORE: (r"\S*make(?:\[\d+\])?: \*\*\* \[.*\] \w",),
    LineKind.FAILED_AFTER: (
        r"FAILED: (?!Build did NOT)",
        r"ERROR: .*(?:failed|FAILED):? \((?:Exit|Killed|Segm|Abort)",
        r"\d+/\d+ Test +#\d+: .*\*\*\*|\d+/\d+ .* (?:FAIL|TIMEOUT|ERROR) +[\d.]+s|FAIL: \S",
    ),
    LineKind.WRAPPER: (
        r"collect2(?!: fatal error: cannot)|ninja: build stopped|compilation terminated"
        r"|\d+ (?:\w+ and \d+ )?errors? (?:gen|det)",
        r"\S*make(?:\[\d+\])?: \*\*\* Waiting|.*all warnings being treated|.*some warnings being",
        r".*(?:linker|frontend) command failed with exit|.*: final link failed|.*too many errors",
        r"lto-wrapper: fatal|.*lto-wrapper failed|.*recipe for target .* failed",
        r"-- Configuring incomplete|CMake Generate step failed|Errors while running CTest",
        r"\d+ of \d+ tests? failed",
        r"\d+% tests passed|The following tests FAILED|\d+ - .*\(\w[\w ]*\)$|\[ +FAILED +\]",
        r"FAILED \S+::|ERROR \S+\.py\b|=+ .*(?:failed|error|FAILURES|ERRORS)|_+ .* _+$|FAILED \("
        r"|!!+ ",
        r"(?:error: )?(?:subprocess-exited-with|metadata-generation-failed|legacy-install-failure)",
        r"error: failed-wheel-build|[\u00d7\u2502\u2570]|.* \.\.\. error$|.*with status 'error'$",
        r"(?:ERROR: )?(?:Failed (?:building|to build|cleaning)|Could not build wheels|Command err)",
        r"(?:ERROR: )?(?:Backend subprocess|Exception:$)|note: This (?:error originates"
        r"|is an issue)",
        r"(?:error: )?[cC]ommand .*(?:failed with (?:exit|error)|returned (?:a )?non-zero)",
        r"[\w.]*(?:CalledProcessError|CompileError|LinkError|DistutilsExecError|SystemExit): .*"
        r"(?:exit|status|\d$)",
        r"RuntimeError: Error (?:compiling objects|building extension '\w+'$)"
        r"|\*\*\* CMake .* failed",
        r"(?:#\d+ )?(?:ERROR: |error: |Error: )?(?:failed to (?:solve|build)|executor failed"
        r"|process \".*did not complete|building at STEP|The command '.*returned a non-zero)",
        r"(?:Error: )?Process completed with exit|ERROR: Job failed|script returned exit code",
        r"Error: Job '.*' failed|\[[^\]]+\] +(?:\u274c|\U0001f3c1|exitcode )",  # act
        r"Target .* failed to build|(?:ERROR|FAILED): Build did NOT",
        r"ERROR: Analysis of target(?!.*aborted: (?!Analysis failed|Traceback)\w)",
        r"error: builder for '/nix/",
        r"ERROR: (?:An error occurred during the fetch|Error fetching repository)"
        r"|A full log can be",
        r"dh_\w+: error|dpkg-buildpackage: error|error: Bad exit status|==> ERROR|RPM build errors",
        r"(?:autoreconf|autom4te|aclocal)\S*: (?:error: )?.* failed with exit status"
        r"|E: Sub-process",
        r"=+ short test summary|See .?config\.log|configure: error: in ",
    ),
    LineKind.WARNING: (
        r"(?:(?!\berror\b).)*?(?<![\w-])(?:warning(?: #\S+)? ?:|note:|remark:"
        r"|WARNING\b(?!: ThreadSanitizer)|\w+Warning:)",
        r"CMake (?:Deprecation )?Warning|W: |DEPRECATION|hint:|INFO\b|DEBUG\b",
    ),
    LineKind.PROBE: (
        r"-- |checking |Checking |configure:\d+: (?!error: possibly)",
        r"running \w+$|building '|copying |creating ",
        r"(?:Run-time dependency|Program|Has header|Library|Compiler for) .*: (?:YES|NO)",
    ),
    LineKind.PROGRESS: (
        r"\[[ \d/%,]+\] |\[ +OK \]|ok \d|PASS: |Collecting |Start +\d+: |\d+/\d+ Test +#.*Passed",
        r"Setting up |Get:\d|Requirement already|Downloading |Using cached ",
    ),
    LineKind.LINKER: (
        r".*(?:undefined reference to|multiple definition of|error: (?:undefined"
        r"|duplicate) symbol)",
        r"nvlink (?:fatal|error) *:",
        r".*relocation \w+ against|.*relocation truncated",
        r"(?:\S*[/-])?(?:ld|ld\.\w+|mold|nvlink) *: (?!.*(?:[iI]n function|skipping incompat))",
    ),
    LineKind.CONFIGURE: (
        r"CMake Error|configure: error:|\S*meson\S*:[\d:]+ ERROR:|ninja: (?:error|fatal):|E: \S",
        r".*\*\*\* .*\.  ?Stop\.|(?:Error in \w+|ERROR: /\S+:\d+:\d+): ",
    ),
    LineKind.TEST: (
        r"E   +\S|.*: Failure$|.*: FAILED:$|.*: (?:FATAL )?ERROR: (?:CHECK|REQUIRE|test case)",
        r".*\): (?:fatal )?error: in \"|.*Assertion [`'].*' failed|Assertion failed: ",
        r"not ok (?!.*# TODO)|(?:==\d+== ?)?(?:ERROR|FATAL): \w+Sanitizer",
        r"WARNING: ThreadSanitizer: |SUMMARY: UndefinedBehaviorSanitizer: ",
        r"(?:==\d+== ?)?\w+Sanitizer:? CHECK failed: ",
    ),
    LineKind.COMPILER: (
        r".*?(?::\d+|\(\d+\)|<command.line>|<built-in>): ?(?:fatal |catastrophic )?[eE]rror\b",
        rf"{_TOOL}: (?:fatal )?error|.*internal compiler e",
        r"(?:nvcc|ptxas|cicc)\b.*?\b(?:fatal|error) +:|.*\bnvcc fatal +:",
        r"\S+\.p(?:yx|xd|xi):\d+:\d+: ",
        r"(?:Fatal )?Error: .*(?: at \(1\)|Cannot open included file)",  # gfortran
    ),
    LineKind.EXCEPTION: (
        r"(?:[\w.]*(?:Error|Exception)|[a-z]\w+(?:\.\w+)*\.[A-Z]\w+)(?::|$)(?<!^Error:)",
    ),
    LineKind.ERROR: (
        r".*?(?<![\w/.-])(?:error|Error|ERROR|fatal|FATAL|Fatal)\b(?:\]| ?:| in | while |!)",
        r".*(?:not found$|No such file or directory|Permission denied|syntax error|cannot open )",
        r".*(?:Segmentation fault|Bus error|core dumped|Illegal instruction|\bKilled\b"
        r"|\bAborted\b)",
        r"terminate called|what\(\):|curl: \(\d|Can't locate |.*symbol lookup error"
        r"|.*' not found \(",
    ),
    LineKind.COMPLAINT: (
        r"(?i:.*?(?<![\w/.=-])(?:errors?|fail(?:ed|ure|s)?|cannot|can't|could ?n[o']t|unable to"
        r"|invalid|unknown|unsupported|unrecognized|not (?:found|supported)|missing|no such|must)"
        r"(?![\w/=-]|\.\w))",
    ),
}
_PATTERNS = {kind: re.compile("|".join(forms)) for kind, forms in _FORMS.items()}


def kind_of(line: str) -> LineKind:
    line = line.lstrip()
    if line:
        for kind, pattern in _PATTERNS.items():
            if pattern.match(line):
                return kind
    return LineKind.NONE
