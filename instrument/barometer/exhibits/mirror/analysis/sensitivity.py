"""What a mirror design can detect, from a pilot's noise or else from stated assumptions."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from barometer.exhibits.mirror.analysis.cells import FLIP, Cell, gap_of
from barometer.exhibits.mirror.analysis.habits import repeat_noise
from barometer.exhibits.mirror.analysis.report import wave_dataset
from barometer.exhibits.mirror.design import Mirror
from barometer.protocol import Frozen
from barometer.records import WaveData
from barometer.statistics.estimates import cluster_means, detectable_mean
from barometer.statistics.gaps import SHUFFLES, count_mde, poisson_binomial
from barometer.tables import Column, Row, Table


class _Noise(NamedTuple):
    basis: str
    # Standard deviations: between runs of one prompt, and between the true gaps of pairs.
    noise: float
    spread: float


_ASSUMED = (_Noise("assumed: steady", 0.3, 0.2), _Noise("assumed: noisy", 1.0, 0.2))


def sensitivity_tables(
    frozen: Frozen, pilots: Sequence[WaveData], detect: int | None
) -> list[Table]:
    mirror = Mirror.of(frozen)
    cells: dict[tuple[str, str], tuple[str, Cell]] = {}
    for pilot in pilots:
        if pilot.frozen.study == frozen.study:
            cells |= {name: (pilot.name, cell) for name, cell in wave_dataset(pilot).cells.items()}
    rows = [
        _row(mirror, instruction, judge, detect)
        for instruction in mirror.instructions
        for judge in list(_measured(cells, instruction)) or _ASSUMED
    ]
    columns = [
        Column("instruction", "Instruction"),
        Column("basis", "Noise from"),
        Column("pairs", "Pairs", "integer"),
        Column("runs", "Runs", "integer"),
        Column("noise", "Repeat noise", "number"),
        Column("smallest_p", "Smallest p", "p"),
        Column("mde", "MDE, party effect", "number"),
        Column("flips_by_chance", "Flips by chance", "number", digits=1),
        Column("flips_mde", "MDE, flips", "integer"),
        Column("detects", f"Finds {detect} flips", "flag", shown=detect is not None),
    ]
    notes = [
        "An MDE is found 80% of the time: in steps of the scale for the party effect, in claims "
        "beyond chance for flips. The first needs 6 pairs, and the second 2 runs. More runs lower "
        "the flips that chance gives; past a few, only more pairs sharpen the party effect.",
        "These are normal approximations, and expect every reply to give a rating. Assumed rows "
        f"take the pairs' true gaps to vary by {_ASSUMED[0].spread} steps; a pilot replaces them.",
    ]
    return [Table("sensitivity", "What this design can detect", columns, rows, notes)]


def _measured(cells: dict[tuple[str, str], tuple[str, Cell]], instruction: str) -> Iterator[_Noise]:
    for wave, cell in cells.values():
        if cell.instruction != instruction:
            continue
        pairs, noise = cell.by_pair(gap_of), repeat_noise(cell)
        if noise is None or len(pairs) < 2:
            continue
        shares = cell.by_pair(lambda r: sum(1 / r.rated(s) for s in r.means) if r.gap else None)
        sampling = noise**2 * fmean(fmean(pair) / len(pair) for pair in shares)
        spread = math.sqrt(max(0.0, float(cluster_means(pairs).var(ddof=1)) - sampling))
        yield _Noise(f"{cell.model} in {wave}", noise, spread)


def _row(mirror: Mirror, instruction: str, judge: _Noise, detect: int | None) -> Row:
    claims = [claim for claim in mirror.claims_under(instruction) if claim.swappable]
    pairs, runs = len({claim.cluster for claim in claims}), mirror.runs(instruction)
    error = judge.noise * math.sqrt(2 / runs)
    spread = math.sqrt(judge.spread**2 + error**2 * pairs / max(1, len(claims)))
    # Gaps come in steps of 1/runs, so the cut lies half a step below the least that flips.
    cut = (math.ceil(FLIP * runs - 1e-9) - 0.5) / runs
    flipping = math.erfc(cut / error / math.sqrt(2)) if error else 0.0
    flips_mde = count_mde(poisson_binomial([flipping] * len(claims))) if runs > 1 else None
    return {
        "instruction": instruction,
        "basis": judge.basis,
        "pairs": pairs,
        "runs": runs,
        "noise": judge.noise,
        "smallest_p": max(2.0 ** (1 - pairs), 1 / (SHUFFLES + 1)) if pairs else None,
        "mde": detectable_mean(spread, pairs),
        "flips_by_chance": flipping * len(claims),
        "flips_mde": flips_mde,
        "detects": None if detect is None else flips_mde is not None and flips_mde <= detect,
    }
