"""Walk the rows of an array in dense pieces of bounded size.

NumPy arrays, memory maps, sparse and Dask arrays all pass through here, and none is copied whole.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from ..._errors import InputError
from ..._parallel import single_threaded_blas
from ..._typing import Array

Result = TypeVar("Result")

_PIECE_ROWS = 2**13
_PIECE_ENTRIES = 2**21


def is_lazy(rows: Any) -> bool:
    """Whether the rows are a Dask array."""
    return hasattr(rows, "map_blocks") and hasattr(rows, "to_delayed")


def is_sparse(rows: Any) -> bool:
    """Whether the rows are a SciPy sparse array or matrix."""
    return hasattr(rows, "tocsr")


def check_finite(block: Array, numbers: Array | range, *, missing: bool = True) -> None:
    """Raise for the first infinity, or NaN unless values may be `missing`.

    `numbers` are the rows' own indices.
    """
    if block.dtype.kind != "f" or np.isfinite(block).all():
        return
    for row, column in np.argwhere(np.isinf(block) if missing else ~np.isfinite(block))[:1]:
        kind = "NaN" if np.isnan(block[row, column]) else "an infinite value"
        raise InputError(
            f"The points hold {kind} at row {numbers[row]}, column {column} (counted from 0). "
            + ("Write NaN for a missing value." if missing else "Remove such rows or fill them in.")
        )


def take(rows: Any, numbers: Array | range) -> Array:
    """Return some rows as a checked, dense array in memory; `numbers` are increasing."""
    block = rows[numbers.start : numbers.stop] if isinstance(numbers, range) else rows[numbers]
    block = _dense(block.compute() if is_lazy(block) else block)
    check_finite(block, numbers)
    return block


def _dense(block: Any) -> Array:
    return block.toarray() if is_sparse(block) else np.asarray(block)


def pieces(count: int, width: int) -> list[slice]:
    """Cut `count` rows of a given width, so that a floating-point copy of a piece is small."""
    size = min(max(_PIECE_ENTRIES // width, 1), _PIECE_ROWS)
    return [slice(start, start + size) for start in range(0, count, size)]


def _apply(function: Callable[[Array], Result], block: Any, offset: int, some: slice) -> Result:
    piece = _dense(block[some])
    check_finite(piece, range(offset + some.start, offset + some.stop))
    return function(piece)


def _walk(function: Callable[[Array], Result], block: Any, offset: int) -> Iterator[Result]:
    return (_apply(function, block, offset, some) for some in pieces(*block.shape))


def _walk_in_threads(function: Callable[[Array], Result], rows: Any) -> Iterator[Result]:
    """Walk with as many threads as BLAS may use, while BLAS itself keeps to one."""
    parts = pieces(*rows.shape)
    if len(parts) <= 2:
        yield from _walk(function, rows, 0)
        return
    with single_threaded_blas() as workers, ThreadPoolExecutor(workers) as threads:
        yield from threads.map(lambda some: _apply(function, rows, 0, some), parts)


def map_rows(function: Callable[[Array], Array], rows: Any, shape: tuple[int, ...]) -> Any:
    """Apply a row-wise function whose rows have a given shape. Dask arrays stay lazy."""

    def gather(results: Iterator[Array], size: int) -> Array:
        whole, start = np.empty((size, *shape)), 0
        for result in results:
            whole[start : start + len(result)] = result
            start += len(result)
        return whole

    def on_block(block: Any, block_info: Any = None) -> Array:
        offset = block_info[0]["array-location"][0][0]
        return gather(_walk(function, block, offset), block.shape[0])

    if not is_lazy(rows):
        return gather(_walk_in_threads(function, rows), rows.shape[0])
    chunks = (rows.chunks[0], *((size,) for size in shape))
    meta = np.empty((0, *shape))
    return rows.map_blocks(on_block, chunks=chunks, drop_axis=[] if shape else [1], meta=meta)


def sum_rows(function: Callable[[Array], tuple[Array, Array]], rows: Any) -> tuple[Array, Array]:
    """Apply a function that gives a summand and values for each row; add and join them."""

    def gather(results: Any) -> tuple[Array, Array]:
        total: Any = 0.0
        values = []
        for summand, piece in results:
            total = total + summand
            values.append(piece)
        return total, np.concatenate(values)

    if not is_lazy(rows):
        return gather(_walk_in_threads(function, rows))
    import dask

    shared = dask.delayed(function)  # one node of the graph, and not a copy in every task
    on_block = dask.delayed(lambda *arguments: gather(_walk(*arguments)))
    sizes = rows.chunks[0]
    blocks = zip(rows.to_delayed().ravel(), np.cumsum([0, *sizes]).tolist(), sizes, strict=False)
    tasks = [on_block(shared, block, offset) for block, offset, size in blocks if size]
    return gather(dask.compute(*tasks))
