"""Coordinates in the hyperbolic plane for the nodes of a network."""
