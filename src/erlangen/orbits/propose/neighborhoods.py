"""Coordinates from neighbourhoods alone, for clouds whose harmonics do not end."""

import numpy as np

from ..._typing import Array
from ..data.neighbors import nearest, squared_distances

_N_EIGENVECTORS = 12


def diffusion_coordinates(points: Array, n_neighbors: int) -> Array:
    """Return the smoothest functions on a cloud: eigenvectors of its graph Laplacian.

    On an orbit of an orthogonal action these are the lowest matrix coefficients, however
    strong the higher ones are in the data. The density is divided out (Coifman and Lafon).
    """
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import eigsh

    count = len(points)
    near, distances = nearest(points, points, n_neighbors + 1)
    squares = distances**2
    # Noise in many dimensions adds one constant to every squared distance.
    width = np.median(squares[:, -1]) - np.median(squares[:, 1]) + 1e-300
    weights = np.exp(-np.minimum(squares / width / 2, 4.0))
    starts = np.arange(0, near.size + 1, near.shape[1])
    kernel = csr_array((weights.ravel(), near.ravel(), starts), shape=(count, count))
    kernel = kernel.maximum(kernel.T)
    density = kernel.sum(axis=1)
    degrees = kernel @ (1 / density) / density
    factors = 1 / (density * np.sqrt(degrees))
    kernel = csr_array(kernel * factors * factors[:, None])
    wanted = min(_N_EIGENVECTORS + 1, count - 2)
    start = np.random.default_rng(0).standard_normal(count)
    vectors = eigsh(kernel, wanted, which="LA", v0=start, tol=1e-5, ncv=min(count, 50))[1]
    return vectors[:, -2::-1] / np.sqrt(degrees)[:, None]


def arc_angles(points: Array, order: Array) -> Array:
    """Return angles, shape (N, 1), in proportion to the length of a closed path through points.

    An orthogonal action moves at constant speed. Where noise dominates the steps, they are all
    alike and the angles are evenly spaced.
    """
    steps = np.linalg.norm(points[order] - points[np.roll(order, 1)], axis=1)
    return 2 * np.pi * (np.cumsum(steps) / steps.sum())[np.argsort(order), None]


def shortest_tour(points: Array) -> Array:
    """Return a short closed tour: the best of a few greedy starts, improved by local moves."""
    table = squared_distances(points, points) ** 0.5
    tours = [_improve(_greedy(table, start), table) for start in range(min(len(points), 4))]
    return min(tours, key=lambda tour: table[tour, np.roll(tour, 1)].sum())


def _greedy(table: Array, start: int) -> Array:
    tour, left = [start], table.copy()
    for _ in range(len(table) - 1):
        left[:, tour[-1]] = np.inf
        tour.append(int(left[tour[-1]].argmin()))
    return np.array(tour)


def _improve(tour: Array, table: Array) -> Array:
    """Reverse a stretch (2-opt) or move one point, whichever saves most, until neither does."""
    count = len(tour)
    for _ in range(4 * count):
        apart = table[tour[:, None], tour]
        ahead = np.roll(apart, -1, axis=1)
        edges = np.diag(ahead)
        reversal = np.triu(edges[:, None] + edges - apart - np.roll(ahead, -1, axis=0), 2)
        shortcut = edges + np.roll(edges, 1) - table[np.roll(tour, 1), np.roll(tour, -1)]
        move = shortcut[:, None] + edges - apart - ahead
        move[np.arange(count), np.arange(count)] = move[np.arange(count), np.arange(count) - 1] = 0
        if max(reversal.max(), move.max()) <= 1e-9 * edges.sum():
            break
        if reversal.max() >= move.max():
            i, j = divmod(int(reversal.argmax()), count)
            tour[i + 1 : j + 1] = tour[j:i:-1].copy()
        else:
            i, j = divmod(int(move.argmax()), count)
            tour = np.insert(np.delete(tour, i), j + (j < i), tour[i])
    return tour
