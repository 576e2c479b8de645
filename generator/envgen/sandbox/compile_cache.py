"""The compile cache's volume: one for all of a project's environments, tests and shells.

watcher/cache.c fills it.
"""

import os

from envgen.engine import volumes
from envgen.engine.connection import Engine
from envgen.sandbox.job import Job
from envgen.util.files import digest

VOLUME_PREFIX = "envgen-cache-"


def ensure_volume(engine: Engine, job: Job) -> str:
    """Make the project's cache volume if it is missing, and return its name."""
    name = VOLUME_PREFIX + digest(engine.owner.home_id, os.getuid(), str(job.project.source))
    with volumes.held(engine, name, shared=True):  # which records its use
        volumes.create(engine, name, job.project.source)
    return name
