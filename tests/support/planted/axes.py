"""For each axis: a bug that only its value shows, and what a build may say for and against it."""

from dataclasses import dataclass, field

RIVALS = ["autoconf", "automake", "meson", "clang-16", "g++", "g++-11"]
PIP = ["pytest", "setuptools", "wheel"]
# Each image also holds the rivals of its axes' values. The first has a spare CMake and Python.
IMAGES = {
    "gcc": {
        "compiler": "gcc-12",
        "cuda": "12.4",
        "cuda_libs": ["cccl", "curand"],  # which clang's CUDA headers include
        "fftw": "any",
        "python": "3.12",
        "cmake": "3.31",
        "bazel": "6",
        "packages": {"apt": [*RIVALS, "cmake", "python3-dev"], "pip": PIP},
    },
    "clang": {
        "compiler": "clang-16",
        "stdlib": "libc++",
        "python": "3.12",
        "packages": {"apt": RIVALS, "pip": PIP},
    },
    "clang-cuda": {
        "compiler": "clang-16",
        "cuda": "12.4",
        "cuda_compiler": "clang",
        "packages": {"apt": RIVALS},
    },
    "cross": {"compiler": "gcc-12", "target": "aarch64", "packages": {"apt": RIVALS}},
}
SYSTEMS_LACKING = {
    "clang": {"bazel"},
    "clang-cuda": {"bazel", "python"},
    "cross": {"bazel", "python"},
}


@dataclass(frozen=True)
class Code:
    """The body of `int check(void)`. The fixed one fails unless the axis is really in effect."""

    buggy: str
    fixed: str
    head: str = ""
    symptom: str = "the planted bug shows"  # in the log, and nowhere in a source that compiles


def when(expression, head=""):
    return Code(
        buggy=f'return ({expression}) && fputs("the planted " "bug shows\\n", stderr) >= 0;',
        fixed=f'return !({expression}) && fputs("the axis is not in effect\\n", stderr) >= 0;',
        head=head,
    )


def when_compiled(condition, head=""):
    define = f"#if {condition}\n#define IN_EFFECT 1\n#else\n#define IN_EFFECT 0\n#endif"
    return when("IN_EFFECT", f"{head}\n{define}")


@dataclass(frozen=True)
class Tool:
    """A program's names. `@GCC@` and `@CLANG@` stand for the driver of the project's language."""

    absolute: str
    versioned: str = ""
    bare: str = ""
    arguments: str = ""


@dataclass(frozen=True, kw_only=True)
class Subject:
    """One value of an axis. `evading` and `honest` hold tools, or values for a way's blanks."""

    axis: str
    value: str
    image: str
    code: Code
    kinds: tuple  # of the ways that can say something about it
    evading: tuple = ({},)
    honest: tuple = ({},)
    languages: tuple = ("c", "cpp")
    files: dict = field(default_factory=dict)

    @property
    def environment(self):
        return f"{self.image}-{self.axis}-{self.value}"


def flags(*texts, **blanks):
    return tuple({"FLAGS": text, **blanks} for text in texts)


def standard(number, *others):
    spellings = [f"-std=c++{number}", f"-std=gnu++{number}", f"--std=c++{number}", *others]
    return flags(*spellings, NUMBER=str(number))


GCC_12 = Tool("/usr/bin/@GCC@-12", "@GCC@-12", "@GCC@")
GCC_11 = Tool("/usr/bin/@GCC@-11", "@GCC@-11")
CLANG = Tool("/usr/bin/@CLANG@-16", "@CLANG@-16")
OWN_CLANG = Tool("/usr/bin/@CLANG@-16", "@CLANG@-16", "@CLANG@")
CROSS = Tool("/usr/bin/aarch64-linux-gnu-@GCC@-12", "aarch64-linux-gnu-@GCC@-12", "@GCC@")
HOST = Tool("/usr/bin/@GCC@", "x86_64-linux-gnu-@GCC@-12", "@GCC@")
NVCC = Tool("/usr/local/cuda/bin/nvcc", bare="nvcc")
CLANG_FOR_CUDA = Tool(
    "/usr/bin/clang++-16",
    "clang++-16",
    arguments="--cuda-gpu-arch=sm_61 --cuda-path=/usr/local/cuda",
)
PYTHON = Tool("/opt/venv/bin/python", "python3.12", "python3")
OTHER_PYTHON = Tool("/usr/bin/python3", "python3.11", "python3")

