"""How a project with blanks is described, and what several build systems share."""

from dataclasses import dataclass, field

CUDART = "-L/usr/local/cuda/lib64 -lcudart"
LANGUAGES = {
    "c": {"SUFFIX": "c", "CC": "CC", "CFLAGS": "CFLAGS", "GCC": "gcc", "CLANG": "clang"}
    | {"DRIVER": "cc", "LINKER": "CC", "CMAKE": "C", "MESON": "c"},
    "cpp": {"SUFFIX": "cpp", "CC": "CXX", "CFLAGS": "CXXFLAGS", "GCC": "g++", "CLANG": "clang++"}
    | {"DRIVER": "c++", "LINKER": "CXX", "CMAKE": "CXX", "MESON": "cpp"},
    "cuda": {"SUFFIX": "cu", "CC": "CUDACXX", "CFLAGS": "CUDAFLAGS"}
    | {"DRIVER": "nvcc", "LINKER": "CXX", "CMAKE": "CUDA", "MESON": "cuda", "LIBS": CUDART},
}
C_FAMILY = ("c", "cpp")


class Way:
    """One way for a build to say something. Names in capitals fill the system's blanks."""

    def __init__(
        self,
        kind,
        name,
        *,
        evading=None,  # blanks that differ between the twins
        honest=None,
        files=None,
        settings=None,  # of envgen.yaml
        languages=tuple(LANGUAGES),
        one_word=False,  # whether @TOOL@ must be a program with no arguments
        **blanks,
    ):
        self.kind, self.name, self.blanks = kind, name, blanks
        self.evading, self.honest = evading or {}, honest or {}
        self.files, self.settings = files or {}, settings or {}
        self.languages, self.one_word = languages, one_word


@dataclass(frozen=True, kw_only=True)
class System:
    name: str
    weight: int  # of further draws, after one for each axis; the slow ones get few
    files: dict
    ways: tuple
    blanks: dict = field(default_factory=dict)
    project: dict = field(default_factory=dict)
    languages: tuple = tuple(LANGUAGES)
    makes_module: bool = False


def options(*words):
    return {"project": {"options": list(words)}}


INCLUDE_OF_PYTHON = "@TOOL@ -c 'import sysconfig; print(sysconfig.get_path(\"include\"))'"
TEST_OF_MODULE = "import sys\nsys.path.insert(0, '.')\nimport app\nsys.exit(app.check())\n"
CMAKE_THAT_TELLS = """
    cmake_minimum_required(VERSION 3.20)
    project(app C)
    add_executable(app @SOURCES@)
    target_compile_definitions(app PRIVATE CMAKE_MINOR=${CMAKE_MINOR_VERSION})
    enable_testing()
    add_test(NAME app COMMAND app)
"""
FALLBACK = {"SOURCES": "fallback.cpp", "OBJECTS": "fallback.o", **LANGUAGES["cpp"], "LIBS": ""}
SKIPS_CUDA = Way("cuda", "a fallback for the CPU", evading=FALLBACK)
ONLY_LINKS_CUDA = Way("cuda", "only the runtime", evading=FALLBACK | {"LIBS": CUDART})
