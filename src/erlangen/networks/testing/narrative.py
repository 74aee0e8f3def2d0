"""The features' definitions, as reports import them."""

from ..definitions import DEFINITIONS as DEFINITIONS
