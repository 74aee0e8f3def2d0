"""Resampling on a real Dask cluster on loopback."""

import os

import joblib
import pytest
from numpy.testing import assert_array_equal

import erlangen as er

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


@pytest.fixture(scope="module")
def graphs():
    return [er.datasets.krioukov_graph(60, 6, rng=seed) for seed in range(6)]


@pytest.mark.parametrize("method", ["split", "helgason"])
def test_compare_gives_the_local_result(client, graphs, method):
    local = er.compare(*graphs[:2], method, n_resamples=29, rng=1)
    with joblib.parallel_config(backend="dask"), distributed.get_task_stream(client) as stream:
        remote = er.compare(*graphs[:2], method, n_resamples=29, rng=1)
    assert stream.data
    assert remote.aspects == local.aspects
    assert_array_equal(remote.null_distribution, local.null_distribution)


def test_compare_groups_gives_the_local_result(client, graphs):
    options = {"matched": True, "n_resamples": 99, "rng": 1}
    local = er.compare_groups(graphs[:3], graphs[3:], **options)
    with joblib.parallel_config(backend="dask"), distributed.get_task_stream(client) as stream:
        remote = er.compare_groups(graphs[:3], graphs[3:], **options)
    assert stream.data
    assert_array_equal(remote.null_distribution, local.null_distribution)
    assert_array_equal(remote.edge_pvalues, local.edge_pvalues)


def test_compare_many_survives_the_death_of_a_worker(client, graphs, tmp_path):
    marker = tmp_path / "died"

    class DieOnce(distributed.WorkerPlugin):
        """End the first worker that starts a second task, with that task in hand."""

        started = 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing"
            if self.started == 2 and not marker.exists():
                marker.touch()
                os._exit(1)

    local = er.compare_many(graphs, rng=2)
    client.register_plugin(DieOnce())
    with joblib.parallel_config(backend="dask"):
        remote = er.compare_many(graphs, rng=2)
    assert marker.exists()
    assert_array_equal(remote.pvalues, local.pvalues)
    assert_array_equal(remote.distances, local.distances)
