import io
from dataclasses import replace

import numpy as np
import pytest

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
