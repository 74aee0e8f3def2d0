"""What neighbourhoods alone say of a cloud: its smoothest functions, cells, and a short tour."""

import numpy as np

from ..._neighbors import closest, nearest, squared_distances
from ..._typing import Array


def diffusion_coordinates(points: Array, n_neighbors: int, n_functions: int) -> Array:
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
    wanted = min(n_functions + 1, count - 2)
    start = np.random.default_rng(0).standard_normal(count)
    vectors = eigsh(kernel, wanted, which="LA", v0=start, tol=1e-5, ncv=min(count, 50))[1]
    return vectors[:, -2::-1] / np.sqrt(degrees)[:, None]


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


def cell_means(points: Array, count: int, offset: int = 0) -> tuple[Array, Array]:
    """Return up to `count` centres by Lloyd's k-means, and the index of each point's own."""
    if len(points) <= count:
        return points, np.arange(len(points))
    centers = np.roll(points, -offset, axis=0)[:count]
    for _ in range(6):
        members = closest(points, centers) == np.arange(len(centers))[:, None]
        members = members[members.any(axis=1)]
        centers = members @ points / members.sum(axis=1, keepdims=True)
    return centers, closest(points, centers)
