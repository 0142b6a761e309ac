"""Drift: what changed between two waves, and over all the waves of a series."""
