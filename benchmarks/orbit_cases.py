"""Seeded clouds with known answers, shared by the robustness benchmark and the tests.

Each table maps the name of a condition to a function from a random generator to a `Case`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation
from scipy.stats import ortho_group, unitary_group

import erlangen as er
from erlangen.datasets import random_orbit, random_weights
from erlangen.groups import SO2, Representation


@dataclass(frozen=True)
class Case:
    """A cloud, the group to name (or None), the test of the answer, and further arguments."""

    points: np.ndarray
    group: str | None
    is_right: Callable
    truth: Representation | None = None
    options: dict = field(default_factory=dict)


def unit_rows(array):
    return array / np.linalg.norm(array, axis=-1, keepdims=True)


def bury(points, rng, n_features=None, noise=0.01, stretch=1.0, outliers=0.0):
    """Stretch a cloud, put it in a random frame, shift it, and add noise and outliers."""
    count, m = points.shape
    n = n_features or m + 3
    points = points @ ortho_group.rvs(m, random_state=rng) * np.geomspace(1, stretch, m)
    points = points @ np.linalg.qr(rng.standard_normal((n, m)))[0].T + rng.standard_normal(n)
    points += noise * rng.standard_normal(points.shape)
    lost = rng.permutation(count)[: round(outliers * count)]
    points[lost] = rng.uniform(points.min(axis=0), points.max(axis=0), (len(lost), n))
    return points


def orbit(rng, group, shape, n_points=1500, *, spare=0, kappa=0, arc=0, named=True, **burial):
    """An orbit of a named group; `shape` lists dimensions, or (planes, largest weight) for tori."""
    lie_group = er.groups.as_group(group)
    if lie_group.abelian:
        planes, largest = shape
        shape = random_weights(lie_group.dim, int(rng.choice(np.ravel(planes))), largest, rng=rng)
    elif isinstance(shape, list):
        shape = shape[rng.integers(len(shape))]
    elements = rng.vonmises(0, kappa, n_points) if kappa else None
    elements = rng.uniform(0, arc * 2 * np.pi, n_points) if arc else elements
    sample = random_orbit(group, shape, n_points=n_points, elements=elements, rng=rng)
    truth = sample.representation
    points = bury(sample.clean, rng, **{"n_features": truth.dim + spare, "noise": 0} | burial)
    name = "SO(3)" if not named and all(dim % 2 for dim in truth.dims) else group

    def is_right(fit):
        return (
            fit.verdict == "orbit"
            and str(fit.group) == name
            and fit.representation.is_orbit_equivalent(truth)
        )

    return Case(points, group if named else None, is_right, truth)


SO3_SHAPES = [(3,), (5,), (7,), (3, 3), (3, 5), (3, 7), (5, 5), (3, 3, 3), (3, 5, 7)]
SU2_SHAPES = [(4,), (8,), (3, 4), (4, 5), (3, 8), (4, 7), (3, 4, 5)]
ring = partial(orbit, group="SO(2)", shape=([3, 4, 5, 6], 10), n_points=600)
torus = partial(orbit, group="T^2", shape=([3, 4, 5], 2))
everything = {"n_features": 40, "noise": 0.02, "stretch": 3, "outliers": 0.1}

CLEAN = {
    "SO(2) to R^32, weights to 32": partial(ring, shape=(range(1, 17), 32), n_points=1000),
    "T^2 to R^24": partial(torus, shape=(range(2, 13), 3), n_points=2000),
    "T^3 to R^16": partial(orbit, group="T^3", shape=(range(3, 9), 2), n_points=3000),
    "SO(3)": partial(orbit, group="SO(3)", shape=[*SO3_SHAPES, (9,), (5, 7), (11,)], n_points=3000),
    "SU(2)": partial(orbit, group="SU(2)", shape=[*SU2_SHAPES, (12,), (4, 8)], n_points=3000),
    "SO(3) in R^35": partial(orbit, group="SO(3)", shape=(3, 5, 7, 9, 11), n_points=3000),
}

RAW = {
    "SO(2), noise 0.12": partial(ring, noise=0.12),
    "SO(2), 50 clean points": partial(ring, n_points=50),
    "SO(2), von Mises angles": partial(ring, kappa=2, noise=0.01),
    "SO(2), 60% of the circle": partial(ring, shape=([1, 2, 3], 6), arc=0.6, noise=0.01),
    "SO(2), 30% outliers": partial(ring, outliers=0.3, noise=0.02),
    "SO(2), stretched in R^300": partial(ring, stretch=10, n_features=300, noise=0.03),
    "T^2, noise 0.08": partial(torus, noise=0.08),
    "SO(3), noise 0.06": partial(orbit, group="SO(3)", shape=SO3_SHAPES, noise=0.06),
    "T^2, everything at once": partial(torus, **everything),
    "SU(2), everything at once": partial(
        orbit, group="SU(2)", shape=[*SU2_SHAPES, (5,), (3, 5), (3, 7)], **everything
    ),
}

unnamed = {"named": False, "noise": 0.01, "spare": 3}
UNNAMED = {
    "SO(2), unnamed": partial(ring, shape=(range(1, 7), 10), **unnamed),
    "T^2, unnamed": partial(torus, shape=(range(2, 7), 2), **unnamed),
    "T^3, unnamed": partial(orbit, group="T^3", shape=(range(3, 7), 1), n_points=3000, **unnamed),
    "SO(3), unnamed": partial(orbit, group="SO(3)", shape=SO3_SHAPES, **unnamed),
    "SU(2), unnamed": partial(orbit, group="SU(2)", shape=SU2_SHAPES, **unnamed),
}


def homogeneous(rng, make, name, factors, n_points=3000):
    """A homogeneous space, scaled to unit norm, with its group and whole symmetry."""
    points = make(rng, n_points).reshape(n_points, -1)
    points -= points.mean(axis=0)
    points /= np.sqrt(points.var(axis=0).sum())
    return Case(
        bury(points, rng),
        None,
        lambda fit: (fit.verdict, str(fit.group), fit.symmetry.factors) == ("orbit", name, factors),
    )


def sphere(dim):
    return lambda rng, count: unit_rows(rng.standard_normal((count, dim + 1)))


def stiefel(k, n):
    return lambda rng, count: ortho_group.rvs(n, count, random_state=rng)[:, :k]


def rotation_matrices(rng, count):
    return Rotation.random(count, rng=rng).as_matrix()


def grassmannian(rng, count):
    frames = stiefel(2, 4)(rng, count)
    return frames.mT @ frames


def flag(rng, count):
    unitaries = unitary_group.rvs(3, count, random_state=rng)
    middle = rng.uniform(-0.4, 0.4)
    hermitian = (unitaries * [-1, middle, 1]) @ unitaries.conj().mT
    return hermitian.real + hermitian.imag


def circle_times_sphere(rng, count):
    return np.hstack([sphere(1)(rng, count), sphere(2)(rng, count)])


SPACES = {
    name: partial(homogeneous, make=make, name=group, factors=factors)
    for name, make, group, factors in [
        ("S^2", sphere(2), "SO(3)", ("A1",)),
        ("S^3", sphere(3), "SU(2)", ("A1", "A1")),
        ("S^4", sphere(4), "SO(5)", ("B2",)),
        ("S^5", sphere(5), "SO(6)", ("A3",)),
        ("S^6", sphere(6), "SO(7)", ("B3",)),
        ("SO(3) in R^9", rotation_matrices, "SO(3)", ("A1", "A1")),
        ("V(2,4)", stiefel(2, 4), "SO(4)", ("A1", "A1", "U1")),
        ("V(2,5)", stiefel(2, 5), "SO(5)", ("B2", "U1")),
        ("G(2,4)", grassmannian, "SO(3) x SO(3)", ("A1", "A1")),
        ("flags of SU(3)", flag, "SU(3)", ("A2",)),
        ("S^1 x S^2", circle_times_sphere, "SO(2) x SO(3)", ("A1", "U1")),
    ]
}


def swept(rng, profile, weights, n_points=2000):
    """The union of the circles through the points of a profile."""
    seeds = np.column_stack(np.broadcast_arrays(*profile(rng.random(n_points))))
    turned = SO2.representation(weights)
    whole = Representation(SO2, turned.irreps, seeds.shape[1] - turned.dim)
    return Case(
        bury(whole.act(SO2.sample(n_points, rng=rng), seeds), rng),
        None,
        lambda fit: fit.verdict == "invariant" and fit.representation.is_orbit_equivalent(turned),
    )


def tube(s):
    return 1 + 0.4 * np.cos(2 * np.pi * s), 0, 0.4 * np.sin(2 * np.pi * s)


def klein(s):
    return np.sin(2 * np.pi * s) / 2, 0, 1 + np.cos(2 * np.pi * s) / 2, 0


INVARIANT = {
    name: partial(swept, profile=profile, weights=weights)
    for name, profile, weights in [
        ("Moebius band", lambda s: (s - 0.5, 0, 1, 0), (1, 2)),
        ("Klein bottle", klein, (1, 2)),
        ("vase", lambda s: (0.7 + 0.25 * np.sin(6 * s), 0, 2 * s), (1,)),
        ("cylinder", lambda s: (1, 0, 2 * s), (1,)),
        ("cone", lambda s: (s, 0, s), (1,)),
        ("ring doughnut", tube, (1,)),
        ("two nested rings", lambda s: (np.where(s < 0.4, 0.6, 1), 0), (1,)),
        ("three nested rings", lambda s: (np.ceil(3 * s) / 3, 0), (1,)),
        ("nested knots", lambda s: (np.ceil(2 * s) / 2, 0, np.ceil(2 * s) / 3, 0), (2, 3)),
    ]
}


def _shaped(rng, draw):
    count, n = int(rng.choice([200, 600, 2000])), int(rng.choice([2, 3, 4, 5, 6, 8, 12, 50]))
    return draw(count, n) @ (rng.standard_normal((n, n)) if rng.random() < 0.5 else np.eye(n))


def _clusters(rng):
    k, spread = rng.integers(2, 7), rng.choice([0.02, 0.1, 0.25])

    def draw(count, n):
        centers = rng.standard_normal((k, n))
        if rng.random() < 0.5:
            turns = 2 * np.pi * np.arange(k) / k
            centers = np.pad(1.5 * np.c_[np.cos(turns), np.sin(turns)], [(0, 0), (0, n - 2)])
        return centers[rng.integers(k, size=count)] + spread * rng.standard_normal((count, n))

    return _shaped(rng, draw)


def _spiral(rng, height):
    start, turns = rng.uniform(0.2, 1), rng.uniform(1.2, 3.5)
    t = start + turns * rng.random(1000)
    curve = t[:, None] * np.c_[np.cos(2 * np.pi * t), np.sin(2 * np.pi * t)] / t.max()
    return bury(np.c_[curve, height(t)], rng)


def _helix(rng):
    t = rng.uniform(1.5, 5) * rng.random(1000)
    return bury(np.c_[np.cos(2 * np.pi * t), np.sin(2 * np.pi * t), t * rng.uniform(0.2, 1)], rng)


def _sheet(rng):
    flat = rng.random((1000, 2))
    curved = np.sin(flat @ rng.normal(0, 2, (2, 8)) + rng.uniform(0, 6, 8)) / 2
    return bury(curved, rng, noise=rng.choice([0.003, 0.01, 0.05]))


def _table(rng):
    from sklearn import datasets

    names = ["iris", "wine", "diabetes", "breast_cancer", "digits", "linnerud"]
    table = getattr(datasets, f"load_{rng.choice(names)}")().data
    return table / (table.std(axis=0) + 1e-9) if rng.random() < 0.5 else table


def no_orbit(rng, make):
    groups = [None, None, "SO(2)", "T^2", "SO(3)", "SU(2)"]
    return Case(make(rng), groups[rng.integers(6)], lambda fit: fit.verdict == "none")


NONE = {
    name: partial(no_orbit, make=make)
    for name, make in {
        "Gaussian": lambda rng: _shaped(rng, lambda *shape: rng.standard_normal(shape)),
        "heavy tails": lambda rng: _shaped(
            rng, lambda count, n: rng.standard_t(2, (count, 1)) * rng.standard_normal((count, n))
        ),
        "filled box": lambda rng: _shaped(rng, lambda *shape: rng.random(shape)),
        "filled ball": lambda rng: _shaped(rng, lambda count, n: sphere(n + 1)(rng, count)[:, 2:]),
        "clusters": _clusters,
        "random walk": lambda rng: _shaped(rng, lambda *shape: rng.normal(size=shape).cumsum(0)),
        "spiral": lambda rng: _spiral(rng, np.zeros_like),
        "helix": _helix,
        "rolled sheet": lambda rng: _spiral(rng, lambda t: 1.5 * rng.random(len(t))),
        "curved sheet": _sheet,
        "ratings": lambda rng: _shaped(
            rng, lambda *shape: rng.integers(rng.choice([2, 3, 5]), size=shape)
        ),
        "tables": _table,
    }.items()
}


def angle_error(found, truth):
    """The median error in degrees, after the best shift and the best small change of basis."""
    some = slice(None, None, len(found) // 20_000 + 1)
    found, truth = found.reshape(len(found), -1)[some], truth.reshape(len(truth), -1)[some]
    mixes = np.array(list(np.ndindex(*(13,) * found.shape[1]))) - 6
    mixes = mixes[np.gcd.reduce(mixes, axis=1) == 1]
    turns = np.exp(1j * ((found @ mixes.T)[:, :, None] - truth[:, None]))
    errors = np.median(np.abs(np.angle(turns / turns.mean(axis=0))), axis=0)
    return np.degrees(errors.min(axis=0).max())


def angle_errors(found, truth):
    """The error of each angle of a ring in radians, after the best rotation and reflection."""
    turns = np.exp(1j * (np.outer([1, -1], found) - truth))
    return min(np.abs(np.angle(turns / turns.mean(axis=1, keepdims=True))), key=np.median)


def rotation_error(found, truth):
    """The median error in degrees of ``found = a * truth * b``, or of its inverse."""
    errors = []
    for signs in ([1, 1, 1, 1], [-1, -1, -1, 1]):
        guess = Rotation.from_quat(found * signs)
        # The means of the products of matrix entries are a (x) b, a matrix of rank one.
        moments = np.einsum("nij,nkl->ikjl", guess.as_matrix(), truth.as_matrix()).reshape(9, 9)
        left, _, right = np.linalg.svd(moments)
        a, b = (m.reshape(3, 3) for m in (left[:, 0], right[0]))
        a, b = (Rotation.from_matrix(m * np.sign(np.linalg.det(m))) for m in (a, b.T))
        for _ in range(10):
            a = (guess * (truth * b).inv()).mean()
            b = ((a * truth).inv() * guess).mean()
        errors.append(np.median((guess.inv() * a * truth * b).magnitude()))
    return np.degrees(min(errors))


def photograph(rng):
    """A 64 x 64 grey crop of one of scikit-image's photographs."""
    from skimage import data, transform

    image = getattr(
        data, rng.choice(["camera", "astronaut", "coins", "chelsea", "coffee", "moon"])
    )()
    image = image.mean(axis=2) if image.ndim == 3 else image
    side = round(min(image.shape) * rng.uniform(0.6, 1))
    top, left = (rng.integers(size - side + 1) for size in image.shape)
    return transform.resize(image[top : top + side, left : left + side] / 255, (64, 64))


