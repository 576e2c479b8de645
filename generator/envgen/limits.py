"""The most that envgen reads of each kind of input. docs/security.md lists them."""

MIB = 2**20
GIB = 2**30

# What comes back from a container or a cluster's worker.
COMMAND_OUTPUT = 64 * MIB  # of one of envgen's own commands there
TEST_REPORTS = 256 * MIB  # of one pattern, together
REPORT_VALUES = 2_000_000  # XML elements and attributes, or JSON values, in one report
REPORT_ENTRY = 64 * MIB  # one XML tag, or one line of another report
TEST_CASES = 500_000  # of one pattern
ARTIFACTS = 16 * GIB  # of one environment
RETURNED_FILES = 200_000  # reports or artifacts of one pattern
RETURNED_DEPTH = 100  # directories in the path of one
COMPILE_COMMANDS = 64 * MIB
PATCH = 256 * MIB  # of the edits in a --failed shell
COMPILE_WORDS = 4_000_000  # in all the commands together
COMPILE_CACHE_LIST = 64 * MIB  # about a million entries
COMPILE_CACHE_ENTRY = 512 * MIB
WORKER_REPLY = 2 * GIB  # one environment's result, log and artifacts
WORKER_DOWNLOADS = 16 * MIB  # the list of what it downloaded

# Files of a project, and those that a command is given.
YAML_FILE = 1 * MIB  # a matrix, a component or a conda environment
REQUIREMENTS_FILE = 8 * MIB
REQUIREMENT_LINE = 100_000  # characters, with the lines that continue it
BUILD_FILE = 16 * MIB  # any other file of a project that envgen parses
SCHEDULER_FILE = 1 * MIB
LOCK = 128 * MIB
RESULTS = 256 * MIB
DOWNLOAD = 8192 * MIB  # a file or a git repository, and the contents of a package's archive
INDEX_PAGE = 64 * MIB  # a project's page on a Python index
SIGNING_KEY = 4 * MIB
APT_RELEASE = 16 * MIB
PACKAGE_METADATA = 4 * MIB  # PKG-INFO, METADATA, a build file or `control`, in a package
ARCHIVE_MEMBERS = 500_000  # in a package or a bundle
BUNDLE_INDEX = 64 * MIB  # bundle.json, and each other list in a bundle
BUNDLE = 256 * 1024 * MIB  # all of its members
