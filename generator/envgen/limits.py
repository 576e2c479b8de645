"""The most that envgen reads of each kind of input. docs/security.md lists them."""

MIB = 2**20
GIB = 2**30

# What comes back from a container or a cluster's worker.
COMMAND_OUTPUT = 64 * MIB  # of one of envgen's own commands there
TEST_REPORTS = 512 * MIB  # of one pattern, together
REPORT_VALUES = 4_000_000  # XML elements and attributes, or JSON values, in one report
REPORT_TAG = 16 * MIB  # one XML tag, with its attributes
REPORT_LINE = 128 * MIB  # one test of Meson's, with its output
TEST_CASES = 500_000  # of one pattern
ARTIFACTS = 16 * GIB  # of one environment
RETURNED_FILES = 200_000  # reports or artifacts of one pattern
RETURNED_DEPTH = 100  # directories in the path of one
BUILD_RECORD = 512 * MIB
COMPILE_COMMANDS = 64 * MIB
COMPILE_ENTRIES = 100_000
COMPILE_WORDS = 4_000_000  # in all the commands together
PATCH = 256 * MIB  # of the edits in a --failed shell
COMPILE_CACHE_LIST = 64 * MIB  # about a million entries
COMPILE_CACHE_ENTRY = 512 * MIB
WORKER_REPLY = 2 * GIB  # one environment's result, log, build record and artifacts
WORKER_DOWNLOADS = 16 * MIB  # the list of what it downloaded

# Files of a project, and those that a command is given.
YAML_FILE = 1 * MIB  # a matrix, a component or a conda environment
REQUIREMENTS_FILE = 8 * MIB  # with those that it includes
REQUIREMENTS = 10_000  # in them
REQUIREMENT_LINE = 100_000  # characters, with the lines that continue it
PACKAGE_FILE = 1 * MIB  # pyproject.toml, setup.py, presets, vcpkg.json and their like
TOML_KEY_PARTS = 32
INI_LINES = 10_000
EXPANDED_REQUIREMENTS = 10_000  # of a pyproject.toml, with the extras and groups that they include
BUILD_FILE = 16 * MIB  # any other file of a project that envgen parses
CI_FILE = 1 * MIB  # a workflow, an action, or a script that one of them runs
CI_STEPS = 1_500_000  # of work, to follow them all: about one for each word or value
CI_JOBS = 256  # of one matrix, as on GitHub
CI_DEPTH = 40  # of expressions, shell commands, scripts and included files
CI_TEXT = 100_000  # characters of one expanded value
CI_ENTRIES = 500  # that a draft gets
SCHEDULER_FILE = 1 * MIB
LOCK = 128 * MIB
LOCK_VALUES = 5_000_000  # JSON's
RESULTS = 256 * MIB
RESULTS_VALUES = 6_000_000  # five for each test
LOG = 512 * MIB  # for `diagnose`
DIAGNOSIS_SECONDS = 10  # of processor time, to search a log for known causes
LOG_EXCERPT = 128 * MIB  # a report looks only at so much of a log's end

# What is downloaded, and bundles.
DOWNLOAD = 8192 * MIB  # a file or a git repository, and the contents of a package's archive
INDEX_PAGE = 64 * MIB  # a project's page on a Python index
SIGNING_KEY = 4 * MIB
APT_RELEASE = 16 * MIB
PACKAGE_METADATA = 4 * MIB  # PKG-INFO, METADATA, a build file or `control`, in a package
ARCHIVE_MEMBERS = 500_000  # in a package or a bundle
BUNDLE_INDEX = 64 * MIB  # bundle.json, and each other list in a bundle
BUNDLE = 256 * 1024 * MIB  # all of its members