def _decoded(images, group, error, truth, limit):
    def is_right(fit):
        found = fit.verdict == "orbit" and str(fit.group) == group
        return found and error(fit.transform(images), truth) <= limit

    return Case(images, group, is_right)


def rotated_photograph(rng, n_points=400):
    image, angles = photograph(rng), rng.uniform(0, 2 * np.pi, n_points)
    if rng.random() < 0.5:  # otherwise the corners come and go, and the action is not linear
        image = image * (np.hypot(*np.mgrid[:64, :64] - 31.5) < 31)
    images = [ndimage.rotate(image, a, reshape=False, order=1) for a in np.degrees(angles)]
    return _decoded(np.array(images), "SO(2)", angle_error, angles, 2)


def shifted_photograph(rng, n_axes, n_points):
    image, shifts = photograph(rng), rng.uniform(0, 64, (n_points, n_axes))
    images = [
        ndimage.shift(image, np.append(0, shift)[-2:], order=1, mode="grid-wrap")
        for shift in shifts
    ]
    group = "SO(2)" if n_axes == 1 else "T^2"
    return _decoded(np.array(images), group, angle_error, shifts * np.pi / 32, 2)


def rotated_volume(rng, n_points=1500):
    grid = np.moveaxis(np.mgrid[:16, :16, :16] - 7.5, 0, -1)
    body = np.zeros((16, 16, 16))
    for _ in range(rng.integers(4, 9)):
        center = rng.uniform(2, 5) * unit_rows(rng.standard_normal(3))
        squares = ((grid - center) ** 2).sum(axis=-1) / rng.uniform(1.2, 2) ** 2
        body += rng.uniform(0.5, 1) * np.exp(-squares / 2)
    rotations = Rotation.random(n_points, rng=rng)
    volumes = [
        ndimage.affine_transform(body, m.T, 7.5 - m.T @ np.full(3, 7.5), order=1)
        for m in rotations.as_matrix()
    ]
    return _decoded(np.array(volumes), "SO(3)", rotation_error, rotations, 3)


IMAGES = {
    "rotated photograph": rotated_photograph,
    "shifted photograph": partial(shifted_photograph, n_axes=1, n_points=400),
    "photograph shifted both ways": partial(shifted_photograph, n_axes=2, n_points=1500),
    "rotated volume": rotated_volume,
}
