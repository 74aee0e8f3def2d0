"""Tests of whether networks, or groups of them, differ by more than chance."""
