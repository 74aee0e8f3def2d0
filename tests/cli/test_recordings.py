"""The options for measured data: --time, --noise, --assume and --uncertainty."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import erlangen as er
from erlangen.cli.answers import with_flags
from erlangen.orbits.verdict.reasons import REASONS


def errors(found, true):
    """The differences in radians, under the best origin and direction."""
    turns = max((np.exp(1j * (found - s * true)) for s in (1, -1)), key=lambda t: abs(t.mean()))
    return np.abs(np.angle(turns / turns.mean()))


@pytest.fixture
def phases(erlangen):
    """Write tide.csv, hourly heights with a period of 12.42 hours, and return their phases."""
    phases = np.arange(500) * 2 * np.pi / 12.42
    heights = np.exp(np.cos(phases)) + np.random.default_rng(0).normal(0, 0.1, 500)
    when = pd.date_range("2024-03-01", periods=500, freq="h")
    pd.DataFrame({"when": when, "height": heights}).to_csv("tide.csv", index=False)
    return phases


def test_raw_counts_become_angles_with_error_bars(erlangen):
    rng = np.random.default_rng(0)
    heading = np.cumsum(rng.normal(0, 0.2, 2500))
    rates = np.exp(2 * np.cos(heading[:, None] - np.arange(16) * np.pi / 8) - 1)
    np.savetxt("spikes.csv", rng.poisson(rates), "%d", ",")
    line = "detect spikes.csv --time --coordinates a.csv --uncertainty --save f.npz --json"
    record = erlangen(*line.split()).record
    assert (record["group"], record["noise"], record["is_linear"]) == ("SO(2)", "counts", False)
    assert record["motion"]["diffusion"] == pytest.approx([0.04], rel=0.4)
    table = pd.read_csv("a.csv")
    assert 0.8 < np.mean(errors(table.angle.to_numpy(), heading) < table.uncertainty) < 0.97

    line = "apply f.npz spikes.csv --coordinates b.csv --uncertainty"
    assert erlangen(*line.split(), "--time").err == ""
    pd.testing.assert_frame_equal(pd.read_csv("b.csv"), table)
    assert "--time" in erlangen(*line.split()).err
    assert pd.read_csv("b.csv").uncertainty.median() > table.uncertainty.median()


def test_a_column_of_dates_is_the_time(erlangen, phases):
    line = "detect tide.csv --time when --coordinates a.csv --save f.npz --plot a.svg --json"
    record = erlangen(*line.split()).record
    assert record["motion"]["period"] == pytest.approx([12.42 * 3600], rel=0.002)
    assert (record["motion"]["unit"], record["left_out"]) == ("seconds", {"when": "time"})
    assert np.median(errors(pd.read_csv("a.csv").angle.to_numpy(), phases)) < 0.05
    assert "90% uncertainty" in Path("a.svg").read_text(encoding="utf-8")
    assert erlangen("apply", "f.npz", "tide.csv").refused("Add --time")
    assert erlangen("apply", "f.npz", "tide.csv", "--time=when").err == ""


def test_skipped_rows_keep_their_turn_in_time(erlangen, phases):
    table = pd.read_csv("tide.csv")
    table.loc[::7, "height"] = np.nan
    table.to_csv("gaps.csv", index=False)
    record = erlangen("detect", "gaps.csv", "--json", "--save=rows.npz", "--time").record
    assert record["motion"]["period"] == pytest.approx([12.42], rel=0.002)

    # The numbers of rows are never mistaken for times in another unit.
    pd.read_csv("tide.csv").assign(when=np.arange(500) / 24).to_csv("days.csv", index=False)
    erlangen("detect", "days.csv", "--time=when", "--save=days.npz")
    erlangen("apply", "rows.npz", "days.csv", "--time=when", "--coordinates=a.csv")
    erlangen("apply", "days.npz", "gaps.csv", "--time", "--coordinates=b.csv")
    for name, true in (("a.csv", phases), ("b.csv", phases[table.height.notna()])):
        assert np.median(errors(pd.read_csv(name).angle.to_numpy(), true)) < 0.05


def test_assume_and_noise_are_passed_on(erlangen):
    np.save("p.npy", np.random.default_rng(0).normal(size=(60, 3)))
    assert "--assume" in erlangen("detect", "p.npy", "--group=SO2").out
    line = "detect p.npy --group SO2 --assume --noise columns --coordinates a.csv --uncertainty"
    record = erlangen(*line.split(), "--json").record
    assert (record["verdict"], record["noise"]) == ("assumed", "columns")
    assert pd.read_csv("a.csv").dropna().shape == (60, 2)


def test_idle_columns_are_named_as_the_command_counts_them(erlangen, angles):
    table = pd.read_csv("loop.csv", index_col=0)
    table += np.random.default_rng(0).normal(0, 0.02, table.shape)
    table["battery"] = 3.7
    table.to_csv("named.csv")
    np.save("bare.npy", table.to_numpy())
    assert "no part: battery." in erlangen("detect", "named.csv", "--noise=columns").out
    assert "no part: 5." in erlangen("detect", "bare.npy", "--noise=columns", "--save=f.npz").out
    assert er.load("f.npz").columns == ()


@pytest.mark.parametrize("reason", REASONS.values(), ids=REASONS)
def test_no_advice_is_left_in_python(reason):
    assert not {"=", "_"} & set(with_flags(reason))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tide.csv", ["tide.csv", "pass --time."]),
        ("tide.csv --time day", ["--time", "when"]),
        ("loop.csv --assume", ["--group"]),
        ("loop.csv --group SO2 --assume --all", ["--assume", "--all"]),
        ("loop.csv --uncertainty", ["--coordinates"]),
        ("loop.csv --noise counts", ["negative", "--noise columns"]),
    ],
)
def test_refusals_name_flags(erlangen, angles, phases, line, words):
    assert erlangen("detect", *line.split()).refused(*words)
