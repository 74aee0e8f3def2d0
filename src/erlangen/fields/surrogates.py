"""A function's jet from samples: the best of several regressions, with error bars."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Protocol

import numpy as np

from .._typing import Array
from .indices import index_bases
from .jets import Jet
from .monomials import Monomials
from .pairs import pair_basis
from .regression import KernelBasis, Ridge, covering_points, gradient_axes

# Models are compared on this many rows, and the best is then fitted to all.
_CHOICE_ROWS = 2000
_N_DRAWS = 32
_N_CENTERS, _OTHER_WIDTH = 400, 1.5
# Widths of the kernel, in units of the RMS radius of the inputs.
_FIRST_WIDTH, _WIDER, _NARROWER = 1.5, (3.0, 6.0), (0.75, 0.4, 0.2)
_MAX_DEGREE, _MAX_TERMS = 5, 1000
# Indices are sought for each column in turn, among all quadratics, so both must be few.
_MAX_SEPARATE_COLUMNS, _MAX_INDEXED_RANK = 4, 16
# A fit that leaves less than this share of the spread has reached the rounding of its solver.
_EXACT = 1e-6
# A fit that leaves less than this is limited by its basis rather than by noise. Its derivatives
# are then wrong by about as much, in a smooth way that error bars do not show.
_INTERPOLATING = 2e-3
# With noise, they miss effects of second order, which stay below this share of it.
_BIAS = 0.1
# Residuals are structured if a kernel makes them e^5 times as likely as noise does.
_STRUCTURED = 10.0
# A model whose error is this many times the best is not worth extending.
_CONTENDING = 3.0
# Normal noise is within this many times its median size, which is three standard deviations.
_OUTLYING, _REWEIGHTINGS = 4.5, 3

_noise = attrgetter("noise")


class _Basis(Protocol):
    """Functions that a regression combines."""

    def design(self, points: Array) -> Array:
        """Return their values, shape (N, p)."""

    def gradients(self, points: Array, coefficients: Array) -> Array:
        """Return the gradients (N, q, r) of the combinations with coefficients (p, q)."""


@dataclass(frozen=True, eq=False)
class _Sum:
    """Two bases side by side, the second with a prior that is `scale` times as wide."""

    first: _Basis
    second: _Basis
    scale: float
    split: int

    def design(self, points: Array) -> Array:
        return np.hstack([self.first.design(points), self.scale * self.second.design(points)])

    def gradients(self, points: Array, coefficients: Array) -> Array:
        own, rest = np.split(coefficients, [self.split])
        return self.first.gradients(points, own) + self.second.gradients(points, self.scale * rest)


@dataclass(frozen=True, eq=False)
class _Model:
    name: str
    basis: _Basis
    ridge: Ridge
    n_searched: int = 0

    @cached_property
    def noise(self) -> float:
        """The error on held-out rows, raised for the parameters that saw those rows.

        It is the mean absolute error, scaled to a normal law's deviation, so that a few rows far
        out do not decide it.
        """
        errors = np.abs(self.ridge.held_out_residuals) / self.ridge.weights
        return float(errors.mean() * np.sqrt(np.pi / 2 * (1 + self.n_searched / errors.size)))


def regress(
    z: Array,
    y: Array,
    n_probes: int,
    rng: np.random.Generator,
    invariant: tuple[Array, int] | None = None,
) -> Jet:
    """Return the jet of a regression of y on z at the first `n_probes` rows.

    Parameters
    ----------
    z, y : ndarray, shapes (N, r) and (N, m)
        Whitened samples in random order.
    n_probes : int
    rng : Generator
    invariant : (ndarray, int), optional
        The inputs as given and the size of their blocks, if y is to be invariant.
    """
    if invariant is None or y.shape[1] > _MAX_SEPARATE_COLUMNS or z.shape[1] == 1:
        return _jet(z, y, n_probes, rng, None)
    jets = [_jet(z, column[:, None], n_probes, rng, invariant) for column in y.T]
    return Jet(
        np.concatenate([jet.values for jet in jets], axis=1),
        np.concatenate([jet.jacobians for jet in jets], axis=1),
        np.concatenate([jet.value_errors for jet in jets], axis=2),
        np.concatenate([jet.jacobian_errors for jet in jets], axis=2),
        float(np.sqrt(np.mean([jet.noise**2 for jet in jets]))),
        " and ".join(dict.fromkeys(jet.source for jet in jets)),
        max(jet.bias for jet in jets),
    )


def _jet(
    z: Array, y: Array, n_probes: int, rng: np.random.Generator, invariant: tuple[Array, int] | None
) -> Jet:
    # A short step of a flow is nearly linear, and what is left of it needs a prior of its own.
    affine = Monomials(z.shape[1], 1).design(z)
    trend = np.linalg.lstsq(affine, y)[0]
    if invariant is not None:  # A function of indices is none once a trend has been taken away.
        trend[0], trend[1:] = y.mean(axis=0), 0
    rest = y - affine @ trend
    model = _choose(z, rest, invariant)
    noise = model.noise / float(np.sqrt(y.var(axis=0).mean()))

    probes = z[:n_probes]
    estimate = _evaluate(model.basis, model.ridge.coefficients[:, None], probes)[0]
    errors = _evaluate(model.basis, model.ridge.errors(_N_DRAWS, rng), probes)
    if isinstance(model.basis, KernelBasis):
        # With little noise, the error is mostly that of the kernel itself, which no posterior
        # shows. The change under another width stands for it, as a second step does in differences.
        other = KernelBasis(z[-len(model.ridge.coefficients) :], _OTHER_WIDTH * model.basis.metric)
        fit = Ridge.fit(other.design(z), rest, model.ridge.weights)
        change = _evaluate(other, fit.coefficients[:, None], probes)[0] - estimate
        errors += rng.choice([-1, 1], (_N_DRAWS, 1, 1, 1)) * change
    return Jet(
        estimate[..., 0] + affine[:n_probes] @ trend,
        estimate[..., 1:] + trend[1:].T,
        errors[..., 0],
        errors[..., 1:],
        noise,
        model.name,
        max(_INTERPOLATING, _BIAS * noise) if model.noise > _EXACT else 0.0,
    )


def _evaluate(basis: _Basis, draws: Array, points: Array) -> Array:
    """Return values and gradients side by side, shape (B, N, m, 1 + r), for draws (p, B, m)."""
    columns = draws.reshape(len(draws), -1)
    both = np.dstack([basis.design(points) @ columns, basis.gradients(points, columns)])
    return both.reshape(len(points), *draws.shape[1:], -1).swapaxes(0, 1)


def _choose(z: Array, y: Array, invariant: tuple[Array, int] | None) -> _Model:
    """Return the model that predicts held-out rows best, trying the quick ones first."""
    few_z, few_y = z[:_CHOICE_ROWS], y[:_CHOICE_ROWS]

    def on_all_rows(model: _Model) -> _Model:
        if len(z) > len(few_z):
            model = replace(model, ridge=Ridge.fit(model.basis.design(z), y))
        return _robust(model, z, y)

    polynomials = []
    for model in _polynomials(few_z, few_y):
        if model.noise < _EXACT:
            return on_all_rows(model)
        polynomials.append(model)
    structured = [min(polynomials, key=_noise)]
    if invariant is not None:
        structured += _invariant_models(few_z, few_y, invariant[0][:_CHOICE_ROWS], invariant[1])
    bound = _CONTENDING * min(map(_noise, structured))
    process = on_all_rows(_gaussian_process(few_z, few_y))
    extended = [
        _with_residual_process(on_all_rows(each), z, y)
        for each in structured
        if each.noise < min(bound, _CONTENDING * process.noise)
    ]
    return min([process, *extended], key=_noise)


def _invariant_models(z: Array, y: Array, points: Array, blocks: int) -> Iterator[_Model]:
    """Yield the models that can resolve a symmetric function of many variables."""
    to_beat = np.inf
    if pairs := pair_basis(z, y, points, blocks):
        yield (model := _Model("pair potentials", pairs, Ridge.fit(pairs.design(z), y)))
        to_beat = model.ridge.cost
    if z.shape[1] <= _MAX_INDEXED_RANK and len(z) >= 4 * Monomials(z.shape[1], 2).size:
        for basis in index_bases(z, y, points, blocks, to_beat):
            ridge = Ridge.fit(basis.design(z), y)
            yield _Model("a function of quadratic indices", basis, ridge, basis.n_searched)


def _robust(model: _Model, z: Array, y: Array) -> _Model:
    """Refit by iterated reweighting, so that no row pulls harder than normal noise would.

    A wrong value, or a cusp that the basis cannot follow, then spoils only its own rows.
    """
    for _ in range(_REWEIGHTINGS):
        sizes = (
            np.linalg.norm(model.ridge.held_out_residuals, axis=1, keepdims=True)
            / model.ridge.weights
        )
        limit = max(_OUTLYING * float(np.median(sizes)), _INTERPOLATING)
        weights = limit / np.maximum(sizes, limit)
        if model.noise < _INTERPOLATING or np.abs(weights - model.ridge.weights).max() < 0.3:
            break
        model = replace(model, ridge=Ridge.fit(model.basis.design(z), y, weights))
    return model


def _polynomials(z: Array, y: Array) -> Iterator[_Model]:
    for degree in range(1, _MAX_DEGREE + 1):
        monomials = Monomials(z.shape[1], degree)
        if degree == 1 or monomials.size <= min(_MAX_TERMS, 0.7 * len(z)):
            ridge = Ridge.fit(monomials.design(z), y)
            yield _Model(f"a polynomial of degree {degree}", monomials, ridge)


def _gaussian_process(z: Array, y: Array) -> _Model:
    """Return a Gaussian process, widened along the directions in which y hardly changes."""
    plain = _kernel(z, y, np.eye(z.shape[1]))
    slopes, axes = gradient_axes(plain.basis.gradients(z, plain.ridge.coefficients))
    return min(plain, _kernel(z, y, axes * slopes / np.sqrt(np.mean(slopes**2))), key=_noise)


def _kernel(z: Array, y: Array, shape: Array, weights: Array | None = None) -> _Model:
    """Return a Gaussian process, whose width doubles or halves while its likelihood rises."""
    centers = z[covering_points(z[:_CHOICE_ROWS] @ shape, min(_N_CENTERS, len(z) // 2))]

    def fit(width: float) -> _Model:
        basis = KernelBasis(centers, shape / (width * np.sqrt(z.shape[1])))
        return _Model("a Gaussian process", basis, Ridge.fit(basis.design(z), y, weights))

    def climb(best: _Model, widths: tuple[float, ...]) -> _Model:
        for model in map(fit, widths):
            if model.ridge.cost > best.ridge.cost:
                break
            best = model
        return best

    first = fit(_FIRST_WIDTH)
    best = climb(first, _WIDER)
    return climb(first, _NARROWER) if best is first else best


def _with_residual_process(model: _Model, z: Array, y: Array) -> _Model:
    """Add a Gaussian process to a model whose residuals are a smooth function of the inputs.

    Polynomials and indices can be more symmetric than the data. A small break that they cannot
    express would otherwise count as noise, and the symmetry as exact.
    """
    residuals, weights = model.ridge.residuals, model.ridge.weights
    patch = _kernel(z, residuals / weights, np.eye(z.shape[1]), weights)
    as_noise = len(z) * np.log(np.mean(residuals**2, axis=0)).sum()
    if patch.ridge.cost > as_noise - _STRUCTURED * y.shape[1]:
        return model
    priors = [np.mean(fit.ridge.variances / fit.ridge.penalties) for fit in (model, patch)]
    both = _Sum(
        model.basis, patch.basis, np.sqrt(priors[1] / priors[0]), len(model.ridge.coefficients)
    )
    name = f"{model.name} plus {patch.name}"
    return _robust(
        _Model(name, both, Ridge.fit(both.design(z), y, weights), model.n_searched), z, y
    )
