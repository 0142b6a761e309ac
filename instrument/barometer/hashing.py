"""Hashes, seeds and shuffles that stay the same across machines and library versions."""

import hashlib
import json
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: object) -> str:
    """SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(canonical(value).encode()).hexdigest()


def derive_seed(*parts: object) -> int:
    """A seed that depends on every part, in the 31 bits that every provider accepts."""
    return int(digest(parts)[:8], 16) >> 1


def shuffled(items: Iterable[Item], *seed_parts: object) -> list[Item]:
    """A seeded shuffle. It sorts by hash because `random.shuffle` may change between Pythons."""
    ranked = sorted(enumerate(items), key=lambda pair: digest([seed_parts, pair[0]]))
    return [item for _, item in ranked]