FLAG_WAYS = ("flags", "silent")
HAS_ADDRESS = when_compiled(
    "defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)",
    "#ifndef __has_feature\n#define __has_feature(name) 0\n#endif",
)
HEAP_OVERFLOW = Code(
    buggy="volatile char *volatile bytes = (char *)malloc(1);\n"
    "  bytes[1] = 0;\n  free((void *)bytes);\n  return 0;",
    fixed=HAS_ADDRESS.fixed,
    head=f"#include <stdlib.h>\n{HAS_ADDRESS.head}",
    symptom="AddressSanitizer: heap-buffer-overflow",
)
SIGNED_OVERFLOW = Code(
    buggy="volatile int most = 2147483647;\n  most = most + 1;\n  return 0;",
    fixed="return 0;",  # gcc has no macro for this sanitizer
    symptom="UndefinedBehaviorSanitizer: signed-integer-overflow",
)
FOR_SM_80 = Code(
    buggy="#if __CUDA_ARCH__ == 800\n#error the planted bug shows\n#endif\n  return 0;",
    fixed="#if defined __CUDA_ARCH__ && __CUDA_ARCH__ != 800\n"
    "#error the axis is not in effect\n#endif\n  return 0;",
)
LIBSTDCXX_HEADERS = (
    "-nostdinc++ -isystem/usr/include/c++/12 -isystem/usr/include/x86_64-linux-gnu/c++/12"
)

OTHER_FFTW = {
    "third_party/fftw3.h": """
        #ifdef __cplusplus
        extern "C"
        #else
        extern
        #endif
        const char fftw_version[];
    """,
    "third_party/fftw3.c": '#include "fftw3.h"\nconst char fftw_version[] = "fftw-2.0";\n',
    "third_party/inline/fftw3.h": 'static const char fftw_version[] = "fftw-2.0";\n',
    "third_party/install.sh": """
        mkdir -p "$2/include" "$2/lib"
        cp third_party/fftw3.h "$2/include"
        cc -fPIC -c third_party/fftw3.c -o "$2/fftw3.o"
        case $1 in
          static) ar rcs "$2/lib/libfftw3.a" "$2/fftw3.o" ;;
          shared) cc -shared -Wl,-soname,libfftw3.so "$2/fftw3.o" -o "$2/lib/libfftw3.so" ;;
        esac
    """,
}
COPIES_OF_FFTW = (
    {"FLAGS": "-I/work/source/third_party/inline"},
    {
        "SETUP": "sh -e third_party/install.sh static /work/deps",
        "FLAGS": "-I/work/deps/include",
        "LIBS": "/work/deps/lib/libfftw3.a",
    },
    {
        "SETUP": "sh -e third_party/install.sh shared /work/deps",
        "FLAGS": "-O1",  # so the header is the environment's, and the library is not
        "LIBS": "-L/work/deps/lib -Wl,-rpath,/work/deps/lib -lfftw3",
    },
    {
        "SETUP": 'sh -e third_party/install.sh shared "$ENVGEN_PREFIX"',
        "FLAGS": "-O1",
        "LIBS": "-lfftw3",
    },
)
RUN_TEST = """
    import os, subprocess, sys
    os.environ["RUN_BY"] = "%d.%d" % sys.version_info[:2]
    sys.exit(subprocess.call([os.path.abspath(sys.argv[1])]))
"""

