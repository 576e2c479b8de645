import subprocess
import sys
from pathlib import Path

from support import ROOT


def test_the_committed_dockerfiles_pass_hadolint():
    hadolint = Path(sys.executable).with_name("hadolint")
    done = subprocess.run([hadolint, *ROOT.glob("images/*/*")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
