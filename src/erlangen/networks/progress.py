"""A progress bar for a step that has no tasks to count."""

from collections.abc import Callable
from typing import TypeVar

from .._parallel import seeded_map

Result = TypeVar("Result")


def stage(call: Callable[[], Result], description: str, progress: bool) -> Result:
    """Return ``call()``, run in this process, under a bar if `progress` is set."""
    return seeded_map(
        lambda *_: call(), [None], rng=0, n_jobs=1, progress=progress, description=description
    )[0]
