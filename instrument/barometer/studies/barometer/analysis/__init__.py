"""The barometer's tables: floors, movements, refusal, drift and design sensitivity."""
