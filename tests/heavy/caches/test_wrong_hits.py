"""Whatever a compiler reads, a change to it is compiled. Each case is a script of one test step."""

import textwrap

import pytest

from support.projects import WIDE, lay_out, log_of, project_folder, result_of

folder = pytest.fixture(project_folder)

# `hit` and `miss` compile, and ask the record what the cache did. `gives` runs the object.
PRELUDE = r"""
    set -eux
    answered() { tr '\0' '\n' </envgen/run/recording/events | sed -n 's/^cache=//p' | tail -1; }
    hit() { rm -f a.o; "$@"; test "$(answered)" = hit; }
    miss() { rm -f a.o; "$@"; test "$(answered)" != hit; }
    cached() { miss "$@"; hit "$@"; }
    never_cached() { miss "$@"; miss "$@"; }
    refused() { if "$@"; then exit 1; fi; }
    gives() { $CC a.o -o a "${@:2}"; status=0; ./a || status=$?; test $status = "$1"; }
    main() { printf '%s\n' "${@:2}" "int main(void) { return $1; }" >a.c; }
"""
BOTH = {
    "a header earlier on the path": """
        mkdir second; echo '#define V 1' >second/v.h; main V '#include <v.h>'
        cached $CC -Ifirst -Isecond -c a.c
        mkdir first; cached $CC -Ifirst -Isecond -c a.c
        echo '#define V 2' >first/v.h; cached $CC -Ifirst -Isecond -c a.c; gives 2
        rm first/v.h; hit $CC -Ifirst -Isecond -c a.c; gives 1
    """,
    "a header that hides the system's": """
        main EXIT_FAILURE '#include <stdlib.h>'; cached $CC -I. -c a.c
        echo '#define EXIT_FAILURE 2' >stdlib.h; miss $CC -I. -c a.c; gives 2
    """,
    "__has_include": """
        main V '#if __has_include("v.h")' '#define V 2' '#else' '#define V 1' '#endif'
        cached $CC -c a.c; touch v.h; cached $CC -c a.c; gives 2
        rm v.h; hit $CC -c a.c; gives 1
    """,
    "an edit of the same size and time": """
        echo '#define V 1' >v.h; touch -d @5 v.h; main V '#include "v.h"'; cached $CC -c a.c
        echo '#define V 2' >v.h; touch -d @5 v.h; miss $CC -c a.c; gives 2
    """,
    "a macro that decides a warning": """
        main '!same(1)' '#include "v.h"'
        printf '#define EQ(a, b) a == b\\nstatic int same(int x) { return EQ(x, x); }\\n' >v.h
        cached $CC -Wall -Werror -c a.c
        sed -i 's/EQ(x, x)/x == x/' v.h; refused $CC -Wall -Werror -c a.c
    """,
    "warnings": """
        main 0 '#warning careful'; miss $CC -c a.c; hit $CC -c a.c 2>said; grep 'warning: ' said
    """,
    "#pragma once": """
        printf '#pragma once\\nint v = 1;\\n' >v.h; ln -s v.h w.h
        main v '#include "v.h"' '#include "w.h"'; cached $CC -c a.c
        rm w.h; cp v.h w.h; touch -d @5 w.h; refused $CC -c a.c
    """,
    ".incbin": r"""
        main v '__asm__(".data\nv: .incbin \"v\"\n.text");' 'extern char v;'
        printf '\1' >v; cached $CC -c a.c; printf '\2' >v; miss $CC -c a.c; gives 2
    """,
    ".include by a macro": r"""
        main v '#define PULL(f) __asm__(".include " #f)' 'PULL("v.s");' 'extern int v;'
        printf '.data\nv: .long 1\n.text\n' >v.s; cached $CC -c a.c
        sed -i s/1/2/ v.s; miss $CC -c a.c; gives 2
    """,
    "an assembly file": r"""
        printf '.globl v\n.data\nv: .incbin "v"\n' >v.s; main v 'extern char v;'; $CC -c a.c -o m.o
        printf '\1' >v; cached $CC -c v.s -o a.o
        printf '\2' >v; miss $CC -c v.s -o a.o; gives 2 m.o
    """,
    "a response file": """
        main V; echo -DV=1 >flags; cached $CC @flags -c a.c
        echo -DV=2 >flags; miss $CC @flags -c a.c; gives 2
    """,
    "a variable": """
        mkdir 1 2; echo '#define V 1' >1/v.h; echo '#define V 2' >2/v.h; main V '#include <v.h>'
        cached env CPATH=1 $CC -c a.c; miss env CPATH=2 $CC -c a.c; gives 2
    """,
    "standard input": """
        main 1; miss $CC -xc -c - -o a.o <a.c; main 2; miss $CC -xc -c - -o a.o <a.c; gives 2
    """,
    "the time": """
        for name in DATE TIME TIMESTAMP; do
          main "*PASTE(__, ${name}__)" '#define PASTE(a, b) a##b'; never_cached $CC -c a.c
        done
        main '*__DATE__'; cached $CC -Wno-builtin-macro-redefined '-D__DATE__="1"' -c a.c
    """,
    "the list of dependencies": """
        touch v.h; main 0 '#include "v.h"'
        miss $CC -MD -c a.c; mv a.d first; hit $CC -MD -c a.c; cmp a.d first
    """,
    "coverage": """
        main 0; miss $CC --coverage -c a.c; mv a.gcno first
        hit $CC --coverage -c a.c; cmp a.gcno first
        mkdir other; cp a.c other; cd other; miss $CC --coverage -c a.c; grep -a "$PWD/a.gcda" a.o
    """,
    "split DWARF": """
        main 0; miss $CC -g -gsplit-dwarf -c a.c; mv a.dwo first
        hit $CC -g -gsplit-dwarf -c a.c; cmp a.dwo first
    """,
    "the directory by another name": """
        main 0; cached $CC -g -c a.c; ln -s . by-link; cd by-link
        miss $CC -g -c a.c; grep -a by-link a.o
    """,
    "another compiler on PATH": r"""
        main V; name=${CC##*/}; real=$(type -P $CC); cached $name -DV=1 -c a.c
        mkdir bin; printf '#!/bin/sh\nexec %s "$@" -w -DV=2\n' $real >bin/$name; chmod +x bin/$name
        miss env PATH=$PWD/bin:$PATH $name -DV=1 -c a.c; gives 2
    """,
    "another library for the compiler": """
        main 0; cached $CC -c a.c; mkdir lib; cp /usr/lib/*/libz.so.1 lib
        never_cached env LD_LIBRARY_PATH=$PWD/lib $CC -c a.c
    """,
    "a damaged entry": """
        main 7 'char mark[] = "damage me";'; cached $CC -c a.c
        grep -rl 'damage me' /envgen-cache/objects | xargs sed -i 's/damage me/damage it/'
        cached $CC -c a.c; grep -a 'damage me' a.o
    """,
}
GCC = {
    "specs": r"""
        main V; printf '*cpp:\n+ -DV=1\n' >specs; cached $CC -specs=./specs -c a.c
        sed -i s/1/2/ specs; miss $CC -specs=./specs -c a.c; gives 2
    """,
    "specs on the library path": r"""
        main 1; cached $CC -c a.c; mkdir lib
        $CC -dumpspecs | sed '/^\*cpp:/{n;s/$/ -include absent.h/}' >lib/specs
        refused env LIBRARY_PATH=$PWD/lib $CC -c a.c
    """,
    "a variable in specs": r"""
        main V; printf '*cpp:\n+ -DV=%%:getenv(VALUE 0)\n' >specs
        cached env VALUE=1 $CC -specs=./specs -c a.c
        miss env VALUE=2 $CC -specs=./specs -c a.c; gives 20
    """,
    "a plugin": """
        plugin() {
          echo "int plugin_is_GPL_compatible; int plugin_init() { return $1; }" >p.c
          $CC -shared -fPIC p.c -o p.so
        }
        main 0; plugin 0; never_cached $CC -fplugin=./p.so -c a.c
        plugin 1; refused $CC -fplugin=./p.so -c a.c
    """,
    "a precompiled header": """
        echo '#define V 1' >v.h; echo '#define V 2' >w.h; main V '#include "v.h"'; cached $CC -c a.c
        $CC -c w.h -o v.h.gch; cached $CC -c a.c; gives 2
        $CC -c v.h -o v.h.gch; miss $CC -c a.c; gives 1
    """,
    "another assembler": r"""
        main v '__asm__(".data\nv: .long V\n.text\n.ifndef V\nV = 1\n.endif");' 'extern int v;'
        mkdir bin; PATH=$PWD/bin:$PATH
        printf '#!/bin/sh\nexec /usr/bin/as --defsym V=$VALUE "$@"\n' >bin/as
        cached $CC -c a.c; cached $CC -Bbin/ -c a.c; chmod +x bin/as
        for value in 2 3; do
          miss env VALUE=$value $CC -c a.c; gives $value
          miss env VALUE=$value PATH=${PATH#*:} $CC -Bbin/ -c a.c; gives $value
        done
    """,
    "profile data": """
        main 0; $CC -O2 -fprofile-generate -c a.c; cp a.o counting.o
        cached $CC -O2 -fprofile-use -c a.c
        for run in 1 2; do
          cp counting.o a.o; gives 0 -fprofile-generate; cached $CC -O2 -fprofile-use -c a.c
        done
    """,
    "a directory that appears during the compilation": """
        mkdir second; echo '#define V 1' >second/v.h; main V '#include <v.h>'
        printf '*invoke_as:\\n+ \\n mkdir -p first\\n' >specs
        miss $CC -specs=./specs -Ifirst -Isecond -c a.c
        echo '#define V 2' >first/v.h; miss $CC -specs=./specs -Ifirst -Isecond -c a.c; gives 2
    """,
}
CLANG = {
    "a configuration file": """
        main V; echo -DV=1 >x.cfg; cached $CC --config ./x.cfg -c a.c
        echo -DV=2 >x.cfg; miss $CC --config ./x.cfg -c a.c; gives 2
    """,
    "a plugin": """
        plugin() {
          echo "void _exit(int); __attribute__((constructor)) void f() { if ($1) _exit(1); }" >p.c
          $CC -shared -fPIC p.c -o p.so
        }
        main 0; plugin 0; never_cached $CC -fplugin=./p.so -c a.c
        plugin 1; refused $CC -fplugin=./p.so -c a.c
    """,
    "a precompiled header": """
        main V
        for value in 1 2 1; do
          echo "#define V $value" >v.h; touch -d @$((++SECONDS)) v.h; $CC -c v.h -o v.pch
          cached $CC -include-pch v.pch -c a.c; gives $value
        done
    """,
    "profile data": r"""
        main 0; printf 'main:1:1\n 0: 1\n' >samples
        cached $CC -O2 -fprofile-sample-use=samples -c a.c
        printf 'main:9:9\n 0: 9\n' >samples; miss $CC -O2 -fprofile-sample-use=samples -c a.c
    """,
    "a sanitizer's list": """
        main 0; echo fun:other >list; flags='-fsanitize=address -fsanitize-ignorelist=list'
        cached $CC $flags -c a.c; echo fun:main >list; miss $CC $flags -c a.c
    """,
}
EMBED = {
    "#embed": r"""
        main '*v' 'char v[] = {' '#embed "v"' '};'
        printf '\1' >v; cached $CC -c a.c; printf '\2' >v; miss $CC -c a.c; gives 2
    """,
    "__has_embed": """
        main V '#if __has_embed("v")' '#define V 2' '#else' '#define V 1' '#endif'
        cached $CC -c a.c; echo >v; miss $CC -c a.c; gives 2
    """,
}
CASES = {"gcc-12": BOTH | GCC, "clang-14": BOTH | CLANG, "clang-19": EMBED}


