"""A spinner on standard error, for work of unknown length."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def reporting(description: str, wanted: bool) -> Iterator[None]:
    """Show that work goes on for as long as the block lasts, if that is `wanted`."""
    if not wanted:
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        progress.add_task(description)
        yield
