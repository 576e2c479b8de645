"""Which of the files that a matrix names may be read."""

from pathlib import Path

from envgen.consent import Consent, Grant
from envgen.matrix.lock_location import is_builtin
from envgen.model import HostPath
from envgen.util import checkouts


class NamedFiles:
    """Notes each path outside the checkout, so that consent is asked for all of them at once."""

    def __init__(self, matrix_file: Path) -> None:
        directory = Path() if is_builtin(matrix_file) else matrix_file.parent
        self.checkout = checkouts.root_of(directory)
        self.outside: dict[HostPath, None] = {}

    def may_read(self, named: HostPath) -> bool:
        """A caller that is told no goes on without the file. The command is refused later."""
        if named.path.is_relative_to(self.checkout):
            return True
        self.outside[named] = None
        return Consent(self.checkout).allows(Grant("read", str(named.path)))

    def require_consent(self) -> None:
        Consent(self.checkout).require(Grant("read", str(each.path)) for each in self.outside)
