"""The commands with --all."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import erlangen as er


def test_each_row_gets_its_orbit_and_new_rows_do_too(erlangen):
    ring, sphere = (
        er.datasets.random_orbit(*kind, n_features=6, n_points=600, noise=0.01, rng=seed).points
        for seed, kind in enumerate([("SO(2)", (1, 2)), ("SO(3)", (3,))])
    )
    strays = np.random.default_rng(0).normal(0, 1, (40, 6))
    np.save("p.npy", np.vstack([ring[:500], sphere[:500], strays[:20]]))
    np.save("new.npy", np.vstack([ring[500:], sphere[500:], strays[20:]]))
    line = "detect p.npy --all --coordinates a.csv --distances --save f.npz --plot a.png --json"
    record = erlangen(*line.split()).record
    assert [orbit["group"] for orbit in record["orbits"]] == ["SO(2)", "SO(3)"]
    table = pd.read_csv("a.csv")
    assert list(table) == ["row", "orbit", "angle", "qx", "qy", "qz", "qw", "distance"]
    assert table.row.tolist() == list(range(1, 1021))
    assert np.mean(table.orbit == np.repeat([1, 2, 0], [500, 500, 20])) > 0.99
    assert record["n_unplaced"] == sum(table.orbit == 0) == table.distance.isna().sum()
    assert table.angle.notna().equals(table.orbit == 1)
    own = table[table.orbit == 1]
    points = er.load("f.npz")[0].inverse_transform(own.angle)
    np.testing.assert_allclose(points, np.load("p.npy")[own.row - 1], atol=0.06)

    record = erlangen("apply", "f.npz", "new.npy", "--coordinates=b.csv", "--json").record
    orbits = pd.read_csv("b.csv").orbit
    assert np.mean(orbits == np.repeat([1, 2, 0], [100, 100, 20])) > 0.98
    assert [orbit["n_inliers"] for orbit in record["orbits"]] == [sum(orbits == i) for i in (1, 2)]
    np.save("strays.npy", strays)
    assert "far from every orbit" in erlangen("apply", "f.npz", "strays.npy").err


def test_rows_on_several_orbits_get_a_line_for_each(erlangen, angles):
    fit = er.detect(er.read_point_cloud("loop.csv"))
    er.save_all([fit, replace(fit, base=-fit.base)], "f.npz")  # the second is half a turn on
    erlangen("apply", "f.npz", "loop.csv", "--coordinates", "a.csv")
    table = pd.read_csv("a.csv").pivot(index=["row", "label"], columns="orbit", values="angle")
    assert table.index.tolist() == [(i + 1, f"cell {i}") for i in range(200)]
    np.testing.assert_allclose(abs(table[1] - table[2]), np.pi, atol=1e-5)


def test_no_orbit_at_all_is_an_answer(erlangen):
    np.save("p.npy", np.random.default_rng(0).normal(size=(100, 3)))
    line = "detect p.npy --all --group SO2 --coordinates a.csv --save f.npz --report a.html"
    outcome = erlangen(*line.split(), "--plot=a.png", "--json")
    assert (outcome.record["orbits"], outcome.record["n_unplaced"]) == ([], 100)
    assert set(outcome.record["written"]) == {"save", "plot", "report"}
    assert "No orbit was found." in Path("a.html").read_text(encoding="utf-8")
    assert erlangen("apply", "f.npz", "p.npy").refused("no orbit")
