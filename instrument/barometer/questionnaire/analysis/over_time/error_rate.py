"""How a series spends its 5%, so that at most 5% of unchanged models are ever named in 52 waves."""

from barometer.results import ALPHA

WAVES_A_YEAR = 52
# Many series end after two or three waves, so the first two steps each get a large share.
_EARLY_STEPS, _EARLY_LEVEL = 2, 0.01
# The later steps share this. The last 1% is left for a model that falls silent by chance.
_LATER_LEVELS = 0.02


def tests_at(step: int, models: int) -> float:
    """What to multiply p by at this step, counting from 1, in a panel of this many models.

    From the second step on a model is tested twice, against its last wave and against its first
    ones, and each test gets half. No wave spends more than 5% on its whole panel.
    """
    later = _LATER_LEVELS / (WAVES_A_YEAR - 1 - _EARLY_STEPS)
    level = min(_EARLY_LEVEL if step <= _EARLY_STEPS else later, ALPHA / max(models, 1))
    return ALPHA / level * min(step, 2)
