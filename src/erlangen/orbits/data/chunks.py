"""The door: check an array of points, and walk its rows in pieces of bounded size.

NumPy arrays, memory maps and Dask arrays all pass through here, and none is copied whole.
"""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np

from ..._errors import InputError
from ..._typing import Array

Result = TypeVar("Result")

_PIECE_ROWS = 2**15
_PIECE_ENTRIES = 2**21


def is_lazy(rows: Any) -> bool:
    """Whether the rows are a Dask array."""
    return hasattr(rows, "map_blocks") and hasattr(rows, "to_delayed")


def as_rows(points: Any, name: str = "points") -> Any:
    """Return a real array of shape (N, n) that shares the memory of the input where it can."""
    if hasattr(points, "toarray"):
        raise InputError(f"The {name} are a sparse matrix; pass points.toarray().")
    if np.ma.is_masked(points):
        raise InputError(f"The {name} have masked entries; remove those rows or fill them in.")
    if is_lazy(points):
        if math.isnan(sum(points.shape)):
            raise InputError(f"The {name} have no known shape; call compute_chunk_sizes() first.")
        rows = points
    else:
        try:
            rows = np.asarray(points)
            rows = rows.astype(float) if rows.dtype.kind in "OSU" else rows
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The {name} must be numbers in rows of equal length, with no column of labels "
                f"and no missing value ({error})."
            ) from error
    if rows.dtype.kind not in "biuf":
        cure = " Put real and imaginary parts side by side." if rows.dtype.kind == "c" else ""
        raise InputError(f"The {name} must be real numbers, not {rows.dtype}.{cure}")
    if rows.ndim < 2 or 0 in rows.shape[1:]:
        raise InputError(
            f"The {name} must have shape (N, n), with a row for each point; got {rows.shape}."
        )
    if is_lazy(rows):
        rows = rows.rechunk({0: "auto"} | dict.fromkeys(range(1, rows.ndim), -1))
    return rows.reshape(len(rows), math.prod(rows.shape[1:]))


def column_names(points: Any) -> tuple[str, ...]:
    """Return the distinct column names of a data frame, or none."""
    columns = getattr(points, "columns", None)
    names = () if columns is None else tuple(map(str, columns))
    return names if len(set(names)) == len(names) else ()


def column_order(points: Any, wanted: tuple[str, ...]) -> list[int] | None:
    """Return where the wanted columns stand, if the points have just those in another order."""
    names = column_names(points)
    if names == wanted or sorted(names) != sorted(wanted):
        return None
    return [names.index(name) for name in wanted]


def check_finite(block: Array, numbers: Array | range) -> None:
    """Raise for the first entry that is not finite; `numbers` are the rows' own indices."""
    if block.dtype.kind == "f" and not np.isfinite(block).all():
        row, column = np.argwhere(~np.isfinite(block))[0]
        kind = "NaN" if np.isnan(block[row, column]) else "an infinite value"
        raise InputError(
            f"The points hold {kind} at row {numbers[row]}, column {column} (counted from 0). "
            "Remove such rows or fill them in."
        )


def as_points(points: Any, name: str = "points") -> Array:
    """Return the points as a finite float array in memory, shape (N, n) with N > 0."""
    rows = np.asarray(as_rows(points, name), dtype=float)
    if not len(rows):
        raise InputError(f"There are no {name}.")
    check_finite(rows, range(len(rows)))
    return rows


def take(rows: Any, numbers: Array) -> Array:
    """Return some rows in memory, checked; `numbers` are increasing."""
    block = np.asarray(rows[numbers])
    check_finite(block, numbers)
    return block


def pieces(count: int, width: int) -> list[slice]:
    """Cut `count` rows of a given width, so that a floating-point copy of a piece is small."""
    size = max(_PIECE_ENTRIES // width, 1)
    return [slice(start, start + size) for start in range(0, count, size)]


def _piece_size(rows: Any) -> int:
    return int(np.clip(_PIECE_ENTRIES // rows.shape[1], 64, _PIECE_ROWS))


def _apply(function: Callable[[Array], Result], block: Array, offset: int, start: int) -> Result:
    piece = block[start : start + _piece_size(block)]
    check_finite(piece, range(offset + start, offset + start + len(piece)))
    return function(piece)


def _walk(function: Callable[[Array], Result], block: Array, offset: int) -> Iterator[Result]:
    for start in range(0, len(block), _piece_size(block)):
        yield _apply(function, block, offset, start)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _walk_in_threads(function: Callable[[Array], Result], rows: Array) -> Iterator[Result]:
    """Walk with as many threads as BLAS may use, while BLAS itself keeps to one."""
    starts = range(0, len(rows), _piece_size(rows))
    if len(starts) <= 2:
        yield from _walk(function, rows, 0)
        return
    pools = _thread_pools()
    workers = max((pool["num_threads"] for pool in pools.info()), default=os.cpu_count())
    with pools.limit(limits=1), ThreadPoolExecutor(workers) as threads:
        yield from threads.map(lambda start: _apply(function, rows, 0, start), starts)


def map_rows(function: Callable[[Array], Array], rows: Any, shape: tuple[int, ...]) -> Any:
    """Apply a row-wise function whose rows have a given shape. Dask arrays stay lazy."""

    def gather(results: Iterator[Array], size: int) -> Array:
        whole, start = np.empty((size, *shape)), 0
        for result in results:
            whole[start : start + len(result)] = result
            start += len(result)
        return whole

    def on_block(block: Array, block_info: Any = None) -> Array:
        offset = block_info[0]["array-location"][0][0]
        return gather(_walk(function, block, offset), len(block))

    if not is_lazy(rows):
        return gather(_walk_in_threads(function, rows), len(rows))
    chunks = (rows.chunks[0], *((size,) for size in shape))
    meta = np.empty((0, *shape))
    return rows.map_blocks(on_block, chunks=chunks, drop_axis=[] if shape else [1], meta=meta)


def sum_rows(function: Callable[[Array], tuple[Array, Array]], rows: Any) -> tuple[Array, Array]:
    """Apply a function that gives a summand and a value for each row; add and join them."""

    def gather(results: Any) -> tuple[Array, Array]:
        total: Any = 0.0
        values = [np.empty(0)]
        for summand, piece in results:
            total = total + summand
            values.append(piece)
        return total, np.concatenate(values)

    if not is_lazy(rows):
        return gather(_walk_in_threads(function, rows))
    import dask

    shared = dask.delayed(function)  # one node of the graph, and not a copy in every task
    on_block = dask.delayed(lambda *arguments: gather(_walk(*arguments)))
    blocks = zip(rows.to_delayed().ravel(), np.cumsum([0, *rows.chunks[0]]).tolist(), strict=False)
    return gather(dask.compute(*(on_block(shared, block, offset) for block, offset in blocks)))