@pytest.mark.parametrize("compiler", CASES)
def test_a_change_to_any_input_is_a_miss(folder, compiler):
    files = {
        f"{name.replace(' ', '-')}/case.sh": textwrap.dedent(PRELUDE) + textwrap.dedent(script)
        for name, script in CASES[compiler].items()
    }
    test = """
        for case in */ .[a-z]*/; do
          test -f "$case/case.sh" || continue
          if (cd "$case" && bash case.sh >log 2>&1); then echo "right: $case"
          else echo "wrong: $case"; tail -n 12 "$case/log"; fi
        done
    """
    log = log_of(result_of(lay_out(folder, files, matrix={"compiler": compiler}, test=test)))
    assert log.count("\nright: ") == len(files), log


def test_a_header_that_is_generated_in_the_middle_of_a_build_is_seen(folder):
    makefile = """
        all:
        \t$(CC) -Imade -Igiven -c a.c -o a.o && $(CC) a.o -o before
        \tmkdir made && sh generate.sh >made/v.h
        \t$(CC) -Imade -Igiven -c a.c -o a.o && $(CC) a.o -o after
        check:
        \t! ./before && ./after
    """
    files = {
        "Makefile": makefile,
        "a.c": "#include <v.h>\nint main(void) { return V; }\n",
        "given/v.h": "#define V 1\n",
        "generate.sh": "echo '#define V 0'\n",
    }
    assert result_of(lay_out(folder, files))["compile_cache"] == {"hits": 0, "misses": 2}
    assert result_of(folder, "--no-cache")["compile_cache"] == {"hits": 2, "misses": 0}
    lay_out(folder, {"generate.sh": "echo '#define V 2'\n"})
    result = result_of(folder, status=1)
    assert (result["step"], result["compile_cache"]) == ("test", {"hits": 1, "misses": 1})


def test_nvcc_hits_until_a_header_newly_exists(folder):
    script = """
        echo '#include <v.h>' >a.cu; echo '__global__ void f(int *p) { *p = V; }' >>a.cu
        mkdir first second; echo '#define V 1' >second/v.h; cached nvcc -Ifirst -Isecond -c a.cu
        echo '#error seen' >first/v.h; refused nvcc -Ifirst -Isecond -c a.cu
        echo 'const char *made = __TIME__;' >a.cu; never_cached nvcc -c a.cu
    """
    files = {"case.sh": textwrap.dedent(PRELUDE) + textwrap.dedent(script)}
    result = result_of(lay_out(folder, files, test="bash case.sh", **WIDE), status=None)
    assert result["status"] == "passed", log_of(result)
