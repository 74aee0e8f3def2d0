"""Missing values drawn from an orbit, since the errors of first guesses pass for its distortion."""

import numpy as np

from ..groups import Group
from .data.reduction import Components
from .data.sample import Sample
from .inference.columns import fit_normal, telling_rows
from .models.noise import Gaussian
from .propose.linear import LinearOrbits
from .propose.views import Views
from .readings import Features
from .verdict.choice import best_of
from .verdict.finding import CLEAN, Finding


def refilled(guessed: Features, sample: Sample, groups: list[Group]) -> Features:
    """Return the rows filled in by a linear orbit, if one fits their known values to the noise.

    Otherwise the first guesses stand, so that no orbit is judged on values of its own making.
    """
    rough = _linear_orbit(guessed.cloud, groups)
    if rough is None or rough.conclusive:
        return guessed
    inliers, values, noise = rough.placement.inliers, sample.values, Gaussian("isotropic")
    found, elements = guessed.rows[inliers], rough.placement.elements[inliers]
    model, elements = fit_normal(rough.orbit, elements, found, values, noise, free=True)
    drawn = model.noise.draw(model.eta(elements), np.random.default_rng(0))
    rows = np.flatnonzero(telling_rows(values, rough.orbit))
    cloud = Components.of(np.where(np.isnan(values), drawn, values)[rows])
    better = _linear_orbit(cloud, groups)
    fits = better and better.exact and not better.objection
    return Features(noise.name, cloud, rows) if fits else guessed


def _linear_orbit(cloud: Components, groups: list[Group]) -> Finding | None:
    """Return the first thin orbit that the cheap guesses find and that passes, or else the best."""
    refused: list[Finding] = []
    wanted: list[Group | None] = [*groups] or [None]
    for view in Views(cloud):
        for group in wanted:
            for found in LinearOrbits(cloud, group).likely(view):
                if found.noise < CLEAN and found.objection != "blob":
                    if not found.objection:
                        return found
                    refused.append(found)
    return best_of(refused)
