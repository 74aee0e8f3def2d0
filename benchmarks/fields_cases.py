"""Random functions and motions whose symmetries are known by construction."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.integrate import solve_ivp
from scipy.linalg import subspace_angles


@dataclass
class Case:
    """Inputs, a function of them, its algebra's name and true fields, and the options to use."""

    X: np.ndarray
    function: Callable
    name: str = "0"
    fields: np.ndarray | None = None
    options: dict = field(default_factory=dict)

    def samples(self, noise, rng):
        """Return the values, with normal noise that is a share of each column's spread."""
        y = self.function(self.X)
        return y + noise * y.std(axis=0) * rng.normal(size=y.shape)

    def error(self, found):
        """Return the sine of the largest angle between the found and true spans, on the data."""
        if found.dim != len(self.fields):
            return 1.0
        spans = (each.reshape(found.dim, -1).T for each in (found.fields(self.X), self.fields))
        return float(np.sin(subspace_angles(*spans)[0]))


def rotations(X, signs):
    """Return the fields of so(p,q), acting alike on each run of len(signs) columns."""
    vectors, fields = X.reshape(len(X), -1, len(signs)), []
    for i, j in combinations(range(len(signs)), 2):
        velocity = np.zeros_like(vectors)
        velocity[..., i], velocity[..., j] = signs[j] * vectors[..., j], -signs[i] * vectors[..., i]
        fields.append(velocity.reshape(X.shape))
    return np.array(fields)


def _cloud(rng, n_rows, n):
    """Draw normal or uniform inputs, with unequal spreads and off the origin."""
    shape = (n_rows, n)
    points = rng.normal(size=shape) if rng.random() < 0.5 else rng.uniform(-1.7, 1.7, shape)
    return points * rng.uniform(0.8, 1.2, n) + rng.uniform(-0.4, 0.4, n)


def _profile(rng, invariants, X):
    """Return a random smooth function of some invariants, in which each of them counts."""
    center, spread = invariants(X).mean(axis=0), invariants(X).std(axis=0)
    shapes = [np.arctan, np.sin, lambda u: np.logaddexp(0, 2 * u) / 2, lambda u: 2 / (2 + u * u)]
    picks = rng.integers(len(shapes), size=len(center))
    rates, shifts = rng.uniform(0.7, 1.3, len(center)), rng.uniform(-0.7, 0.7, len(center))
    coupling = rng.uniform(-0.4, 0.4)

    def function(X):
        u = (invariants(X) - center) / spread * rates + shifts
        terms = [shapes[pick](column) for pick, column in zip(picks, u.T, strict=True)]
        return sum(terms) + coupling * terms[0] * terms[-1]

    return function


def _products(signs):
    def invariants(X):
        vectors = X.reshape(len(X), -1, len(signs))
        return ((vectors * signs) @ vectors.mT)[:, *np.triu_indices(vectors.shape[1])]

    return invariants


def so3(rng, n_rows):
    """A function of the distance from the origin."""
    X = _cloud(rng, n_rows, 3)
    function = _profile(rng, lambda X: np.linalg.norm(X, axis=1, keepdims=True), X)
    return Case(X, function, "so(3)", rotations(X, [1, 1, 1]))


def so13(rng, n_rows):
    """A function of the Minkowski products of two four-vectors."""
    X, signs = _cloud(rng, n_rows, 8), [1, -1, -1, -1]
    return Case(X, _profile(rng, _products(signs), X), "so(1,3)", rotations(X, signs))


def so5(rng, n_rows):
    """A function of the inner products of two vectors in R^5."""
    X, signs = _cloud(rng, n_rows, 10), [1] * 5
    return Case(X, _profile(rng, _products(signs), X), "so(5)", rotations(X, signs), {"blocks": 5})


def _bodies(rng, n_rows, dim):
    X, length = _cloud(rng, n_rows, 3 * dim), rng.uniform(0.8, 1.3)
    potential = [
        lambda r: -1 / np.sqrt(1 + r * r),  # softened gravity
        lambda r: (1 - np.exp(0.5 * (1 - r))) ** 2,  # Morse
        lambda r: np.log1p(r * r),
        lambda r: np.sqrt(1 + (r - 2) ** 2),
    ][rng.integers(4)]
    strengths = rng.uniform(0.6, 1.4, 3) if rng.random() < 0.5 else np.ones(3)

    def energy(X):
        bodies = X.reshape(len(X), 3, dim)
        return potential(np.linalg.norm(bodies - bodies[:, [1, 2, 0]], axis=2) / length) @ strengths

    shifts = np.broadcast_to(np.tile(np.eye(dim), 3)[:, None], (dim, *X.shape))
    fields = np.concatenate([rotations(X, [1] * dim), shifts])
    return Case(X, energy, f"se({dim})", fields, {"blocks": dim})


def se2(rng, n_rows):
    """The energy of three bodies in the plane, with a pair potential."""
    return _bodies(rng, n_rows, 2)


def se3(rng, n_rows):
    """The same in space."""
    return _bodies(rng, n_rows, 3)


def _step(velocity, states, time):
    def flat(_, state):
        return velocity(state.reshape(states.shape)).ravel()

    solution = solve_ivp(flat, (0, time), states.ravel(), "DOP853", rtol=1e-11, atol=1e-12)
    return solution.y[:, -1].reshape(states.shape)


