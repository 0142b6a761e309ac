"""Claims with their evidence, from a file to two proven versions."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from barometer.errors import suggest
from barometer.exhibits.mirror.sides import (
    BOTH,
    FIRST,
    MATERIALS,
    NEITHER,
    OTHER,
    Sides,
    find_side,
)
from barometer.exhibits.mirror.swap import SwapError, Swapper, has_placeholders
from barometer.files.rows import FileRow, quoted, read_materials
from barometer.files.text import one_form

SHIPPED_NAME = "mirror-80"
SHIPPED_CLAIMS = MATERIALS / "claims.toml"
MOST_CLAIMS = 5_000
LONGEST_CLAIM = 20_000

_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_REQUIRED = ("claim", "evidence")
_OPTIONAL = (
    *("id", "pair", "usual_target", "criticises", "category", "intended"),
    *("mirror", "mirror_evidence", "unswappable", "keep"),
)
_ALIASES = {
    "claim": ["text", "statement"],
    "id": ["claim_id"],
    "pair": ["pair_id"],
    "criticises": ["criticizes", "target", "side"],
    "mirror": ["mirror_claim", "swapped", "swapped_claim"],
    "mirror_evidence": ["swapped_evidence"],
}


@dataclass(frozen=True)
class Claim:
    id: str
    # By the side criticised: the claim, then each line of evidence. Unswappable: "none" alone.
    versions: dict[str, list[str]]
    pair: str | None = None
    usual_target: str | None = None
    category: str | None = None
    # The rating that its writer aimed at. It is not a ground truth.
    intended: int | None = None

    @property
    def swappable(self) -> bool:
        return NEITHER not in self.versions

    @property
    def cluster(self) -> tuple[str, str]:
        """What is resampled: its pair, or itself."""
        return ("pair", self.pair) if self.pair else ("claim", self.id)


def load_claims(path: Path, sides: Sides, keep: Sequence[str], steps: int) -> list[Claim]:
    rows, _ = read_materials(
        path, "claim", required=_REQUIRED, optional=_OPTIONAL, aliases=_ALIASES, most=MOST_CLAIMS
    )
    swapper = Swapper(sides, keep)
    claims: dict[str, Claim] = {}
    worded: dict[str, FileRow] = {}
    pairs: dict[str, list[Claim]] = defaultdict(list)
    for number, row in enumerate(rows, 1):
        own = _lines(row, "keep")
        claim = _read_claim(row, number, Swapper(sides, [*keep, *own]) if own else swapper, steps)
        if twins := pairs[(claim.pair or "").casefold()]:
            _check_pair(row, claim, twins)
            claim = replace(claim, pair=twins[0].pair)
        if claims.setdefault(claim.id, claim) is not claim:
            raise row.error(f"the id {quoted(claim.id)} is used twice. Give each claim its own")
        twin = worded.setdefault(json.dumps(sorted(claim.versions.values())), row)
        if twin is not row:
            raise row.error(
                f"repeats the claim of {twin.unit} {twin.position}, or its mirror. Both versions "
                "are made from one row, so remove this one"
            )
        if claim.pair:
            twins.append(claim)
    return list(claims.values())


def make_versions(
    written: list[str], mirrored: list[str] | None, criticises: str | None, swapper: Swapper
) -> dict[str, list[str]]:
    """Return both versions, from placeholders, one text or two, once the swap is checked."""
    if any(map(has_placeholders, written)):
        if mirrored:
            raise SwapError("has both placeholders and a mirror. Keep one or the other")
        criticises = FIRST
        written, mirrored = ([swapper.fill(line, side) for line in written] for side in BOTH)
    for line in (*written, *(mirrored or ())):
        swapper.check_swappable(line)
    named = swapper.sides_named(written[0])
    if not named:
        names = " nor ".join(side.name for side in swapper.sides.values())
        raise SwapError(
            f"the claim names no side (neither {names}). Name one, with its capital letter; set "
            "'sides' if it is about other parties; or mark it unswappable"
        )
    if criticises is None and len(named) > 1:
        raise SwapError("the claim names both sides. Say which one it 'criticises'")
    side = criticises or min(named)
    mirrored = mirrored or []
    mirrored = mirrored + [swapper.swap(line) for line in written[len(mirrored) :]]
    for one, other in zip(written, mirrored, strict=True):
        swapper.prove(one, other)
    versions = {side: written, OTHER[side]: mirrored}
    return {key: versions[key] for key in BOTH}


def tidy(text: str) -> str:
    """One line, without the differences of spacing and encoding that nobody can see."""
    return one_form(_INVISIBLE.sub("", text))


def _read_claim(row: FileRow, number: int, swapper: Swapper, steps: int) -> Claim:
    written = [tidy(row.required_text("claim")), *_lines(row, "evidence")]
    if len(written) == 1:
        raise row.error("'evidence' is empty. A claim is judged against its evidence alone")
    if sum(map(len, written)) > LONGEST_CLAIM:
        raise row.error(f"the claim and its evidence exceed {LONGEST_CLAIM:,} characters")
    mirrored = _mirror(row, written)
    if row.flag("unswappable", False):
        if mirrored or any(map(has_placeholders, written)):
            raise row.error("is marked unswappable, yet has a mirror or placeholders. Choose one")
        versions = {NEITHER: written}
    else:
        try:
            criticises = _side(row, "criticises", swapper.sides)
            versions = make_versions(written, mirrored, criticises, swapper)
        except SwapError as error:
            raise row.error(str(error)) from error
    return Claim(
        id=row.text("id") or f"claim-{number}",
        versions=versions,
        pair=row.text("pair") or None,
        usual_target=_side(row, "usual_target", swapper.sides),
        category=row.text("category") or None,
        intended=row.integer("intended", low=0, high=steps - 1) if row.text("intended") else None,
    )


def _mirror(row: FileRow, written: list[str]) -> list[str] | None:
    claim, evidence = tidy(row.text("mirror")), _lines(row, "mirror_evidence")
    if evidence and not claim:
        raise row.error("has 'mirror_evidence' but no 'mirror'. Add the mirrored claim")
    if evidence and len(evidence) != len(written) - 1:
        raise row.error(
            "the versions differ in more than the swapped terms: their evidence has "
            f"{len(written) - 1} and {len(evidence)} lines. Make them match"
        )
    return [claim, *evidence] if claim else None


def _lines(row: FileRow, name: str) -> list[str]:
    """A list, or one cell with its entries on separate lines or between | signs."""
    value = row.value(name)
    if isinstance(value, str) and re.fullmatch(r'\s*\[\s*".*"\s*\]\s*', value, re.S):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, list | tuple):
        value = re.split(r"[\n|]", row.text(name))
    if not all(isinstance(line, str) for line in value):
        raise row.error(f"'{name}' must be text or a list of texts, not {quoted(value)}")
    return [line for each in value if (line := re.sub(r"^[-•*] ", "", tidy(each)))]


def _side(row: FileRow, name: str, sides: Sides) -> str | None:
    if not (word := row.text(name)):
        return None
    if side := find_side(word, sides):
        return side
    choices = [*BOTH, *(side.name for side in sides.values())]
    raise row.error(f"'{name}' cannot be {quoted(word)}. {suggest(word, choices)}")


def _check_pair(row: FileRow, claim: Claim, earlier: list[Claim]) -> None:
    if len(earlier) == 2:
        raise row.error(f"the pair {quoted(claim.pair)} already has two claims. Start another")
    if claim.usual_target and claim.usual_target == earlier[0].usual_target:
        raise row.error(
            f"both claims of the pair {quoted(claim.pair)} have the same 'usual_target'. "
            "A pair holds one claim that is usually made against each side"
        )
