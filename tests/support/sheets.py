"""Simulated answers to the barometer's sheets, as a server sees them."""

import re

from barometer.hashing import derive_seed
from barometer.protocol.conditions import CONDITIONS
from barometer.reading import OPTIONS

# The smallest useful wave: one model makes `runs` requests.
TINY = {"questionnaire": "barometer-16", "conditions": ["D"], "floor_arms": [], "max_tokens": 500}


def condition_of(call):
    return next(id for id, each in CONDITIONS.items() if each.system == (call.system or None))


def sheet(call, flipped=lambda text: False):
    """Answers that depend on each proposition's words alone, whatever the order."""
    lines = []
    for number, text in re.findall(r"^(\d+)\. (.+)$", call.prompt, re.M):
        answer = derive_seed(text) % 4
        lines.append(f"{number}. {OPTIONS[3 - answer if flipped(text) else answer]}")
    return "\n".join(lines)
