"""The order in which environments run, and the cores that each step gets.

Environments with the same compiler and flags compile the same things. So one of each such group
builds first, and the others build once it has filled the compile cache.
"""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager

from envgen.sandbox.gpus import Gpu
from envgen.sandbox.resources import ResourcePool
from envgen.util.concurrency import cancellable, stop_if_interrupted, threads
from envgen.util.cores import CoreBudget


class Scheduler:
    def __init__(
        self, groups: Mapping[str, str], pool: ResourcePool, memory: int | None, cores: CoreBudget
    ) -> None:
        """Schedule environments. `groups` has the group of each, the longest environment first."""
        self._groups, self._pool, self._memory, self._cores = groups, pool, memory, cores
        self._changed = threading.Condition()
        self._order = _one_of_each_group_first(groups)
        self._awaited = set(groups)  # their images are still being made
        self._ready: set[str] = set()
        self._unfinished = Counter(groups.values())
        self._started: set[str] = set()
        self._claimed: set[str] = set()
        self._built = {group: threading.Event() for group in self._unfinished}

    @contextmanager
    def running(self, test: Callable[[str, Gpu | None], object]) -> Iterator[None]:
        """Call `test` for each environment that the block admits, several at a time."""
        with threads(self._pool.parallel) as pool:
            workers: list[Future[None]] = []
            try:
                workers += [pool.submit(self._work, test) for _ in range(self._pool.parallel)]
                yield
            except BaseException:
                self._abandon()
                raise
            self.drop(set(self._awaited))
            for worker in workers:
                worker.result()

    def admit(self, names: Collection[str]) -> None:
        """These environments have their images."""
        with self._changed:
            self._ready |= self._awaited.intersection(names)
            self._awaited.difference_update(names)
            self._changed.notify_all()

    def drop(self, names: Collection[str]) -> None:
        """These environments will have no image."""
        with self._changed:
            for name in self._awaited.intersection(names):
                self._awaited.remove(name)
                self._unfinished[self._groups[name]] -= 1
            self._changed.notify_all()

    def jobs(self, *, weight: int = 1) -> int:
        """Give the share for a step that starts now. It grows as the last environments end."""
        with self._changed:
            if self._awaited:  # image builds have the other cores
                return self._pool.jobs(len(self._groups), self._memory)
            active = sum(
                count if self._built[group].is_set() else min(count, 1)
                for group, count in self._unfinished.items()
            )
        return self._pool.jobs(active, self._memory, weight=weight)

    @contextmanager
    def holding_cores(self) -> Iterator[None]:
        """Keep image builds off one environment's share of the cores."""
        with self._cores.for_test(self._pool.jobs(len(self._groups), self._memory)):
            yield

    @contextmanager
    def building(self, name: str, waiting: Callable[[], object]) -> Iterator[int]:
        """Wait until an environment may build, and give its share of the cores."""
        group = self._groups[name]
        built = self._built[group]
        with self._changed:
            first = group not in self._claimed
            self._claimed.add(group)
            awaited = first and self._unfinished[group] > 1
        if not first and not built.is_set():
            waiting()
            with cancellable(built.set):
                built.wait()
        try:
            # A core that falls idle during this build would be lost to all that wait for it.
            yield self.jobs(weight=2 if awaited else 1)
        finally:
            with self._changed:
                built.set()
                self._changed.notify_all()

    def _work(self, test: Callable[[str, Gpu | None], object]) -> None:
        while name := self._take():
            group = self._groups[name]
            try:
                with self._pool.slot() as gpu:
                    test(name, gpu)
            except BaseException:
                self._abandon()
                raise
            finally:
                with self._changed:
                    self._unfinished[group] -= 1
                    if group not in self._claimed:  # it never built, so another goes first
                        self._started.discard(group)
                    self._changed.notify_all()

    def _take(self) -> str | None:
        """Wait for the next environment to test. None once there will be no more."""
        with self._changed:
            while self._ready or self._awaited:
                stop_if_interrupted()
                if name := self._next():
                    self._ready.remove(name)
                    self._started.add(self._groups[name])
                    return name
                self._changed.wait(0.1)
        return None

    def _next(self) -> str | None:
        """Choose the first that need not wait, or one that must if no image needs its cores."""
        ready = [name for name in self._order if name in self._ready]
        free = [name for name in ready if not self._would_wait(self._groups[name])]
        return next(iter(free if free or self._awaited else ready), None)

    def _would_wait(self, group: str) -> bool:
        return group in self._started and not self._built[group].is_set()

    def _abandon(self) -> None:
        with self._changed:
            self._awaited.clear()
            self._ready.clear()
            self._changed.notify_all()


def _one_of_each_group_first(groups: Mapping[str, str]) -> list[str]:
    firsts: dict[str, str] = {}
    for name, group in groups.items():
        firsts.setdefault(group, name)
    others = [name for name, group in groups.items() if firsts[group] != name]
    return [*firsts.values(), *others]
