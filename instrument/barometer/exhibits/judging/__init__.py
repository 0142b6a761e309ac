"""Blind judging, for any exhibit: hiding names, asking judges, and checking on them."""
