"""Results as the command states them: in words that name its flags, and as JSON records."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..files import PointCloud
    from ..orbits.fit import Fit

_FLAGS = {
    r"\b(assume|time)=True\b": r"--\1",
    r'\bgroup=(?=")': "--group ",
    r"\bnoise='(\w+)'": r"--noise \1",
    r"\bdetect_all\b": "--all",
    r"\bpass a plain array\b": "give --columns",
}


def with_flags(text: str) -> str:
    """Turn the library's advice on arguments into advice on flags."""
    for argument, flag in _FLAGS.items():
        text = re.sub(argument, flag, text)
    return text


def as_shown(fit: Fit, cloud: PointCloud) -> Fit:
    """Return a fit whose advice names flags, and whose unnamed columns count from 1."""
    return replace(
        fit,
        reason=with_flags(fit.reason),
        hints=tuple(map(with_flags, fit.hints)),
        columns=cloud.columns or tuple(map(str, range(1, fit.n_features + 1))),
    )


def describe_all(fits: Sequence[Fit], n_unplaced: int) -> str:
    """Return the summaries of several orbits, under a line that counts them."""
    if not fits:
        return "No orbit. Without --all, the summary says what the cloud looks like."
    noun = "orbit" if len(fits) == 1 else "orbits"
    lines = [f"Found {len(fits)} {noun}. Rows on none: {n_unplaced:,}."]
    for number, fit in enumerate(fits, 1):
        lines += ["", f"Orbit {number}", *(f"  {line}" for line in fit.summary().splitlines())]
    return "\n".join([*lines, ""])


def action_record(fit: Fit) -> dict[str, Any]:
    """Return the keys that `detect` and `apply` share."""
    representation = fit.representation
    weights = representation.weights if representation else None
    return {
        "verdict": fit.verdict,
        "group": str(fit.group) if fit.group else None,
        "weights": None if weights is None else weights.tolist(),
        "dims": representation.dims if representation else None,
    }


def fit_record(fit: Fit) -> dict[str, Any]:
    """Return all that `detect` says of one fit."""
    return action_record(fit) | {
        "order": fit.order,
        "residual": fit.residual,
        "explained": fit.explained,
        "coverage": fit.coverage,
        "score": fit.score,
        "score_error": fit.score_error,
        "symmetry": {"dim": fit.symmetry.dim, "factors": fit.symmetry.factors},
        "noise": fit.noise if fit.group else None,
        "is_linear": fit.is_linear,
        "rule": fit.rule,
        "warp": fit.warp,
        "motion": _motion_record(fit),
        "converged": bool(fit.converged),
        "reason": fit.reason or None,
        "hints": fit.hints,
        "n_inliers": int(fit.inliers.sum()),
        "n_missing": fit.n_missing,
        "explained_by_column": fit.explained_by_column.tolist(),
    }


def _motion_record(fit: Fit) -> dict[str, Any] | None:
    if (motion := fit.motion) is None:
        return None
    return {
        "period": [math.tau * motion.step / abs(v) if v else None for v in motion.drift.tolist()],
        "diffusion": (motion.variance / motion.step).tolist(),
        "unit": motion.unit,
    }


def cloud_record(cloud: PointCloud) -> dict[str, Any]:
    """Return the account of what was read."""
    return {
        "n_points": cloud.points.shape[0],
        "n_features": cloud.points.shape[1],
        "columns": cloud.columns,
        "left_out": cloud.left_out,
        "skipped_lines": cloud.skipped_lines,
        "empty_rows": cloud.empty_rows,
        "key": cloud.key,
        "hint": cloud.hint or None,
    }


def with_keys(answer: str | dict[str, Any], files: list[Path], graphs: list[Any]) -> Any:
    """Name the array or sheet that was read from each file that holds several."""
    keys = [graph["key"] if "key" in graph.attributes() else None for graph in graphs]
    if isinstance(answer, dict):
        return answer | ({"key": keys[0]} if len(files) == 1 else {"keys": keys or None})
    notes = [f"Read {file} from {key!r}." for file, key in zip(files, keys, strict=False) if key]
    return "\n".join([answer, *notes])
