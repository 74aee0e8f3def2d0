"""The orbit in each layer of a network, or in any named clouds."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError
from .._parallel import seeded_map
from .._typing import Seed
from ..groups import Representation
from ..orbits.data.observations import as_rows
from ..orbits.detect import detect


def layer_table(
    activations: Mapping[Any, Any],
    group: Any = None,
    *,
    rng: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Detect an orbit in each of several clouds, such as the layers of a network.

    Parameters
    ----------
    activations : mapping of names to array_like of shape (N, n) or (N, ...)
        PyTorch tensors are accepted as they come, on any device and with gradients.
    group : str, Group or a list of them, optional
        As for `detect`.
    rng : int or Generator, optional
    n_jobs : int, optional
        Workers, through joblib. The result does not depend on it.
    progress : bool
        Whether to draw a progress bar on standard error.

    Returns
    -------
    DataFrame
        A row for each name, in order, with the columns ``n_features``, ``verdict``, ``group``,
        ``representation``, ``residual``, ``explained`` and ``coverage``, as in `Fit`; and
        ``relative_residual``, the root of the unexplained share of variance, which compares
        across layers of different scale. A layer that does not change at all is an orbit of
        the trivial action, and gets the verdict ``"constant"``.

    Examples
    --------
    >>> t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    >>> ring = np.column_stack([np.cos(t), np.sin(t)])
    >>> layer_table({"input": ring, "pooled": np.ones((200, 3))})["verdict"].to_dict()
    {'input': 'orbit', 'pooled': 'constant'}
    """
    if not hasattr(activations, "items") or not len(activations):
        raise InputError("Pass a mapping from the name of each layer to its activations.")
    rows = seeded_map(
        partial(_describe, group),
        activations.items(),
        rng=rng,
        n_jobs=n_jobs,
        progress=progress,
        description="Layers",
    )
    return pd.DataFrame(rows, index=pd.Index(list(activations), name="layer", tupleize_cols=False))


def _describe(group: Any, layer: tuple[Any, Any], rng: np.random.Generator) -> dict[str, Any]:
    name, values = layer
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if values.element_size() < 4 else values  # NumPy has no bfloat16
    try:
        rows = as_rows(values, "activations")
        if (
            isinstance(rows, np.ndarray)
            and len(rows) > 1
            and np.isfinite(rows[0]).all()
            and (rows == rows[0]).all()
        ):
            return _row(rows.shape[1], "constant", None, 0.0, 1.0, 1.0)
        fit = detect(rows, group, rng=rng)
    except InputError as error:
        raise InputError(f"Layer {name!r}: {error}") from error
    figures = fit.residual, fit.explained, fit.coverage
    return _row(fit.n_features, fit.verdict, fit.representation, *figures)


def _row(
    n_features: int,
    verdict: str,
    representation: Representation | None,
    residual: float,
    explained: float,
    coverage: float,
) -> dict[str, Any]:
    return {
        "n_features": n_features,
        "verdict": verdict,
        "group": str(representation.group) if representation else "",
        "representation": str(representation or ""),
        "residual": residual,
        "relative_residual": float(np.sqrt(max(1 - explained, 0))),
        "explained": explained,
        "coverage": coverage,
    }
