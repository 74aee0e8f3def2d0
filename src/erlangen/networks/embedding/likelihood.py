"""Fit the hyperbolic random graph of Krioukov et al. (2010): coordinates, temperature and radius.

Every parameter takes damped steps of Fisher scoring. The angles move in two ways: each on its own,
and by stretching the gaps between neighbours on the circle. Only the second can draw a whole
community together, which single nodes would do in a number of steps that grows with its size.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._typing import Array
from ...hyperbolic.geometry import distance, wrap
from ..graph import edge_list
from .arrangement import arrange
from .degrees import fit_degrees
from .pairs import Pairs, Scores
from .radii import MIN_RADIUS

# Steps for the whole model, and for the link rule alone.
_STEPS, _LINK_STEPS = 60, 40
# The shares of a full step at the start; they fall linearly to zero. Neighbours move at the same
# time, and the derivatives are sampled, so full steps would overshoot.
_GAP_RATE, _DEPTH_RATE, _LINK_RATE = 0.9, 0.3, 0.5
# The model needs a temperature below 1, where clustering ends.
_COLDEST, HOTTEST = 0.05, 0.95
# A sparse region of hubs looks like a dense region of small nodes. This precision ties each depth
# to the one that its degree suggests, and so lets the links decide the angular density. The law's
# own precision is used where it is higher.
_DEPTH_PRECISION = 3.0
# The weight, in nats, of a prior that keeps gaps from closing to nothing or opening without end.
_GAP_PRIOR = 0.3
# Fitted coordinates make links look sharper than they are. Laplace's approximation to integrating
# them out takes this many nats off for each node and unit of log sharpness; the figure is from
# simulations of the model.
_OVERFIT = 0.2
# Dense graphs keep a disc of this radius, and link beyond it.
_LEAST_DISC = 2.0


class Model(NamedTuple):
    """The parameters that `Embedding` describes, and the radius of the nodes' disc."""

    temperature: float
    radius: float
    exponent: float
    disc: float


def fit_model(
    adjacency: sparse.csr_array, rng: np.random.Generator, steps: int = _STEPS
) -> tuple[Array, Array, Model]:
    """Return polar coordinates and the model, for a graph without isolated nodes."""
    theta = arrange(adjacency, rng)
    # Numbered around the circle, neighbours are also near each other in memory.
    around = np.argsort(theta)
    pairs, theta = Pairs(adjacency[around][:, around], rng), theta[around]
    degree, law = pairs.degree, fit_degrees(pairs.degree)
    # Each node is to expect the degree that the law gives it, without the chance in its own.
    chance = degree - law.mean * degree.sum() / law.mean.sum()
    precision = max(_DEPTH_PRECISION, ((law.exponent - 1) / 2) ** 2)
    depth, sharpness = law.depth, 1.0
    # The disc's radius at which a large model of temperature 1/2 has this many links.
    size = 2 * np.log(np.exp(depth / 2).sum() ** 2 / degree.sum())
    for fade in 1 - np.arange(steps) / steps:
        r, threshold = _place(depth, size)
        order = np.argsort(theta)
        scores = pairs.scores(r, theta, order, threshold, sharpness)

        theta, widening = _stretch(theta, order, scores.gap, _GAP_RATE * fade)
        # A node's neighbours fill about this angle, which bounds a step that nothing else does.
        arc = np.minimum(np.pi * degree / degree.size, 0.3)
        turn = scores.angle[0] / (scores.angle[1] + arc**-2)
        theta = wrap(theta + fade * np.clip(turn, -arc, arc))

        slope = scores.depth[0] - sharpness * chance - precision * (depth - law.depth)
        inwards = slope / (scores.depth[1] + precision + degree / 8)
        inwards = _DEPTH_RATE * fade * np.clip(inwards - inwards.mean(), -1, 1)
        depth = np.clip(depth + inwards, 0, max(size, _LEAST_DISC))

        shift, sharpness = _link_step(scores, sharpness, _OVERFIT * degree.size, HOTTEST, fade)
        # Distances grow by twice the radius and twice the log of the angle.
        size += 2 * np.log(widening) - shift
    r, threshold = _place(depth, size)
    disc = float(max(size, _LEAST_DISC))
    model = Model(float(0.5 / sharpness), float(threshold), law.exponent, disc)
    back = np.argsort(around)
    return r[back], theta[back], model


def fit_links(adjacency: sparse.csr_array, r: Array, theta: Array) -> Model:
    """Return the model that best explains the links by coordinates from any other source."""
    pairs, theta = Pairs(adjacency, np.random.default_rng(0)), wrap(theta)
    u, v = edge_list(adjacency).T
    threshold = float(np.median(distance(r[u], theta[u], r[v], theta[v])))
    order, sharpness = np.argsort(theta), 1.0
    for fade in 1 - np.arange(_LINK_STEPS) / _LINK_STEPS:
        scores = pairs.scores(r, theta, order, threshold, sharpness)
        shift, sharpness = _link_step(scores, sharpness, 0, np.inf, 2 * fade)
        threshold += shift
    exponent = fit_degrees(pairs.degree).exponent
    return Model(float(1 / (2 * sharpness)), float(threshold), exponent, float(r.max()))


def _place(depth: Array, size: float) -> tuple[Array, float]:
    """Return the radii and the threshold. Below the least disc, a smaller `size` adds links too."""
    disc = max(size, _LEAST_DISC)
    return np.maximum(disc - depth, MIN_RADIUS), 2 * disc - size


def _stretch(theta: Array, order: Array, scores: Array, rate: float) -> tuple[Array, float]:
    """Rescale each gap, and then all to fit the circle; return the angles and that last factor."""
    gaps = np.diff(theta[order], append=theta[order[0]] + 2 * np.pi)
    share = gaps / gaps.mean()
    slope = gaps * scores[0] + _GAP_PRIOR * (1 - share) / (1 + share)
    gaps *= np.exp(rate * np.clip(slope / (gaps * np.abs(scores[1]) + _GAP_PRIOR), -1, 1))
    widening, stretched = gaps.sum() / (2 * np.pi), np.empty_like(theta)
    stretched[order] = theta[order[0]] + (np.cumsum(gaps) - gaps) / widening
    return stretched, widening


def _link_step(
    scores: Scores, sharpness: float, overfit: float, hottest: float, fade: float
) -> tuple[float, float]:
    """Return the change of threshold and the new sharpness, by a step of logistic regression."""
    # One pair's worth of information keeps the step finite where distance separates the links.
    (total, first), (_, second) = scores.information + np.eye(2)
    centre, rate = first / total, _LINK_RATE * fade
    slope = centre * scores.slope[0] - scores.slope[1] - overfit / sharpness
    growth = np.clip(slope / (second - centre * first) / sharpness, -1 / 3, 1 / 3)
    new = np.clip(sharpness * (1 + rate * growth), 0.5 / hottest, 0.5 / _COLDEST)
    shift = rate * np.clip(scores.slope[0] / (sharpness * total), -2, 2)
    return shift + np.clip(centre * (new / sharpness - 1), -1, 1), new
