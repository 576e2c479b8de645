#!/bin/bash
# failed-lookups STEP
# Runs a step again. Prints the lines of its output that speak of a lack, a NUL, and what it looked
# for and found nowhere, the latest first. watcher/lookups.c has the format, and Python adds
# `module NAME`. A line `earlier` follows those that were among its last lookups.
record=/work/.envgen/record/trial
library=/work/.envgen/lookups.so
# Most runs never need the library, so it is not built with the rest of the watcher.
[ -e $library ] || env -u LIBRARY_PATH -u LD_RUN_PATH -C /envgen/watcher/source \
  "${CC_FOR_BUILD:-${CC:-cc}}" -std=gnu11 -O2 -w -U_FORTIFY_SOURCE -fvisibility=hidden -shared -fPIC \
  -fno-builtin -nodefaultlibs common.c lookups.c -ldl -lc -o $library || exit
mkdir -p $record && : >$record/lookups || exit
# Python lists directories in place of looking for a module's file, so it is asked itself.
/envgen/python-hook $record/python <<'PYTHON'
class LastFinder:
    """Notes the modules that the project's own code, or a command line, asks for in vain."""

    def find_spec(self, name, path=None, target=None):
        frame = sys._getframe(1)
        while frame.f_back and "importlib" in frame.f_globals.get("__name__", ""):
            frame = frame.f_back
        if path is None and is_own(frame):
            with open(here + "/../lookups", "a") as lookups:
                lookups.write("module " + name + "\n")


if sys.version_info >= (3, 4):
    sys.meta_path.append(LastFinder())
PYTHON
export PYTHONPATH=$record/python${PYTHONPATH:+:$PYTHONPATH}
/envgen/try-command "LD_PRELOAD=\$LD_PRELOAD:$library step $1" 100 >/dev/null
grep -aiE "not (be )?found|n[o']t find|no such file|not (installed|available)|missing" $record/output |
  cut -c -300 | head -n 200 | tr -d '\0'
printf '\0'
tac $record/lookups | perl -ne '
  my ($outcome, $name) = m{^(\w+) (?:.*/)?(.+?)(?:\.a|\.so)?$} or next;
  if ($outcome eq "found") { $found{$name} = 1 }
  elsif ($outcome ne "missed" || m{ /(usr|s?bin)/}) { push @misses, [$name, $_, $.] unless $seen{$_}++ }
  END {
    @misses = grep { !$found{$_->[0]} || $_->[1] =~ /^(library|module)/ } @misses;
    $_->[2] = 0 for grep { $_->[1] =~ /^module/ } @misses; # pip looks for much after a failure
    print map { $_->[1] } sort { $a->[2] <=> $b->[2] } grep { $_->[2] <= 2000 } @misses;
    print "earlier\n", map { $_->[1] } grep { $_->[2] > 2000 } @misses;
  }
' | head -n 5000
rm $record/lookups
