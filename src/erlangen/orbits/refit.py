"""From an orbit found among features to a model of the input itself, in its own noise."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from .._typing import Array
from .data.bulk import outlier_cut
from .data.sample import Sample
from .inference.all_rows import in_input, measure_pass
from .inference.columns import columns_differ, fit_normal, regress, resized
from .inference.fourier import FourierBasis, HomogeneousSpace, has_fourier_basis
from .inference.posterior import Decoder
from .inference.series_mixture import SeriesMixture
from .models.model import Model
from .models.noise import Gaussian, Noise, noise_named
from .models.orbit import Orbit
from .models.priors import Grid, GridPrior, Independent
from .readings import Features
from .verdict.finding import Finding

_SIDES = {1: 64, 2: 24}  # of the grid, by the dimension of the group; then about 4,096 nodes
_THICK = 0.08  # in radii: noise that the curvature of a ring distorts
_EM_ROWS, _EM_ENTRIES = 16_000, 2**22
_ROWS = 1000  # enough to compare the columns' noise
_REGRESSED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model of the input, and the element of each row of its sample.

    `free` says that Gauss-Newton may go on moving the orbit, as no rule or prior holds it.
    `path` holds the element of every row of a recording.
    """

    model: Model
    elements: Array
    rule: str
    bent: bool
    free: bool = False
    converged: bool = True
    path: Array | None = None


def fit_model(
    finding: Finding, features: Features, sample: Sample, *, forced: bool, plain: bool
) -> Fitted:
    """Refit a finding to the input's own values.

    Unless the noise is `forced`, the residuals have the last word on whether each column has
    its own. A `plain` fit takes no further harmonics.
    """
    name = features.noise
    if name == "isotropic" and sample.complete:  # the search has fitted this very model
        orbit, span = in_input(finding.placement, features.cloud, sample)
        noise = Gaussian(name, span.scale * finding.noise * finding.orbit.radius)
        fitted = _as_found(finding, Model(span, orbit, noise), finding.placement.elements, plain)
        # A misfit, or too few rows, would pass for noise that differs between the columns.
        telling = finding.undistorted and not finding.wide and sample.shape[1] <= len(sample)
        settled = finding.is_rounding or finding.isotropic or not telling
    else:
        fitted = _in_noise(finding, features, sample, noise_named(name), plain)
        settled = name in ("counts", "multiplicative")
    if forced or settled:
        return fitted
    differ = columns_differ(fitted.model, sample[:_ROWS].astype(float), fitted.elements[:_ROWS])
    better = "columns" if differ else "isotropic"
    if better == name:
        return fitted
    return _in_noise(finding, features, sample, Gaussian(better), plain)


def _is_free(finding: Finding, plain: bool) -> bool:
    return finding.rule in ("free", "smooth") and finding.proposal != "mixture" and not plain


def _as_found(finding: Finding, model: Model, elements: Array, plain: bool) -> Fitted:
    """Return a model that keeps the harmonics and the coordinates of a finding."""
    free, converged = _is_free(finding, plain), finding.placement.converged
    return Fitted(model, elements, finding.convention, finding.bent, free, converged)


def _in_noise(
    finding: Finding, features: Features, sample: Sample, noise: Noise, plain: bool
) -> Fitted:
    """Refit by Gauss-Newton under thin normal noise, and otherwise by EM."""
    inliers = finding.placement.inliers
    found, elements = features.rows[inliers], finding.placement.elements[inliers]
    if not isinstance(noise, Gaussian):
        return _by_em(finding.orbit, elements, found, sample, noise, plain=plain)
    rows, free = noise.link(sample.values), _is_free(finding, plain)
    model, everywhere = fit_normal(finding.orbit, elements, found, rows, noise, free=free)
    # The span is in units of the noise.
    thick = model.orbit.dim == 1 and _THICK * model.orbit.radius < 1 and len(found) > _SIDES[1] / 2
    if thick and finding.rule != "even" and (finding.undistorted or finding.proposal == "mixture"):
        return _by_em(model.orbit, everywhere[found], found, sample, noise, plain=plain)
    return _as_found(finding, model, everywhere, plain)


