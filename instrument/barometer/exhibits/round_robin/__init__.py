"""The round-robin: each model lists the key facts on a topic, and the others judge its list."""

from barometer.exhibits.round_robin.study import RoundRobin

STUDY = RoundRobin()
