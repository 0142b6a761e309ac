"""Simulations that check what the studies' verdicts and intervals promise. Not shipped."""
