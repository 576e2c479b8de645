"""The lock's downloads in a shell, where nothing is recorded."""

from envgen.downloads.recorder import Recorder, user_of
from envgen.downloads.session import DownloadSession
from envgen.fetch.store import Store
from envgen.sandbox.config import Sandbox


def replay_session(sandbox: Sandbox) -> DownloadSession | None:
    """Make a session if the lock holds any of the project's downloads, or must."""
    job, engine = sandbox.job, sandbox.engine
    store = Store(engine.settings, engine.owner.scratch)
    recorder = Recorder(job.matrix, job.downloads, store, locked=sandbox.options.locked)
    user = user_of(job.matrix, job.environment)
    if not (recorder.locked or recorder.has_recorded(user)):
        return None
    return DownloadSession(recorder, user, sandbox.secrets().mask, in_shell=True)
