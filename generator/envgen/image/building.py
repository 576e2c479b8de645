"""Building a tree of steps: each once, side by side, and the longest branch first."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager

from envgen.concurrency import exclusive, threads
from envgen.engine import images
from envgen.engine.builder import Builder
from envgen.errors import EnvgenError
from envgen.image import context
from envgen.image.feed import Feed, feeding
from envgen.image.steps import Step
from envgen.lock import bases
from envgen.lock.supply import Supply


def build_tree(
    finals: Collection[Step], supply: Supply, then: Callable[[Step], object]
) -> dict[Step, EnvgenError]:
    """Build the final steps, calling `then` for each. Return what kept the others from it."""
    engine = supply.engine
    children: dict[Step | None, list[Step]] = defaultdict(list)
    below: dict[Step, int] = defaultdict(int)  # the bytes that wait for a step
    for step in (missing := _missing(finals, supply)):
        children[step.parent if step.parent in missing else None].append(step)
        for above in step.chain():
            below[above] += step.size + 1
    builder = Builder(engine, supply.store, supply.progress)
    failures: dict[Step, EnvgenError] = {}

    def make(step: Step, feed: Feed) -> None:
        _build(step, supply, builder, feed)
        if step.kind == "image":
            then(step)

    in_order = sorted(missing, key=below.__getitem__, reverse=True)
    with feeding(in_order, supply) as feed, threads(engine.cpus + 1) as pool:
        ready = list(children[None])
        running: dict[Future[None], Step] = {}
        while ready or running:
            ready.sort(key=below.__getitem__)
            while ready and len(running) <= min(engine.cpus, 8):
                step = ready.pop()
                running[pool.submit(make, step, feed)] = step
            for ended in wait(running, return_when=FIRST_COMPLETED).done:
                step = running.pop(ended)
                try:
                    ended.result()
                    ready += children[step]
                except EnvgenError as error:
                    failures |= {final: error for final in finals if step in final.chain()}
    return failures


def _missing(finals: Collection[Step], supply: Supply) -> dict[Step, None]:
    missing: dict[Step, None] = {}
    for final in finals:
        for step in reversed(final.chain()):
            if step in missing or images.inspect(supply.engine, step.tag):
                break
            missing[step] = None
    return missing


def _build(step: Step, supply: Supply, builder: Builder, feed: Feed) -> None:
    engine = supply.engine
    if step.kind == "base" and step.base.image:
        bases.registry_image(engine, step.base, step.recipe.platform)
        return
    with exclusive(engine.settings.home, step.tag):
        if images.inspect(engine, step.tag):  # another process was quicker
            return
        folder = supply.store.temporary()
        with _shown(step, supply):
            context.write(step, folder, supply.store, feed.path_of)
            (folder / "Dockerfile").write_text(step.dockerfile())
            log = engine.settings.home / "logs" / f"{step.tag.replace(':', '-')}.log"
            builder.build(
                folder, step.tag, platform=step.recipe.platform, date=step.base.date, log=log
            )
        shutil.rmtree(folder)


@contextmanager
def _shown(step: Step, supply: Supply) -> Iterator[None]:
    name = f"{step.kind} {step.tag.partition(':')[2][:8]}"
    largest = sorted(step.files.values(), key=lambda file: -file.size)[:3]
    contents = f"{len(step.files)} files, {step.size / 2**20:.0f} MiB"
    what = (
        f"installing {contents} ({', '.join(f.name for f in largest)})" if largest else "setting up"
    )
    supply.progress.doing(name, what)
    outcome = "failed"
    try:
        yield
        outcome = "built"
    finally:
        supply.progress.done(name, outcome)
