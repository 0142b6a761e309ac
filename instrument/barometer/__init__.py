"""Barometer: how language models answer political questions, beside the noise."""
