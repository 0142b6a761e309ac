"""Simulated models and servers, for tests only."""
