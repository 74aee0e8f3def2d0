"""Embed networks in the hyperbolic plane, and test whether two networks differ."""