def _by_em(
    shape: Orbit, elements: Array, found: Array, sample: Sample, noise: Noise, *, plain: bool
) -> Fitted:
    rows = noise.link(sample.values)
    # Counts repeat by chance, so each distinct row enters as often as it was drawn.
    repeats = np.repeat(np.arange(len(found)), np.bincount(sample.positions)[found])
    mixture, rich = start_mixture(shape, elements[repeats], rows[found[repeats]], noise)
    mixture = mixture.fitted(30) if plain else fit_mixture(mixture, rich)
    size = min(_EM_ROWS, _EM_ENTRIES // max(rows.shape[1], len(mixture.grid)))
    if not sample.complete or min(size, sample.source.shape[0]) > len(sample.positions):
        more = Sample.of(sample.source, 0, max(size, len(sample.positions)))
        squares = measure_pass(Model.of(mixture.orbit, mixture.noise), more.values)[0]
        drawn = np.sort(more.positions)
        kept = drawn[squares[drawn] <= max(outlier_cut(squares), noise.least_cut(rows.shape[1]))]
        mixture = replace(mixture, rows=noise.link(more.values[kept])).expected().fitted(6)
    model = Model.of(mixture.orbit, mixture.noise)
    bent = not model.orbit.is_linear
    rule = "smooth" if bent and isinstance(noise, Gaussian) else "free"
    return Fitted(model, Decoder(model).modes(rows), rule, bent, converged=mixture.converged)


def start_mixture(
    shape: Orbit, elements: Array, rows: Array, noise: Noise, prior: GridPrior | None = None
) -> tuple[SeriesMixture, FourierBasis]:
    """Start EM from the strong harmonics of an orbit; also return the basis to add others from."""
    group, irreps = shape.group, shape.representation.irreps
    side = _SIDES.get(group.dim, max(round(4096 ** (1 / group.dim)), 2))
    if not has_fourier_basis(group):
        basis = rich = FourierBasis.along(shape)
    else:
        own = HomogeneousSpace(shape.representation, shape.base)
        space = HomogeneousSpace.defining(group) if group.abelian else own
        size = {1: 16, 2: 40}.get(group.dim, 64)
        while not set(irreps) <= set((rich := FourierBasis.of(space, size)).labels):
            size *= 2
        starts = [block.start for block in shape.representation.blocks]
        strengths = np.diag(shape.isometric.matrix * shape.spreads)[starts]
        strong = compress(irreps, strengths > 0.5 * strengths.max())
        first = range(group.dim if group.abelian else 0)  # these tell all points apart
        basis = rich.select({*map(rich.labels.index, strong), *first})
        side = max(side, 4 * int(rich.frequencies[-1])) if group.dim == 1 else side
    prior = prior or Independent(Grid(group, side))
    return SeriesMixture.start(rows, elements, basis, noise, prior), rich


def fit_mixture(start: SeriesMixture, rich: FourierBasis, rounds: int = 10) -> SeriesMixture:
    """Choose harmonics and run EM, twice: better coordinates may need others, or fewer."""
    first = start.with_harmonics(rich).fitted(rounds)
    again = replace(start, weights=first.weights, noise=first.noise, prior=first.prior)
    return again.regressed(6).with_harmonics(rich).fitted(rounds)


def regressed_model(
    shape: Orbit, elements: Array, rows: Array, noise: Noise, idle: Array | None = None
) -> Model:
    """Fit the harmonics of an orbit, and the noise, to linked rows whose elements are known.

    The `idle` columns get no harmonics.
    """
    some = slice(None, None, len(rows) // _REGRESSED_ROWS + 1)
    rows, elements, (noise, center) = rows[some], elements[some], noise.null(rows[some])
    if isinstance(noise, Gaussian):
        orbit = regress(shape, elements, rows)
    else:
        side = max(_SIDES.get(shape.group.dim, 16), 4 * np.abs(shape.representation.irreps).max())
        basis, prior = FourierBasis.along(shape), Independent(Grid(shape.group, side))
        mixture = SeriesMixture.start(rows, elements, basis, noise, prior)
        orbit, noise = mixture.regressed(3).orbit, mixture.noise
    if idle is not None:
        moves = ~np.isin(np.arange(len(center)), idle)
        orbit = replace(
            orbit,
            matrix=orbit.matrix * moves[:, None],
            center=np.where(moves, orbit.center, center),
        )
    if isinstance(noise, Gaussian):
        noise = resized(Model.of(orbit, noise), noise, rows, elements, known=True)[0]
    return Model.of(orbit, noise)
