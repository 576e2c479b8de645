#!/bin/bash
# ask-backend BACKEND [BACKEND_PATH...]
# Calls the hooks of PEP 517 that build nothing. Prints, as JSON, the requirements that are not
# installed, and a module that could not be imported.
# shellcheck disable=SC2086 # it is a list of names
unset $ENVGEN_DOWNLOAD_VARIABLES
exec python - "$@" 3>&1 >/dev/null 2>&1 <<'PYTHON'
import email, functools, glob, importlib, json, os, sys, tempfile

wanted = []
answer = {"requirements": [], "module": ""}


def note_missing(requirements):
    if not requirements or sys.version_info < (3, 8):
        return
    from importlib import metadata

    # setuptools refuses to load once pip has been imported.
    from pip._vendor.packaging.requirements import Requirement

    for text in requirements:
        requirement = Requirement(text)
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            try:
                metadata.version(requirement.name)
            except metadata.PackageNotFoundError:
                answer["requirements"].append(text)


sys.path[:1] = [os.path.abspath(path) for path in sys.argv[2:]]
try:
    module, _, attributes = sys.argv[1].partition(":")
    backend = functools.reduce(getattr, filter(None, attributes.split(".")), importlib.import_module(module))
    wanted = list(getattr(backend, "get_requires_for_build_wheel", list)())
    with tempfile.TemporaryDirectory() as directory:
        backend.prepare_metadata_for_build_wheel(directory)
        for path in glob.glob(directory + "/*/METADATA"):
            with open(path, "rb") as file:
                wanted += email.message_from_binary_file(file).get_all("Requires-Dist", ())
except BaseException as error:  # a project may catch a failed import, and give up in its own words
    while error and not (isinstance(error, ImportError) and error.name):
        error = error.__cause__ or error.__context__
    answer["module"] = error.name if error else ""
note_missing(wanted)
with os.fdopen(3, "w") as output:
    json.dump(answer, output)
PYTHON
