"""From judgments to the mirror test's tables."""
