"""Keeping BLAS to one thread, and a seeded map whose result does not depend on where it runs."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from ._errors import InputError
from ._random import as_generator
from ._typing import Seed

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOWERING = threading.Lock()  # Or a block could take another's limit for the count to restore.


@contextmanager
def single_threaded_blas() -> Iterator[int]:
    """Keep BLAS and OpenMP to one thread, and yield the number that BLAS was allowed before.

    A block restores only the pools that it lowered itself, so blocks may overlap in any order,
    whether a library's limit belongs to the process or to the thread. A block that starts inside
    another yields 1, since the cores are spoken for, and shares that block's limit while it lasts.
    """
    pools = _thread_pools(len(sys.modules))
    with _LOWERING:
        allowed = [(pool, pool.num_threads or 1) for pool in pools.lib_controllers]
        busy = pools.select(filepath=[pool.filepath for pool, count in allowed if count > 1])
        limit = busy.limit(limits=1)
    with limit:
        blas = (count for pool, count in allowed if pool.user_api == "blas")
        yield max(blas, default=os.cpu_count() or 1)


def seeded_map(
    function: Callable[[Item, np.random.Generator], Result],
    items: Iterable[Item],
    *,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool = False,
    description: str = "Resampling",
) -> list[Result]:
    """Return ``[function(item, generator) for item in items]``, computed through joblib.

    Every task has its own random stream and runs on one BLAS thread, so the result is the same
    for any `n_jobs` and any backend, and when a cluster runs a lost task again.

    Parameters
    ----------
    function : callable
        Takes an item and a `numpy.random.Generator`. It must not change shared state.
    items : iterable
        One item for each task.
    rng : int, SeedSequence or Generator, optional
        The source of the tasks' seeds.
    n_jobs : int, optional
        The number of workers, -1 for all. The default follows `joblib.parallel_config`.
    progress : bool
        Whether to draw a progress bar on standard error.
    description : str
        The label of the progress bar.
    """
    if n_jobs == 0:
        raise InputError("n_jobs cannot be 0; give a number of workers, or -1 for all cores.")
    tasks = list(items)
    # Drawn rather than spawned from `rng`: spawning would alter a caller's SeedSequence.
    entropy = as_generator(rng).integers(2**63, size=2).tolist()
    seeds = np.random.SeedSequence(entropy).spawn(len(tasks))
    calls = [(function, item, seed) for item, seed in zip(tasks, seeds, strict=True)]
    with single_threaded_blas():
        results: Iterable[Result]
        if n_jobs == 1:
            # The Dask backend ignores n_jobs, and would send a task's inner loop to the cluster.
            results = (_run(*call) for call in calls)
        else:
            from joblib.parallel import Parallel, delayed, get_active_backend

            streams = get_active_backend()[0].supports_return_generator
            parallel = Parallel(n_jobs, return_as="generator" if streams else "list")
            results = parallel(delayed(_run)(*call) for call in calls)
        if progress:
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            results = track(results, description, total=len(tasks), console=console)
        return list(results)


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Find the loaded thread pools. That takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


def _run(
    function: Callable[[Item, np.random.Generator], Result],
    item: Item,
    seed: np.random.SeedSequence,
) -> Result:
    """Run one task, perhaps in a worker that has not limited its threads."""
    with single_threaded_blas():
        return function(item, np.random.default_rng(seed))
