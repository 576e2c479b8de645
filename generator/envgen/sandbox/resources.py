"""The engine's cores, memory and GPUs, shared among the environments that run on it."""

import queue
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from envgen.engine.connection import Engine
from envgen.sandbox.gpus import Gpu

GIB = 2**30
_PER_ENVIRONMENT = 2 * GIB
_PER_JOB = GIB


class ResourcePool:
    def __init__(
        self, engine: Engine, count: int, *, parallel: int | None = None, gpus: Sequence[Gpu] = ()
    ) -> None:
        """Divide the engine's resources among `count` environments."""
        self._engine = engine
        self._idle: queue.SimpleQueue[Gpu | None] = queue.SimpleQueue()
        bearable = min(engine.cpus, engine.memory // _PER_ENVIRONMENT)
        self.parallel = max(1, min(parallel or bearable, len(gpus) or count, count))
        for number in range(self.parallel):
            self._idle.put(gpus[number] if gpus else None)

    @contextmanager
    def slot(self) -> Iterator[Gpu | None]:
        """Take one of `parallel` slots, with a GPU of its own if there are any."""
        gpu = self._idle.get()
        try:
            yield gpu
        finally:
            self._idle.put(gpu)

    def jobs(self, active: int = 1, memory: int | None = None, *, weight: int = 1) -> int:
        """Count the parallel jobs for one of `active` environments, which takes `weight` shares."""
        running = max(1, min(self.parallel, active))
        cores = min(self._engine.cpus, weight * -(-self._engine.cpus // running))
        return max(1, min(cores, (memory or self._engine.memory // running) // _PER_JOB))
