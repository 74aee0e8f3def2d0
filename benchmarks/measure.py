"""Time and memory of one call."""

import time
import tracemalloc


def seconds(call):
    """Return the wall-clock time of a call."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def peak_memory(call):
    """Return the most bytes that a call holds at once, in Python objects and NumPy arrays."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
