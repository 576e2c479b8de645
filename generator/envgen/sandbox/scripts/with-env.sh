#!/bin/bash
# with-env COMMAND...
# Runs a command in the source directory, with the environment's variables.
. /envgen/settings
venv=/work/.envgen/venv

# The image's Python packages are read-only, so a writable environment is laid over them.
make_venv() {
  python3 - $venv <<'PYTHON'
import glob, os, re, site, sys, venv

target = sys.argv[1]
venv.create(target, clear=True, symlinks=True)
with open(glob.glob(target + "/lib/*/site-packages")[0] + "/zz-image.pth", "w") as pth:
    for directory in site.getsitepackages():
        pth.write("import site; site.addsitedir(%r)\n" % directory)
for name in ("pip", "pip3"):
    with open(target + "/bin/" + name, "w") as pip:
        pip.write('#!/bin/sh\nexec %s/bin/python -m pip "$@"\n' % target)
    os.chmod(pip.name, 0o755)
for script in glob.glob(os.path.dirname(sys.executable) + "/*"):
    copy = target + "/bin/" + os.path.basename(script)
    if script.startswith("/opt/") and os.path.isfile(script) and not os.path.lexists(copy):
        with open(script, "rb") as old:
            if re.match(rb"#!/opt/\S+/python[\d.]*$", old.readline(200)):
                with open(copy, "wb") as new:
                    new.write(b"#!" + target.encode() + b"/bin/python\n" + old.read())
                os.chmod(copy, 0o755)
open(target + "/ready", "w").close()
PYTHON
}

if [ -n "$envgen_virtualenv" ] || [ -d /opt/venv ]; then
  [ -e $venv/ready ] || (flock 9 && { [ -e $venv/ready ] || make_venv; }) 9</work || exit
  export VIRTUAL_ENV=$venv
fi
. /envgen/variables
[ ! -e /envgen/run/port ] || . /envgen/downloads
export LANG=${LANG:-C.UTF-8} CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$ENVGEN_JOBS}
if [ -n "$envgen_test_jobs" ]; then
  export ENVGEN_TEST_JOBS=${envgen_test_jobs/auto/$ENVGEN_JOBS}
  export CTEST_PARALLEL_LEVEL=$ENVGEN_TEST_JOBS
fi
if [ -L /work/source ]; then
  /envgen/link-parents || exit
  export GIT_CEILING_DIRECTORIES=/work${GIT_CEILING_DIRECTORIES:+:$GIT_CEILING_DIRECTORIES}
fi
. /envgen/paths
[ -d "$ENVGEN_PREFIX" ] || mkdir -p "$ENVGEN_PREFIX"/{bin,include,lib}
if [ -n "$envgen_fixed_addresses" ]; then # for sanitizers; an old setarch needs the machine's name
  fixed=(setarch "$(uname -m)" -R)
  if "${fixed[@]}" true 2>/dev/null; then
    set -- "${fixed[@]}" "$@"
  elif [ "$1" = /envgen/bin/step ]; then
    echo "envgen: this engine's seccomp profile keeps address randomisation on." >&2
  fi
fi
cd /work/source && exec -- "$@"
