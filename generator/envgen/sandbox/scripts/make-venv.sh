#!/bin/bash
# make-venv DIRECTORY
# The image's Python packages are read-only, so this lays a writable environment over them.
declare envgen_given_apt envgen_given_pip
# shellcheck source=/dev/null
. /envgen/settings

python3 - "$1" "$envgen_given_apt" "$envgen_given_pip" <<'PYTHON'
import glob, os, re, shutil, site, sys, sysconfig, venv

target, given_apt, given_pip = sys.argv[1], sys.argv[2].split(), sys.argv[3].split()
venv.create(target, clear=True, symlinks=True)
with open(glob.glob(target + "/lib/*/site-packages")[0] + "/zz-image.pth", "w") as pth:
    for directory in site.getsitepackages():
        pth.write("import site; site.addsitedir(%r)\n" % directory)
for name in ("pip", "pip3"):
    with open(target + "/bin/" + name, "w") as pip:
        pip.write('#!/bin/sh\nexec %s/bin/python -m pip "$@"\n' % target)
    os.chmod(pip.name, 0o755)

# CMake's FindPythonLibs looks in /usr, and else only beside the interpreter.
if sys.base_prefix != "/usr":
    headers = sysconfig.get_paths()["include"]
    link = target + "/include/" + os.path.basename(headers)
    shutil.rmtree(link, ignore_errors=True)
    os.symlink(headers, link)
    for library in glob.glob(sys.base_prefix + "/lib/libpython*"):
        os.symlink(library, target + "/lib/" + os.path.basename(library))

# The scripts of this Python's packages must see what a step installs.
for prefix in (sys.prefix, sys.base_prefix):
    shebang = re.compile(b"#! ?" + re.escape(prefix.encode()) + rb"/bin/python[\d.]*$")
    for script in glob.glob(prefix + "/bin/*"):
        name = os.path.basename(script)
        copy = target + "/bin/" + name
        if os.path.lexists(copy) or not os.path.isfile(script) or not os.access(script, os.R_OK):
            continue
        with open(script, "rb") as old:
            if shebang.match(old.readline(200)) and shutil.which(name) == script:
                if prefix == "/usr" and os.path.islink(script):
                    continue  # it finds its modules beside the real file
                with open(copy, "wb") as new:
                    new.write(b"#!" + target.encode() + b"/bin/python\n" + old.read())
                os.chmod(copy, 0o755)

# pip may install no other version of what conda, an axis or packages.apt gave.
from_apt = set()
for package in given_apt:
    for listing in glob.glob("/var/lib/dpkg/info/%s[.:]*list" % package.partition(":")[0]):
        with open(listing, errors="replace") as paths:
            from_apt.update(paths.read().splitlines())
pins = {}
for directory in site.getsitepackages():
    for path in glob.glob(directory + "/*-info"):
        found = re.match(r"([\w.]+)-(\d[\w.!+]*?)(-py.*)?\.(dist|egg)-info$", os.path.basename(path))
        if found:
            name = re.sub(r"[-_.]+", "-", found.group(1)).lower()
            from_conda = path.startswith(("/opt/conda/", "/opt/python/"))
            is_given = from_conda or path in from_apt or name in given_pip
            pins.setdefault(name, found.group(2) if is_given else None)
with open(target + "/given.txt", "w") as constraints:
    for name, version in sorted(pins.items()):
        if version and name not in ("pip", "setuptools", "wheel"):
            constraints.write("%s==%s\n" % (name, version))
with open(target + "/pip.conf", "w") as settings:
    settings.write("[install]\nconstraint = %s\n" % constraints.name)
open(target + "/ready", "w").close()
PYTHON
