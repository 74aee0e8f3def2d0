"""Embed networks in the hyperbolic plane, and test whether networks differ."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
