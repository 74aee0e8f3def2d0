"""Fitting a model, and placing points on it."""
