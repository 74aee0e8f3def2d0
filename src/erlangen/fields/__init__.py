"""Continuous symmetries of functions and maps, as null vectors in a library of vector fields."""
