"""Propose rings with no algebra: rough angles from the shape of the cloud."""

from collections.abc import Iterator

import numpy as np

from ..._neighbors import squared_distances
from ..._typing import Array
from ...groups import SO2
from ..inference.fourier import CIRCLE, FourierBasis
from ..inference.harmonics import arc_angles, even_angles
from ..inference.series_mixture import SeriesMixture
from ..models.noise import Gaussian
from ..models.priors import Grid, Independent
from .neighborhoods import cell_means, diffusion_coordinates, shortest_tour

_GRID = Grid(SO2, 48)
_COARSE_TOURS = (8, 12, 20)  # cells; so few average away thick noise
_FINE_TOUR = 200  # a tour costs the cube of its cells
_MOST_CLUSTERS = 120


def tour_angles(points: Array, n_cells: int, metric: Array | None = None) -> Array:
    """Return each row's position on a short tour of cells, found in `metric`."""
    centers, labels = cell_means(points if metric is None else metric, n_cells, n_cells)
    members = labels == np.arange(len(centers))[:, None]
    means = members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1)
    tour = shortest_tour(centers)
    angles, place = arc_angles(means, tour)[:, 0], np.argsort(tour)
    # Within its cell, a row is placed along the chord from the cell before to the cell after.
    before, after = (np.roll(tour, shift)[place] for shift in (1, -1))
    chords, turns = means[after] - means[before], (angles[after] - angles[before]) % (2 * np.pi)
    slopes = chords * (turns / (np.vecdot(chords, chords) + 1e-300))[:, None]
    offsets = np.clip(
        np.vecdot(points - means[labels], slopes[labels]), -turns[labels] / 2, turns[labels] / 2
    )
    return SO2.exp(angles[labels] + offsets)[:, None]


def fine_tour_angles(points: Array, metric: Array | None = None) -> Array:
    """Return angles from a tour of as many cells as is affordable."""
    return tour_angles(points, _FINE_TOUR, metric)


def spectral_angles(points: Array, eigenvectors: Array) -> Array:
    """Return angles in the order of the two smoothest functions."""
    return arc_angles(points, np.argsort(np.arctan2(eigenvectors[:, 1], eigenvectors[:, 0])))


def cluster_angles(points: Array) -> tuple[Array, int] | None:
    """If the rows form tight clusters, set those at even angles; also return their number.

    A few rows count as a cluster each.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    tree = linkage(squareform(squared_distances(points, points) ** 0.5, checks=False), "single")
    heights = tree[::-1, 2][: min(_MOST_CLUSTERS, len(points) // 2) + 1]
    ratios = heights[:-1] / (heights[1:] + 1e-300)
    if len(ratios) > 5 and ratios[5:].max() > 1.3:
        labels = fcluster(tree, ratios[5:].argmax() + 7, "maxclust") - 1
    elif len(points) <= _MOST_CLUSTERS / 2:
        labels = np.arange(len(points))
    else:
        return None
    members = labels == np.arange(labels.max() + 1)[:, None]
    tour = shortest_tour(members @ points / members.sum(axis=1, keepdims=True))
    return 2 * np.pi / len(tour) * np.argsort(tour)[labels, None], len(tour)


def thick_ring(points: Array) -> SeriesMixture:
    """Run EM a little from each rough guess at the angles, and finish the likeliest."""
    harmonics = 1 if points.shape[1] < 4 or len(points) < 40 else 3
    basis = FourierBasis.of(CIRCLE, 2 * harmonics)
    noise, prior = Gaussian("isotropic"), Independent(_GRID)
    trials = (
        SeriesMixture.start(points, angles, basis, noise, prior).fitted(4)
        for angles in _rough_angles(points)
    )
    best = max(trials, key=lambda trial: trial.log_likelihood)
    simple = SeriesMixture.start(
        points, _GRID.elements[best.modes], FourierBasis.of(CIRCLE, 2), noise, prior
    )
    rich = FourierBasis.of(CIRCLE, min(12, max(len(points) // 6, 2)))
    return simple.with_harmonics(rich).fitted(10)


def _rough_angles(points: Array) -> Iterator[Array]:
    yield np.arctan2(points[:, 1:2], points[:, :1])
    for n_cells in _COARSE_TOURS:
        yield tour_angles(points, n_cells)
    if len(points) > 100:
        some = diffusion_coordinates(points, max(len(points) // 50, 10), 2)
        yield spectral_angles(points, some)


def same_order(first: Array, second: Array) -> bool:
    """Whether two sets of angles go round alike, but for swaps of close neighbours."""
    turns = np.exp(1j * (even_angles(first) - [1, -1] * even_angles(second)))
    return bool(np.abs(turns.mean(axis=0)).max() > 0.999)
