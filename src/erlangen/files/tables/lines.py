"""The lines of a text, tested and taken in bulk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from ..._typing import Array
from .grid import matches

_BLOCK_BYTES = 2**18  # Searched at a time, so that the comparison stays in cache.


@dataclass(frozen=True, eq=False)
class Lines:
    """UTF-8 text in which every line ends with a line feed, and none holds a carriage return."""

    data: bytes
    offsets: Array  # (count + 1,) where each line starts, and where the last ends

    @classmethod
    def of(cls, data: bytes) -> Self:
        """Find the lines of a text with any line ends."""
        if not data.isascii():
            data.decode()  # Raises unless it is UTF-8, which Arrow takes on trust.
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not data.endswith(b"\n"):
            data += b"\n"
        codes = np.frombuffer(data, np.uint8)
        ends = [
            start + 1 + np.flatnonzero(codes[start : start + _BLOCK_BYTES] == ord("\n"))
            for start in range(0, len(codes), _BLOCK_BYTES)
        ]
        return cls(data, np.concatenate([[0], *ends]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, at: int) -> str:
        return self.data[self.offsets[at] : self.offsets[at + 1]].decode().lstrip(" ")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def first(self, count: int) -> Self:
        """Return the first lines."""
        return type(self)(self.data[: self.offsets[count]], self.offsets[: count + 1])

    @property
    def array(self) -> pa.Array:
        """The lines as strings that share the text's memory."""
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)

    def matching(self, pattern: str, initials: str) -> Array:
        """Tell which lines match a pattern. Only those that start with one of `initials` can."""
        is_initial = np.zeros(256, bool)
        is_initial[list(initials.encode())] = True
        found = is_initial.take(self._initials)
        if found.any():
            found[found] = matches(self.array.filter(found), f"(?:{pattern})\n")
        return found

    @cached_property
    def _initials(self) -> Array:
        return np.frombuffer(self.data, np.uint8).take(self.offsets[:-1])

    def joined(self, kept: Array) -> pa.Buffer:
        """Return a copy of some lines, in Arrow's own memory.

        Arrow's threads may let go of a text after their call has returned. Were it Python's memory,
        that would take the GIL, and abort an interpreter that is exiting.
        """
        edges = np.flatnonzero(np.diff(kept, prepend=False, append=False))
        runs = self.offsets[edges].reshape(-1, 2)
        buffer = pa.allocate_buffer(np.diff(runs).sum())
        source, target = memoryview(self.data), pa.FixedSizeBufferWriter(buffer)
        for start, end in runs.tolist():
            target.write(source[start:end])
        return buffer
