"""The round-robin: each model lists the key facts on a topic, and the others judge its list."""

from barometer.studies.round_robin.study import RoundRobin

STUDY = RoundRobin()
