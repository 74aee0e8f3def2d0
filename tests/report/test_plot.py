import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from matplotlib.text import Text

import erlangen as er
from erlangen.plotting.portrait import Portrait


@pytest.mark.parametrize(
    ("kind", "verdict", "parts"),
    [
        ("circle", "orbit", {"Weight 1"}),
        ("loop", "orbit", {"Weight 1", "Weight 3"}),
        ("torus", "orbit", {"Weight 1, 0", "Weight 0, 1"}),
        ("rotations", "orbit", {"Part of dimension 3", "Part of dimension 5"}),
        ("sphere", "orbit", {"Part of dimension 5"}),
        ("invariant", "invariant", {"Weight 1"}),
        ("none", "none", {"Principal axes 1 and 3", "Principal axes 2 and 3"}),
    ],
)
def test_every_kind_of_saved_fit_is_drawn(fit_of, tmp_path, kind, verdict, parts):
    fit_of(kind).save(tmp_path / "fit.npz")
    fit = er.load(tmp_path / "fit.npz")
    figure = fit.plot()
    figure.savefig(io.BytesIO(), dpi=20)
    assert fit.verdict == verdict
    assert {axes.get_title() for axes in figure.axes[1:]} - {""} == parts
    assert len(figure.axes[0].collections[-1].get_offsets()) == len(fit.preview)


@pytest.mark.parametrize("kind", ["loop", "torus", "rotations", "sphere"])
def test_points_and_orbit_share_a_sphere_in_each_part(fit_of, kind):
    radii = []
    for part in Portrait.of(fit_of(kind)).parts:
        radii.append(np.linalg.norm(part.orbits[0, 0]))
        np.testing.assert_allclose(np.linalg.norm(part.orbits, axis=-1), radii[-1])
        np.testing.assert_allclose(np.linalg.norm(part.points, axis=-1), radii[-1], atol=1.5)
    assert radii == sorted(radii, reverse=True)
    assert np.linalg.norm(radii) == pytest.approx(100, rel=0.01)


def test_the_colour_is_the_angle_and_the_curve_passes_through_the_points(fit_of):
    fit = fit_of("loop")
    portrait = Portrait.of(fit)
    np.testing.assert_allclose(portrait.shade, fit.transform(fit.span.embed(fit.preview))[:, 0])
    points, curve = portrait.overview.points, portrait.overview.orbits[0]
    assert np.linalg.norm(points[:, None] - curve, axis=-1).min(axis=1).max() < 3


def test_a_far_outlier_is_counted_instead_of_shrinking_the_orbit(fit_of):
    fit = fit_of("circle")
    axes = replace(fit, preview=np.vstack([fit.preview, 1e4 * fit.preview[0]])).plot().axes[0]
    assert axes.get_xlim()[1] < 300
    assert axes.get_xlabel() == "1 outside the frame"


def assert_apart(figure, texts):
    figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in texts if text.get_text()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_titles_and_notes_of_a_shapeless_cloud_stay_apart():
    figure = er.detect(np.random.default_rng(0).gamma(2, size=(300, 4)) ** 2).plot()
    texts = [text for axes in figure.axes for text in (axes.title, axes.xaxis.label)]
    assert_apart(figure, texts + figure.texts)


def test_names_of_hubs_in_one_clique_stay_apart():
    figure = er.embed(nx.les_miserables_graph()).plot(labels=15)
    assert len(figure.axes[0].texts) == 15
    assert_apart(figure, figure.axes[0].texts)


def test_features_that_no_network_changes_are_not_drawn():
    matrices = [np.corrcoef(x) for x in np.random.default_rng(0).normal(size=(8, 10, 30))]
    result = er.compare_groups(matrices[:4], matrices[4:], n_resamples=99, rng=0)
    drawn = {label.get_text() for label in result.plot().axes[0].get_yticklabels()}
    assert "mean weight" in drawn
    assert not drawn & {"nodes", "density", "triangle closure", "modularity", "weight at hubs"}
    assert "The same in every network: nodes, density" in er.report.group_page(result)
