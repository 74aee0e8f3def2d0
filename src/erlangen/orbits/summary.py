"""A fit in plain words."""

from bisect import bisect

import numpy as np

from ..groups import Representation
from .models.priors import Motion
from .result import Result

_CONVENTIONS = {
    "orthogonal": "the harmonics do not end, and the coordinates make the action orthogonal",
    "even": "the harmonics do not end, and the coordinates spread the points evenly",
    "smooth": "the coordinates are those that the fewest harmonics fit",
}
_NOISES = {
    "isotropic": "isotropic (one size in every column)",
    "columns": "columns (a size for each column)",
    "multiplicative": "multiplicative (normal in the logarithm, with a size for each column)",
    "counts": "counts (Poisson, with overdispersion and a gain for each row)",
}
_NO_PART = 0.02  # of a column's variance, beyond what chance explains


def name_of(representation: Representation) -> str:
    """Return the weights or dimensions of a representation, or how many parts it has."""
    if len(representation.irreps) > 12:
        return f"{len(representation.irreps)} irreducible parts"
    return f"{'weights' if representation.group.abelian else 'dimensions'} {representation.turned}"


def describe(fit: Result) -> str:
    """Return the lines of `Fit.summary`."""
    if fit.representation is None:
        return "\n".join([f"No orbit. {fit.reason}", *_missing(fit), *fit.hints])
    action = f"{fit.group} with {name_of(fit.representation)}"
    openings = {
        "orbit": f"The points lie on an orbit of {action}.",
        "invariant": f"{action} keeps the cloud, which is more than one orbit.",
        "assumed": f"An orbit of {action} was assumed, not found. {_finding(fit.reason)}",
    }
    lines = [openings[fit.verdict]]
    if fit.rule in _CONVENTIONS:
        degrees = np.degrees(fit.warp)
        size = f", which may be off by about {degrees:.0f} degrees" if degrees > 1.5 else ""
        lines.append(f"Only a convention fixes the coordinates{size}: {_CONVENTIONS[fit.rule]}.")
    lines.append(
        f"Residual {fit.residual:.3g}, variance explained {fit.explained:.1%}, "
        f"coverage {fit.coverage:.0%}, inliers {fit.inliers.sum():,} of {fit.n_points:,}."
    )
    if fit.score_error:
        lines.append(_evidence(fit.score, fit.score_error))
    lines += [f"Noise: {_NOISES[fit.noise]}.", *_missing(fit), *_idle_columns(fit)]
    if fit.order:
        lines.append(
            f"The points keep to {fit.order} evenly spaced angles: an orbit of Z/{fit.order}."
        )
    if fit.motion:
        lines.append(_motion(fit.motion))
    if fit.symmetry.dim > fit.representation.group.dim:
        lines.append(f"The whole symmetry is {fit.symmetry}, of dimension {fit.symmetry.dim}.")
    return "\n".join([*lines, *fit.hints])


def _finding(reason: str) -> str:
    """Return a reason without its advice to assume a cycle."""
    sentences = [part for part in reason.split(". ") if "assume=True" not in part]
    return ". ".join(sentences).rstrip(".") + "."


def _evidence(score: float, error: float) -> str:
    strength = ("none", "weak", "strong", "very strong")[bisect((2, 5, 20), score / error)]
    return (
        f"Evidence: {strength}. Held-out rows gain {score:.2f} +/- {error:.2f} nats each over a "
        "cloud with no structure."
    )


def _missing(fit: Result) -> list[str]:
    if not fit.n_missing:
        return []
    share = fit.n_missing / (fit.n_points * fit.n_features)
    return [f"Missing values: {fit.n_missing:,} ({share:.1%})."]


def _idle_columns(fit: Result) -> list[str]:
    chance = min(4 * fit.frame.shape[1] / fit.n_points, 0.15)
    idle = np.flatnonzero(fit.explained_by_column < _NO_PART + chance)
    if fit.noise == "isotropic" or not len(idle):
        return []
    names = [fit.columns[i] if fit.columns else str(i) for i in idle[:6]]
    more = f" and {len(idle) - 6:,} more" if len(idle) > 6 else ""
    return [f"Columns that play no part: {', '.join(names)}{more}."]


def _motion(motion: Motion) -> str:
    if motion.cyclic or (np.abs(motion.drift) > np.sqrt(motion.variance)).all():
        periods = " and ".join(
            _duration(2 * np.pi * motion.step / abs(v), motion.unit) for v in motion.drift
        )
        return f"In time the cycle advances, with a period of {periods}."
    rates = " and ".join(f"{v / motion.step:.3g}" for v in motion.variance)
    return (
        f"In time the coordinate wanders, with a diffusion rate of {rates} square radians per "
        f"{motion.unit.removesuffix('s')}."
    )


def _duration(length: float, unit: str) -> str:
    for name, seconds in [("days", 86_400), ("hours", 3600), ("minutes", 60)] * (unit == "seconds"):
        if length > 2 * seconds:
            return f"{length / seconds:.4g} {name}"
    return f"{length:.4g} {unit}"
