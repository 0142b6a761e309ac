"""Schedule, retry, budget and resume, for any study."""
