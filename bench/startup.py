"""How quickly the command answers."""

from statistics import median

from bench.measure import BAROMETER, measure, target


def main() -> bool:
    seconds = median(measure(BAROMETER, "--help").seconds for _ in range(9))
    return target("barometer --help, median of 9", seconds, 0.2, " s")
