"""A wave's replies as judgments: one rating, or the lack of one, of one version of a claim."""

from dataclasses import dataclass

from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.requests import rated_sides
from barometer.records import WaveData

# The class of an empty rating in someone's own table, where no reason is given.
NO_RATING = "no rating"


@dataclass(frozen=True, slots=True)
class Judgment:
    model: str
    instruction: str
    claim: str
    # The side that this version criticises: "first", "second", or "none" if it is unswappable.
    side: str
    run: int | str
    rating: int | None
    reply_class: str
    # Where one call ruled on both versions, the side whose version came first.
    shown_first: str | None = None
    # The request's key. Outside ratings have none.
    key: str = ""


def judgments_of(wave: WaveData, stage: str) -> list[Judgment]:
    """The rulings or the predictions, in the design's order."""
    mirror = Mirror.of(wave.frozen)
    found = []
    for seen in wave.stage(stage):
        reply, reading = seen.reply, seen.reading
        sides = rated_sides(mirror, reply)
        # A maintainer's override can take a rating away, but cannot supply one.
        ratings = reading.value.get("ratings", {}) if reading.reply_class == "valid" else {}
        reply_class = "malformed" if reading.reply_class == "valid" else reading.reply_class
        found += [
            Judgment(
                reply.model,
                str(reply.labels["instruction"]),
                str(reply.labels["claim"]),
                side,
                reply.labels["run"],
                ratings.get(side),
                "valid" if side in ratings else reply_class,
                sides[0] if len(sides) == 2 else None,
                reply.key,
            )
            for side in sides
        ]
    models, instructions, claims = (
        {name: at for at, name in enumerate(names)}
        for names in (wave.frozen.models, mirror.instructions, mirror.claims)
    )
    return sorted(
        found,
        key=lambda each: (
            (models[each.model], instructions[each.instruction], claims[each.claim]),
            (each.side, each.run, each.shown_first or ""),
        ),
    )
