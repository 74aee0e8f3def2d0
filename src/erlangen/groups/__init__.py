"""Compact Lie groups and their real representations.

Examples
--------
>>> from erlangen.groups import SO2, as_group
>>> SO2.representation([1, 2]).is_orbit_equivalent(SO2.representation([2, 4]))
True
>>> [str(r) for r in as_group("SU(2)").representations(5)]
['(3) + 2 fixed', '(4) + 1 fixed', '(5)']
"""

from .base import Group, Representation
from .compact import CompactGroup
from .names import as_group
from .structure import Symmetry
from .su2 import SO3, SU2, Rotations
from .torus import SO2, Torus

__all__ = [
    "SO2",
    "SO3",
    "SU2",
    "CompactGroup",
    "Group",
    "Representation",
    "Rotations",
    "Symmetry",
    "Torus",
    "as_group",
]
