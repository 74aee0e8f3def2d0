"""The largest inputs that the readers accept, each checked before memory is spent on it."""

from dataclasses import dataclass

from .._errors import InputError


@dataclass(frozen=True)
class _Limit:
    """An upper bound on a size, and what to do about a file that exceeds it."""

    most: int
    unit: str
    cure: str

    def check(self, size: int) -> None:
        """Raise `InputError` if `size` is over the bound."""
        if size > self.most:
            raise InputError(
                f"{size:,} {self.unit} are over the limit of {self.most:,}. {self.cure}"
            )


_USE_MEMORY = "Save points as .npy, which is memory-mapped, or a network as a sparse .npz."

# Parsing takes several times the size of the text, so these two keep within a workstation's memory.
TEXT_BYTES = _Limit(2**31, "bytes of text", _USE_MEMORY)
CELLS = _Limit(200_000_000, "cells", _USE_MEMORY)
# 8 GB in double precision.
VALUES = _Limit(1_000_000_000, "values", _USE_MEMORY)
MATLAB_BYTES = _Limit(8 * VALUES.most, "bytes", "Set key (--key) to the variable that you need.")
# A sparse matrix costs 8 bytes for each row, however few its entries.
SPARSE_SIDE = _Limit(200_000_000, "rows or columns", "Check the file's header, or take a part.")
# A node costs about 100 bytes even if it has no edge, and a short header can claim any number.
NODES = _Limit(20_000_000, "nodes", "Check the file's header, or take a part of the network.")