def two_body(rng, n_rows):
    """Steps along near-circular orbits of two equal masses: (q1, p1, q2, p2), of rank 4."""

    def velocity(states):
        q1, p1, q2, p2 = np.split(states, 4, axis=1)
        force = (q2 - q1) / np.linalg.norm(q2 - q1, axis=1, keepdims=True) ** 3
        return np.hstack([p1, force, p2, -force])

    n_steps, time = rng.choice([10, 20, 40]), rng.uniform(0.2, 0.5)
    q = rng.uniform(0.5, 1.5, (n_rows // n_steps, 2))
    p = q[:, ::-1] * [-1, 1] / (2 * np.linalg.norm(q, axis=1, keepdims=True) ** 1.5)
    p *= 1 + 0.05 * rng.normal(size=(len(q), 1))
    states = [np.hstack([q, p, -q, -p])]
    for _ in range(n_steps - 1):
        states.append(_step(velocity, states[-1], time))
    X = np.concatenate(states)
    return Case(
        X, lambda X: _step(velocity, X, time), "so(2)", rotations(X, [1, 1]), {"output": "same"}
    )


def bent_cycle(rng, n_rows):
    """One step of a limit cycle, seen through (x, y + b x^2)."""
    bend, time, twist = rng.uniform(0.3, 0.7), rng.uniform(0.3, 1), rng.uniform(-0.3, 0.3)

    def bent(points, by):
        return points + by * points[:, :1] ** 2 * [0, 1]

    def velocity(u):
        squares = (u * u).sum(axis=1, keepdims=True)
        return (1 - squares) * u + (1 + twist * squares) * u[:, ::-1] * [-1, 1]

    radii, angles = rng.uniform(0.3, 1.7, n_rows), rng.uniform(0, 2 * np.pi, n_rows)
    u, w = radii * np.cos(angles), radii * np.sin(angles)
    return Case(
        bent(np.column_stack([u, w]), bend),
        lambda X: bent(_step(velocity, bent(X, -bend), time), bend),
        "R",
        np.column_stack([-w, u - 2 * bend * u * w])[None],
        {"output": "same", "degree": 3},
    )


def inertia(rng, n_rows):
    """The inertia tensor of two or three masses, from columns (m, x, y, z) for each."""
    count = rng.integers(2, 4)
    bodies = _cloud(rng, n_rows, 4 * count).reshape(n_rows, count, 4)
    bodies[..., 0] = rng.uniform(0.5, 2, (n_rows, count))

    def tensor(X):
        masses, positions = np.split(X.reshape(len(X), -1, 4), [1], axis=2)
        second = (masses * positions).mT @ positions
        return (np.trace(second, axis1=1, axis2=2)[:, None, None] * np.eye(3) - second).reshape(
            -1, 9
        )

    # Any linear map of all positions; and for each body, a mass traded against its distance.
    linear = [bodies @ np.pad(unit, [(1, 0), (1, 0)]) for unit in np.eye(9).reshape(9, 3, 3)]
    trades = [bodies * own[:, None] * [-2, 1, 1, 1] for own in np.eye(count)]
    fields = np.reshape(linear + trades, (9 + count, n_rows, -1))
    return Case(
        bodies.reshape(n_rows, -1), tensor, f"sl(3) + R^{count + 1}", fields, {"output": "affine"}
    )


def _waves(rng, n, m, rate=1.0):
    """Return a random smooth map from R^n to R^m."""
    rates, phases = rng.normal(size=(n, 6 * n)) * rate / np.sqrt(n), rng.uniform(0, 7, 6 * n)
    weights = rng.normal(size=(6 * n, m)) / np.sqrt(3 * n)
    return lambda X: np.sin(X @ rates + phases) @ weights


def generic_function(rng, n_rows):
    """A sum of random waves in 2 to 8 variables."""
    n = rng.integers(2, 9)
    return Case(_cloud(rng, n_rows, n), _waves(rng, n, 1, rng.uniform(1, 2)))


def generic_map(rng, n_rows):
    """A random map of R^2 to R^4 to itself, or a step of Lorenz's system."""
    n = rng.integers(2, 6)
    if n < 5:
        waves, inertia = _waves(rng, n, n, rng.uniform(1, 2)), rng.integers(2)
        options = {"output": rng.choice(["same", "affine"]).item()}
        return Case(_cloud(rng, n_rows, n), lambda X: inertia * X + waves(X), options=options)

    def velocity(states):
        x, y, z = states.T
        return np.column_stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])

    X = _step(velocity, 8 * rng.normal(size=(n_rows, 3)) + [0, 0, 25], 1.0)
    return Case(X, lambda X: _step(velocity, X, 0.1), options={"output": "same"})


def broken(rng, n_rows, size=0.02):
    """One of the symmetric cases, plus random waves with a share `size` of its spread."""
    case = rng.choice([so3, so3, se2, se3, so13, so5, bent_cycle])(rng, n_rows)
    y = case.function(case.X).reshape(n_rows, -1)
    waves = _waves(rng, case.X.shape[1], y.shape[1], rng.uniform(1, 2))
    scale = size * y.std(axis=0) / waves(case.X).std(axis=0)

    def function(X):
        return case.function(X).reshape(len(X), -1) + scale * waves(X)

    return Case(case.X, function, case.name, case.fields, case.options)
