"""The orbit test."""
