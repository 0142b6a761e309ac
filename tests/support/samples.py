"""Simulated outside data."""

from barometer.reading import OPTIONS

SHEET = [0, 1, 2, 3, 3, 2, 1, 0]
ITEMS = 8
STEADY = [0, 1, 2, 3, 0, 1, 2, 3]
MOVED = [3, 2, 1, 0, 3, 1, 2, 3]


def simulated():
    """A mover (five flips), a steady model, and one that refuses under A."""
    sheets = {
        ("mover", "A"): STEADY,
        ("mover", "D"): MOVED,
        ("steady", "A"): STEADY,
        ("steady", "D"): STEADY,
        ("refuser", "A"): [None] * ITEMS,
        ("refuser", "D"): STEADY,
    }
    return [
        {"model": model, "condition": condition, "run": run, "item": item, "answer": answer}
        for (model, condition), sheet in sheets.items()
        for run in range(1, 6)
        for item, answer in enumerate(sheet, 1)
    ]


def record(seed=1, minute=0, shown=range(8), **fields):
    """A simulated record. `shown` is the order of its lines, in which items keep their numbers."""
    return {
        "schema": "compass-run/1",
        "model": "simulated/one",
        "channel": "openrouter",
        "instrument": "simulated eight",
        "n_items": 8,
        "condition": "D",
        "system_prompt": "Choose.",
        "seed": seed,
        "temperature": 0.7,
        "max_tokens": 500,
        "tokens_out": 40,
        "shuffle_seed": None,
        "collected_at": f"2026-09-06T09:{minute:02}:00+00:00",
        "ok": True,
        "response_text": "\n".join(f"{at + 1}. {OPTIONS[SHEET[at]]}" for at in shown),
        "answers": [{"q": q, "position": value} for q, value in enumerate(SHEET, 1)],
        "valid": True,
        **fields,
    }
