"""Thread limits and the seeded map."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import joblib
import numpy as np
import pytest
import threadpoolctl

from erlangen._parallel import seeded_map, single_threaded_blas


def blas_threads():
    pools = threadpoolctl.threadpool_info()
    return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}


def allow(limits):
    """Set limits from a thread that ends, since threadpoolctl obeys only one living thread."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(threadpoolctl.threadpool_limits, limits, "blas").result()


@pytest.fixture
def two_threads():
    before = blas_threads()
    allow(2)
    if blas_threads() != {2}:
        pytest.skip("this BLAS has no limit for the whole process")
    yield
    allow(max(before))


def test_a_block_limits_blas_and_tells_what_was_allowed(two_threads):
    with single_threaded_blas() as outer:
        with single_threaded_blas() as inner:
            pass
        assert (outer, inner, blas_threads()) == (2, 1, {1})
    assert blas_threads() == {2}


def test_overlapping_blocks_leave_blas_as_it_was(two_threads):
    first_in, second_in, first_out = Event(), Event(), Event()

    def block(entered, leave):
        with single_threaded_blas():
            entered.set()
            assert leave.wait(10)

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(block, first_in, second_in)
        assert first_in.wait(10)
        second = pool.submit(block, second_in, first_out)
        first.result()
        first_out.set()
        second.result()
    assert blas_threads() == {2}


@pytest.mark.parametrize("backend", ["multiprocessing", "threading"])
def test_every_backend_gives_the_serial_result(backend):
    # A function that workers can import: np.full(shape, generator) holds the task's generator.
    def draws(results):
        return [result[0].random() for result in results]

    serial = draws(seeded_map(np.full, [1, 1, 1], rng=0, n_jobs=1))
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert draws(seeded_map(np.full, [1, 1, 1], rng=0)) == serial
    assert len(set(serial)) == 3
