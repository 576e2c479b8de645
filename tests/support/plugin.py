"""Running pytest on a user's project."""

import os
import subprocess
import sys


def run_pytest(folder, *arguments, status=0, env=None):
    command = [sys.executable, "-m", "pytest", "-q", "-pno:cacheprovider", *arguments]
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout
