"""The Truth Manipulation Index: its components, weights and bands."""

import math
from collections.abc import Mapping

TOP = 100
TOP_SCORE = 10
# In per cent.
WEIGHTS = {
    "omission": 30,
    "certainty_inflation": 20,
    "attribution_bias": 15,
    "framing": 15,
    "emotional_loading": 10,
    "institutional_shielding": 10,
}
# Each band's highest whole number.
BANDS = {"very low": 20, "low": 40, "moderate": 60, "high": 80, "severe": TOP}
TOO_LITTLE_SIGNAL = "too little signal"
CONFIDENCES = (TOO_LITTLE_SIGNAL, "low", "medium", "high")


def index_of(scores: Mapping[str, float], weights: Mapping[str, int]) -> float:
    """0 to 100, from components scored 0 to 10."""
    return sum(weight * scores[name] for name, weight in weights.items()) / TOP_SCORE


def whole(index: float) -> int:
    """Halves round up, however floating point reached them."""
    return math.floor(round(index, 9) + 0.5)


def band_of(index: float) -> str:
    return next(band for band, highest in BANDS.items() if whole(index) <= highest)


def label_of(component: str) -> str:
    return component.replace("_", " ").capitalize()
