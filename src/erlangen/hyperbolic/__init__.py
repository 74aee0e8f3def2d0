"""Geometry, harmonic analysis and density estimation on the hyperbolic plane of curvature -1."""

import lazy_loader

# The public names are listed in __init__.pyi and imported on first use (SPEC 1).
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
