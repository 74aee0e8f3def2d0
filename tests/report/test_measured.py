"""Figures and pages for recordings, counts, bent shapes and several orbits."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import erlangen as er
from erlangen.plotting.portrait import Portrait
from erlangen.plotting.shapes import shape_of

NAME = "<img src=x onerror=faults.push(1)> $\\frac$"


def words(page):
    body = re.sub(r"<(style|script).*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    return " ".join(html.unescape(body).split())


@pytest.fixture(scope="module")
def pulse():
    """A fit of one column, with its values and times, which have a gap."""
    times = np.r_[0:300, 400:700] / 10
    values = 5 + 2 * np.cos(2 * times) + np.random.default_rng(0).normal(0, 0.2, 600)
    return er.detect(values, time=times), values, times


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    offsets = rng.uniform(0, 2 * np.pi, (600, 1)) - np.arange(10) * np.pi / 5
    table = pd.DataFrame(rng.poisson(np.exp(1 + 2 * np.cos(offsets))), columns=[NAME, *"bcdefghij"])
    return er.detect(table, "SO(2)"), table


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("loop", "a ring"),
        ("torus", "a torus"),
        ("rotations", "the rotations of one object"),
        ("sphere", "a 4-dimensional sphere"),
        ("invariant", "a family of circles"),
    ],
)
def test_shapes_have_everyday_names(fit_of, kind, shape):
    assert shape_of(fit_of(kind)) == shape


def test_the_first_two_axes_show_the_loop_when_a_higher_harmonic_is_larger():
    t = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
    fit = er.detect(np.c_[np.cos(t), np.sin(t), 2 * np.cos(2 * t), 2 * np.sin(2 * t)])
    face = Portrait.of(fit).overview.orbits[0, :, :2] @ [1, 1j]
    assert np.ptp(np.unwrap(np.angle(face))) == pytest.approx(2 * np.pi)


def test_one_column_is_drawn_as_its_waveform(pulse):
    (axes,) = pulse[0].plot().axes
    heights = axes.lines[0].get_ydata()
    assert (heights.min(), heights.max()) == pytest.approx((3, 7), abs=0.15)


def test_counts_show_where_each_column_peaks(counts):
    fit, table = counts
    axes = next(axes for axes in fit.plot().axes if axes.images)
    peaks = axes.images[0].get_array().argmax(axis=1) * 360 / 240
    np.testing.assert_allclose(np.diff(peaks), 36, atol=12)
    page = er.report.fit_page(fit, cloud=table[table.columns[::-1]])
    assert NAME in words(page)
    assert f"Uncertainty {np.degrees(np.median(fit.uncertainty(table))):.0f}°" in words(page)


def test_counts_with_no_ring_are_not_drawn_as_one():
    counts = np.random.default_rng(0).poisson(0.5, (500, 30))
    fit = er.detect(counts, "SO(2)", assume=True)
    radii = np.hypot(*Portrait.of(fit, counts).overview.points[:, :2].T)
    # In a normal cloud, 16% of the points are within half of the median radius.
    assert np.mean(radii < np.median(radii) / 2) > 0.1


def test_one_column_with_no_cycle_is_a_histogram():
    (axes,) = er.detect(np.random.default_rng(0).normal(size=300), time=True).plot().axes
    assert sum(bar.get_height() for bar in axes.patches) == 300


def test_the_time_figure_draws_the_coordinates_and_their_band(pulse):
    fit, values, times = pulse
    axes = er.plot_time(fit, values, times, rows=slice(250, 350), confidence_level=0.5).axes[0]
    x, y = axes.lines[0].get_data()
    angles = fit.transform(values, time=times)[250:350, 0]
    np.testing.assert_array_equal(x[~np.isnan(y)], times[250:350])
    np.testing.assert_array_equal(y[~np.isnan(y)], angles)
    assert np.nanmax(np.diff(x) + 0 * np.diff(y)) < 0.11  # no line across the gap
    assert np.nanmax(np.abs(np.diff(y))) < 1  # or across a wrap
    top = max(path.vertices[:, 1].max() for path in axes.collections[1].get_paths())
    radii = fit.uncertainty(values, time=times, confidence_level=0.5)[250:350]
    assert top == pytest.approx(max(angles + radii))


def test_figures_refuse_what_they_cannot_draw(pulse, fit_of):
    with pytest.raises(er.InputError, match="ring or a torus"):
        er.plot_time(fit_of("none"), np.zeros((9, 3)))
    with pytest.raises(er.InputError, match="slice"):
        er.plot_time(*pulse, rows=slice(900, None))
    with pytest.raises(er.InputError, match="one orbit"):
        er.plot_all([fit_of("none")])


def test_a_page_draws_time_only_with_the_true_times(pulse):
    fit, values, times = pulse
    cloud = er.files.PointCloud(values[:, None], times=times)
    assert "Each row's angle" in words(er.report.fit_page(fit, cloud=cloud))
    assert "Each row's angle" not in words(er.report.fit_page(fit, cloud=values))


def test_a_page_claims_no_more_than_the_fit(pulse, fit_of):
    weak = replace(pulse[0], score=0.3, score_error=0.1)
    assert "A cycle in time, on weak evidence" in words(er.report.fit_page(weak))
    assert "no evidence" in words(er.report.fit_page(replace(weak, score=-0.1)))
    assumed = words(er.report.fit_page(replace(pulse[0], verdict="assumed")))
    assert "assumed and not found" in assumed
    assert "strong" not in assumed
    none = words(er.report.fit_page(fit_of("none")))
    assert "No orbit of SO(2) was found" in none
    assert "No other group was tried" in none


def test_every_orbit_of_a_page_has_a_view(fit_of, browse):
    fits = tuple(replace(fit_of("loop"), inliers=np.arange(1500) % 3 == i) for i in (0, 1))
    steps = """
        const inked = (view) =>
          view.getContext("2d").getImageData(0, 0, view.width, view.height).data.some(Boolean);
        return [...document.querySelectorAll("canvas")].map(inked);
    """
    page = er.report.fit_page(fits)
    assert "Rows on no orbit: 500 of 1,500." in words(page)
    assert browse(page, steps) == [True, True]
