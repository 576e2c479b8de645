"""The size of the largest file of each kind that envgen reads. docs/security.md lists them."""

MIB = 2**20

YAML_FILE = 1 * MIB  # a matrix, a component or a conda environment
REQUIREMENTS_FILE = 8 * MIB
REQUIREMENT_LINE = 100_000  # characters, with the lines that continue it
BUILD_FILE = 16 * MIB  # any other file of a project that envgen parses
LOCK = 128 * MIB
RESULTS = 256 * MIB
COMPILE_COMMANDS = 256 * MIB
