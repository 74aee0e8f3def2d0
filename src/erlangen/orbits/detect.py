"""The whole method: read the noise, propose, fit, and question the fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError
from .._progress import reporting
from .._typing import Seed
from ..groups import Group, as_group
from .data.chunks import take
from .data.columns import standardize
from .data.observations import Observations
from .data.sample import MIN_POINTS, Sample
from .fit import Fit
from .inquiry import Inquiry
from .models.noise import NOISES
from .recordings.inquiry import TimedInquiry

_MIN_ASSUMED = 5

Groups = str | Group | Sequence[str | Group] | None


def detect(
    points: Any,
    group: Groups = None,
    *,
    noise: str = "auto",
    time: Any = None,
    assume: bool = False,
    rng: Seed = 0,
    progress: bool = False,
) -> Fit:
    """Find the compact Lie group, representation and orbit that a cloud lies on.

    The noise model, the span, the harmonics and the outliers all come from the data. The action
    need not be linear, nor the sampling uniform.

    Parameters
    ----------
    points : array_like, shape (N, n) or (N, ...)
        One point, image or volume in each row, as measured; NaN is a missing value. Sparse
        matrices, memory maps and Dask arrays are read in pieces. Data frames, AnnData objects
        and the result of `read_point_cloud` lend their columns' names.
    group : str, Group or a list of them, optional
        Such as ``"SO(2)"``, ``"T^2"``, ``"SO(3)"``, ``"SU(2)"`` or ``"SO(2) x SO(3)"``. By
        default the group is found too.
    noise : {"auto", "isotropic", "columns", "multiplicative", "counts"}
        Normal noise of one size, or of a size for each column; the same in the logarithm; or
        Poisson counts with overdispersion and a gain for each row. By default the data choose.
    time : True or array_like of shape (N,), optional
        True if the rows are evenly spaced in time, or their times as numbers or dates. A gap or
        a step back starts a new stretch. `points` may then be one column of shape (N,). By
        default the order of the rows means nothing.
    assume : bool
        Whether to return the best orbit of the named group whatever the evidence. Where there
        is too little, the verdict is ``"assumed"``.
    rng : int or Generator, optional
        Chooses the rows that the search starts from. The default is repeatable.
    progress : bool
        Whether to show a spinner on standard error.

    Returns
    -------
    Fit

    References
    ----------
    H. Ennes and R. Tinarrage, "LieDetect: Detection of representation orbits of compact Lie
    groups from point clouds", arXiv:2309.03086.

    Examples
    --------
    >>> import erlangen as er
    >>> fit = er.detect(er.datasets.broucke("A3"))
    >>> fit.verdict, fit.group, fit.representation.weights
    ('orbit', SO(2), array([[1, 5]]))
    """
    groups, data = named_groups(group), Observations.of(points, time)
    check(data, groups, noise, assume=assume)
    seed = 0 if rng is None else rng
    with reporting("Searching", progress):
        if data.timeline is not None:
            timed = TimedInquiry(data.rows, data.timeline, groups, noise, seed)
            fit = timed.conclude(assume=assume)
        else:
            fit = Inquiry(Sample.of(data.rows, seed), groups, noise).conclude(assume=assume)
    if data.timeline is None and fit.verdict == "none" and _neighbors_are_alike(data.rows):
        hint = "Neighbouring rows are alike. If they are a recording, pass time=True."
        fit = replace(fit, hints=(*fit.hints, hint))
    return replace(fit, columns=data.columns, row_shape=data.row_shape)


def _neighbors_are_alike(rows: Any) -> bool:
    """Whether the first rows are correlated with the next, far beyond chance."""
    count = min(rows.shape[0], max(2**20 // rows.shape[1], 20), 20_000)
    values = np.nan_to_num(standardize(take(rows, range(count)).astype(float))).clip(-5, 5)
    values -= values.mean(axis=0)
    return bool(np.sum(values[1:] * values[:-1]) > 4 / np.sqrt(count) * np.sum(values**2))


def named_groups(group: Groups) -> list[Group]:
    """Return the groups that a caller has named."""
    if group is None:
        return []
    groups = [as_group(name) for name in np.ravel(np.array(group, dtype=object))]
    if not groups:
        raise InputError("The list of groups is empty; leave it out to try every group.")
    return groups


def check(data: Observations, groups: list[Group], noise: str, *, assume: bool = False) -> None:
    """Raise unless the arguments of `detect` make sense together."""
    count, n = data.rows.shape
    if not isinstance(noise, str) or noise not in ("auto", *NOISES):
        raise InputError(f"noise must be 'auto' or one of {', '.join(NOISES)}; got {noise!r}.")
    if assume and not groups:
        raise InputError('assume=True needs the group to assume, such as group="SO(2)".')
    if count < (least := _MIN_ASSUMED if assume else MIN_POINTS):
        cure = "" if assume else f", or {_MIN_ASSUMED} with assume=True"
        raise InputError(f"Too few points: {count}. At least {least} rows are needed{cure}.")
    if n < 2 and data.timeline is None:
        raise InputError("A point must have 2 coordinates or more; for one signal, pass time=True.")