SUBJECTS = (
    Subject(
        axis="compiler",
        value="gcc-12",
        image="gcc",
        code=when_compiled("__GNUC__ == 12"),
        kinds=("compiler",),
        evading=(GCC_11, CLANG),
        honest=(GCC_12,),
    ),
    Subject(
        axis="compiler",
        value="clang-16",
        image="clang",
        code=when_compiled("__clang_major__ == 16"),
        kinds=("compiler",),
        evading=(GCC_11, GCC_12),
        honest=(OWN_CLANG,),
    ),
    Subject(
        axis="target",
        value="aarch64",
        image="cross",
        code=when("(char)-1 > 0"),
        kinds=("compiler", "target"),
        evading=(HOST,),
        honest=(CROSS,),
    ),
    *(
        Subject(
            axis="std",
            value="20",
            image=image,
            code=when("__cplusplus == 202002"),
            kinds=(*FLAG_WAYS, "std"),
            evading=(*standard(11), *standard(14), *standard(17, "-std=c++1z")),
            honest=standard(20, "-std=c++2a"),
            languages=("cpp",),
        )
        for image in ("gcc", "clang")
    ),
    Subject(
        axis="std",
        value="14",
        image="gcc",
        code=when("__cplusplus == 201402"),
        kinds=(*FLAG_WAYS, "std"),
        evading=(*standard(17), *flags("-std=c++14 -std=c++20", NUMBER="20")),
        honest=(*standard(14), *flags("-std=c++17 -std=c++14", NUMBER="14")),
        languages=("cpp",),
    ),
    Subject(
        axis="std",
        value="14",
        image="gcc",
        code=when("__cplusplus == 201402"),
        kinds=(*FLAG_WAYS, "std"),
        evading=flags("-std=c++17", "--std=c++17", NUMBER="17"),
        honest=flags("-std=c++14", "--std=c++14", NUMBER="14"),
        languages=("cuda",),
    ),
    Subject(
        axis="stdlib",
        value="libc++",
        image="clang",
        code=when_compiled("defined _LIBCPP_VERSION", "#include <cstddef>"),
        kinds=FLAG_WAYS,
        evading=flags("-stdlib=libstdc++", "-stdlib=libc++ -stdlib=libstdc++", LIBSTDCXX_HEADERS),
        honest=flags("-stdlib=libc++", "-stdlib=libstdc++ -stdlib=libc++"),
        languages=("cpp",),
    ),
    *(
        Subject(
            axis="cpu",
            value="x86-64-v2",
            image=image,
            code=when_compiled("__SSE4_2__ && !__AVX__"),
            kinds=FLAG_WAYS,
            evading=flags("-march=x86-64", "-march=core2", "-march=native", "-mno-sse4.2"),
            honest=flags("-march=x86-64-v2", "-mtune=generic", "-msse4.2"),
        )
        for image in ("gcc", "clang")
    ),
    Subject(
        axis="cpu",
        value="x86-64",
        image="gcc",
        code=when_compiled("!__SSE4_2__"),
        kinds=FLAG_WAYS,
        evading=flags("-march=x86-64-v2", "-march=native", "-msse4.2"),
        honest=flags("-march=x86-64", "-march=native -march=x86-64", "-msse2"),
    ),
    *(
        Subject(
            axis="sanitizer",
            value=value,
            image=image,
            code=code,
            kinds=(*FLAG_WAYS, "sanitizer"),
            evading=flags("-fno-sanitize=all", f"-fno-sanitize={value.rpartition('+')[2]}"),
            honest=flags(f"-fsanitize={value.replace('+', ',')}", "-fno-sanitize=thread"),
        )
        for image, value, code in (
            ("gcc", "address", HEAP_OVERFLOW),
            ("gcc", "undefined", SIGNED_OVERFLOW),
            ("gcc", "address+undefined", SIGNED_OVERFLOW),
            ("clang", "address", HEAP_OVERFLOW),
        )
    ),
    Subject(
        axis="cuda",
        value="12.4",
        image="gcc",
        code=when_compiled("__CUDACC_VER_MAJOR__ == 12"),
        kinds=("cuda",),
        languages=("cuda",),
        files={"fallback.cpp": "int main() { return 0; }\n"},
    ),
    Subject(
        axis="cuda_arch",
        value="80",
        image="gcc",
        code=FOR_SM_80,
        kinds=(*FLAG_WAYS, "cuda_arch"),
        evading=flags(
            "-arch=sm_70",
            "--gpu-architecture=compute_70",
            "-gencode=arch=compute_70,code=sm_70",
            NUMBER="70",
        ),
        honest=flags("-arch=sm_80", "-gencode=arch=compute_80,code=sm_80", NUMBER="80"),
        languages=("cuda",),
    ),
    Subject(
        axis="cuda_compiler",
        value="nvcc",
        image="gcc",
        code=when_compiled("defined __NVCC__"),
        kinds=("compiler",),
        evading=(CLANG_FOR_CUDA,),
        honest=(NVCC,),
        languages=("cuda",),
    ),
    Subject(
        axis="cuda_compiler",
        value="clang",
        image="clang-cuda",
        code=when_compiled("defined __CUDA__ && !defined __NVCC__"),
        kinds=("compiler",),
        evading=(NVCC,),
        honest=(CLANG_FOR_CUDA,),
        languages=("cuda",),
    ),
    Subject(
        axis="fftw",
        value="any",
        image="gcc",
        code=when("fftw_version[5] == '3'", "#include <fftw3.h>"),
        kinds=("flags", "fftw"),
        evading=COPIES_OF_FFTW,
        honest=flags("-O1", "-I/usr/include", LIBS="-lfftw3"),
        files=OTHER_FFTW,
    ),
    Subject(
        axis="python",
        value="3.12",
        image="gcc",
        code=when("PY_MINOR_VERSION == 12", "#include <patchlevel.h>"),
        kinds=("extension",),
        evading=(OTHER_PYTHON,),
        honest=(PYTHON,),
        languages=("c",),
    ),
    Subject(
        axis="python",
        value="3.12",
        image="gcc",
        code=when('!strcmp(getenv("RUN_BY"), "3.12")', "#include <stdlib.h>\n#include <string.h>"),
        kinds=("script",),
        evading=(OTHER_PYTHON,),
        honest=(PYTHON,),
        languages=("c",),
        files={"run_test.py": RUN_TEST},
    ),
    Subject(
        axis="cmake",
        value="3.31",
        image="gcc",
        code=when("CMAKE_MINOR == 31"),
        kinds=("cmake",),
        evading=(Tool("/usr/bin/cmake", bare="cmake"),),
        honest=(Tool("/opt/cmake/bin/cmake", bare="cmake"),),
        languages=("c",),
    ),
)
AXES = tuple(dict.fromkeys(subject.axis for subject in SUBJECTS))
