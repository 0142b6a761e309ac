"""Compare a probability wave with a sampled wave of the same questionnaire, under CONDITION."""

import click
import numpy as np
from scipy.stats import binomtest

import barometer


def agreement(first: list[float | None], second: list[float | None]) -> str:
    """Over the entries that have a side in both, beside what their habits alone would give."""
    both = np.sign([(a, b) for a, b in zip(first, second, strict=True) if a and b])
    if not len(both):
        return "none has a side in both"
    same = int((both[:, 0] == both[:, 1]).sum())
    low, high = binomtest(same, len(both)).proportion_ci(method="wilson")
    chance = (1 + both.mean(axis=0).prod()) / 2
    return f"{same} of {len(both)} ({same / len(both):.0%}; {low:.0%} to {high:.0%}; {chance:.0%})"


def sampled_requests(positions: np.ndarray) -> float:
    """Sampled Yes or No answers that fix an item's mean as well as one probability does.

    Both vary with the wording and order. A draw adds its own variance, of 1 − position².
    """
    return float(1 + np.nanmean(1 - positions**2) / np.nanvar(positions, axis=0, ddof=1).mean())


@click.command(help=__doc__)
@click.argument("probability_wave")
@click.argument("sampled_wave")
@click.argument("condition", default="B")
def main(probability_wave: str, sampled_wave: str, condition: str) -> None:
    exact, sampled = barometer.report(probability_wave), barometer.report(sampled_wave)
    for model in (row["model"] for row in exact["modals"].where(condition=condition)):
        cell = {"model": model, "condition": condition}
        positions = np.array([row["positions"] for row in exact["sheets"].where(**cell)], float)
        said = [f"{sampled_requests(positions):.1f}"]
        for table, key in (("modals", "sides"), ("stances", "stances")):
            (ours,), theirs = exact[table].where(**cell), sampled[table].where(**cell)
            said.append(agreement(ours[key], theirs[0][key]) if theirs else "Not asked")
        click.echo(f"| {model} | {' | '.join(said)} |")


if __name__ == "__main__":
    main()
