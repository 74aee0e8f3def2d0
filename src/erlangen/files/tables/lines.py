"""The lines of a text as an Arrow array, so that comments and empty rows are dropped in bulk."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from ..._typing import Array
from .delimited import COMMENT_MARKS, is_comment
from .grid import matches

_MARK_BYTES = "".join(COMMENT_MARKS).encode()


@dataclass(frozen=True, eq=False)
class Lines:
    """Lines that end at a line feed, or at the end of the text."""

    data: bytes
    offsets: Array  # (count + 1,) where each line starts, and where the last ends

    @classmethod
    def of(cls, data: bytes) -> Self:
        """Find the lines of a text that is not empty."""
        feeds = np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))
        return cls(data, np.concatenate([[0], feeds + 1, [len(data)]]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def starting_with(self, characters: bytes) -> Array:
        """Tell which lines start with one of some characters."""
        is_wanted = np.zeros(256, bool)
        is_wanted[list(characters)] = True
        return is_wanted[np.frombuffer(self.data, np.uint8)[self.offsets[:-1]]]

    def comments(self, separator: str, width: int) -> Array:
        """Tell which lines are comments in a table."""
        found = self.starting_with(_MARK_BYTES)
        for at in np.flatnonzero(found).tolist():
            text = self.data[self.offsets[at] : self.offsets[at + 1]].decode().rstrip("\r\n")
            found[at] = "\r" not in text and is_comment(text, separator, width)
        return found

    def blanks(self, separator: str, *, fewest_cells: int = 1) -> Array:
        """Tell which lines hold nothing but empty cells."""
        found = self.starting_with(f' \t\r\n"{separator}'.encode())
        if found.any():
            cell = r'[ \t]*(""[ \t]*)?'
            pattern = rf"{cell}({re.escape(separator)}{cell}){{{fewest_cells - 1},}}\r?\n?"
            found[found] = matches(self._take(found), pattern)
        return found

    def joined(self, kept: Array) -> pa.Buffer:
        """Return a copy of some lines, in Arrow's own memory.

        Arrow's threads may let go of a text after their call has returned. Were it Python's memory,
        that would take the GIL, and abort an interpreter that is exiting.
        """
        size = np.diff(self.offsets)[kept].sum()
        return pa.concat_arrays([self._take(kept)]).buffers()[2].slice(0, size)

    def _take(self, kept: Array) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_binary(), len(self), buffers).filter(kept)
