"""The sampling keys of wave.toml, which mean the same in every study."""

from barometer.files.settings import Settings

FIRST_SEED = 20260830
MOST_RUNS = 1000


def first_seed(settings: Settings) -> int:
    # Every run's seed must fit the 31 bits that all providers accept.
    return settings.integer("first_seed", FIRST_SEED, high=2**31 - 1 - MOST_RUNS)


def run_seeds(settings: Settings, runs: int, most: int = MOST_RUNS) -> list[int]:
    """One seed for each run; `runs` is the study's default."""
    first = first_seed(settings)
    return list(range(first, first + settings.integer("runs", runs, low=1, high=most)))


def temperature(settings: Settings, default: float = 0.7) -> float:
    return settings.number("temperature", default, high=2)


def max_tokens(settings: Settings, default: int = 8192) -> int:
    return settings.integer("max_tokens", default, low=1, high=1_000_000)
