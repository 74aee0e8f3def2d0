"""What all figures share: colours, the ticks of an angle, and users' names as labels."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from .._text import printable

PLAIN_COLOR = "#4477aa"
# Matplotlib's cyclic maps each have a stretch that vanishes on white, so this one is muted.
_HUES = ListedColormap(0.15 + 0.7 * colormaps["hsv"](np.linspace(0, 1, 256))[:, :3])
ANGLE_COLORS = ScalarMappable(Normalize(0, 2 * np.pi), _HUES)
# Users' labels are text, never TeX.
VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}
_LONGEST_LABEL = 24


def short(name: object) -> str:
    """Return a name that fits on one line of a figure."""
    text = printable(" ".join(str(name).split()))
    half = _LONGEST_LABEL // 2  # Long names often differ only at their ends.
    return text if len(text) <= _LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"


def mark_turn(axis: Axis) -> None:
    """Put the ticks of one turn on an axis."""
    axis.set_ticks([0, np.pi, 2 * np.pi], labels=["0", "π", "2π"])
