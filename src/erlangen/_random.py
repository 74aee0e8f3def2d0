"""Random generators from the ``rng`` keyword (SPEC 7)."""

import numpy as np

from ._errors import InputError
from ._typing import Seed


def as_generator(rng: Seed) -> np.random.Generator:
    """Return `numpy.random.default_rng(rng)`, with a bad seed reported as bad input."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng must be None, a whole number from 0 up, or a NumPy Generator; got {rng!r}."
        ) from error
