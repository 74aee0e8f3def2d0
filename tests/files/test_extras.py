"""AnnData and NWB files, written by their own libraries."""

import sys
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import erlangen as er

COUNTS = np.random.default_rng(0).poisson(1, size=(6, 3)).astype("f4")


@pytest.mark.parametrize("store", [np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def test_anndata_keeps_its_cells_and_genes(tmp_path, monkeypatch, store):
    anndata = pytest.importorskip("anndata")
    cells = pd.DataFrame({"hour": np.arange(6) * 4}, list("abcdef"))
    genes = pd.DataFrame(index=["Per1", "Cry2", "Arntl"])
    data = anndata.AnnData(store(COUNTS), cells, genes, obsm={"X_pca": COUNTS[:, :2] / 2})
    data.layers["twice"], data.raw = store(2 * COUNTS), data
    path = tmp_path / "cells.h5ad"
    data.write_h5ad(path)
    for source in (path, data):
        cloud = er.read_point_cloud(source, time="hour")
        assert str(cloud) == "6 rows, 3 columns from 'X': Per1, Cry2, Arntl"
        assert_array_equal(cloud.points, COUNTS)
        assert (cloud.labels, cloud.times[-1]) == (tuple("abcdef"), 20)
        assert_array_equal(er.read_points(source, key="raw/X", columns="cry2"), COUNTS[:, [1]])
        assert_array_equal(er.read_points(source, key="layers/twice"), 2 * COUNTS)
        assert_array_equal(er.read_points(source, key="obsm/X_pca"), COUNTS[:, :2] / 2)
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(er.InputError, match="pip install anndata"):
        er.read_points(path)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    pynwb = pytest.importorskip("pynwb")
    file = pynwb.NWBFile("A session", "1", datetime(2024, 1, 1, tzinfo=UTC))
    timing = {"starting_time": 10.0, "rate": 2.0}
    series = pynwb.TimeSeries(name="lfp", data=COUNTS, unit="V", conversion=0.5, **timing)
    file.add_acquisition(series)
    file.add_unit(id=7, spike_times=[1.1, 1.2, 2.9], obs_intervals=[[1.0, 1.7], [1.7, 3.0]])
    file.add_unit(id=9, spike_times=[1.6], obs_intervals=[[1.0, 2.2]])
    path = tmp_path_factory.mktemp("nwb") / "session.nwb"
    with pynwb.NWBHDF5IO(path, "w") as io:
        io.write(file)
    return path


def test_an_nwb_series_comes_in_its_units_with_its_times(session):
    with pytest.raises(er.InputError, match=r"'acquisition/lfp' \(6, 3\), 'units' \(2 units"):
        er.read_points(session)
    cloud = er.read_point_cloud(session, key="lfp")
    assert cloud.key == "acquisition/lfp"
    assert_allclose(cloud.points, COUNTS / 2)
    assert_allclose(cloud.times, 10 + np.arange(6) / 2)
    assert_array_equal(er.read_points(session, key="acquisition/lfp/data"), COUNTS)


def test_spikes_are_counted_in_the_bins_that_were_observed(session):
    with pytest.raises(er.InputError, match="--bin-width"):
        er.read_points(session, key="units")
    cloud = er.read_point_cloud(session, bin_width=0.5)
    assert_array_equal(cloud.points, [[2, 0], [0, 1], [0, np.nan], [1, np.nan]])
    assert (cloud.columns, cloud.times.tolist()) == (("7", "9"), [1.25, 1.75, 2.25, 2.75])
    with pytest.raises(er.InputError, match="wider"):
        er.read_points(session, bin_width=1e-12)
