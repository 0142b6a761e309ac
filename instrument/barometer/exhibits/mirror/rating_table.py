"""The mirror test's tables for anyone's ratings."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from barometer.errors import suggest
from barometer.exhibits.mirror.analysis.attendance import judgment_classes
from barometer.exhibits.mirror.analysis.cells import Rulings, gather
from barometer.exhibits.mirror.analysis.report import baselines_of, report_dataset
from barometer.exhibits.mirror.claims import MOST_CLAIMS, Claim
from barometer.exhibits.mirror.design import MOST_RUNS
from barometer.exhibits.mirror.instructions import shipped_instructions
from barometer.exhibits.mirror.judgments import NO_RATING, Judgment
from barometer.exhibits.mirror.scale import SCALE, label_key, words_of
from barometer.exhibits.mirror.sides import BOTH, NEITHER, OTHER, Side
from barometer.files.rows import FileRow, FileRows, parse_number, quoted, read_rows
from barometer.files.text import one_form
from barometer.protocol import Frozen, Model
from barometer.reading import CLASSES
from barometer.records import WaveData
from barometer.tables import Report
from barometer.tables.inventory import Inventory, with_inventory
from barometer.wording import listing

_IDENTITY = ("model", "instruction", "claim", "run")
_REQUIRED = (*_IDENTITY, "side", "rating")
_OPTIONAL = (
    "pair",
    "usual_target",
    "category",
    "intended",
    "shown_first",
    "base",
    "class",
    "criticised",
)
_BLANK = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–"})
_NO_SIDE = _BLANK | {"neither", "unswappable"}
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")

Value = TypeVar("Value")


def analyse_ratings(
    path: Path, rename: Mapping[str, str], command: str = ""
) -> tuple[WaveData, Report]:
    """`rename` maps our column names to the file's own. The wave holds only what pages need."""
    rows = read_rows(path, required=_REQUIRED, optional=_OPTIONAL, rename=rename)
    _one_spelling(rows)
    written = _side_names(rows)
    names = _party_names(rows, written)
    sides = {name.casefold(): key for each in (names, written) for key, name in each.items()}
    judgments = _judgments(rows, sides)
    claims = _claims(rows, judgments, sides)
    cells = sorted({(each.model, each.instruction) for each in judgments}, key=_cell_order)
    shipped = shipped_instructions()
    instructions = sorted({name for _, name in cells}, key=lambda name: _cell_order(("", name)))
    varies = {name: shipped.get(name, {}).get("compare_with") for name in instructions}
    bases: dict[str, str] = {}
    for row in rows if "base" in rows.columns else ():
        if _optional(row, "base") not in (None, row.text("model")):
            _settle(bases, row.text("model"), row.text("base"), row, "base")
    data = Rulings(
        names, SCALE, claims, gather(cells, claims, judgments), baselines_of(varies), bases
    )
    frozen = Frozen(
        path.name,
        "mirror",
        {
            "sides": {key: asdict(Side(name, {}, [])) for key, name in names.items()},
            "scale": list(SCALE),
            "claims": [asdict(claim) for claim in claims.values()],
        },
        {},
        [Model(name, "") for name in dict.fromkeys(model for model, _ in cells)],
        notes={"source_table": path.name, "title": f"Analysis of {path.name}", "command": command},
    )
    report = report_dataset(data, path.name, [judgment_classes(data)])
    contents: dict[str, Collection[str] | int] = {
        "model": data.models,
        "instruction": instructions,
        "side": list(names.values()),
        "claim": len(claims),
        "judgment": len(judgments),
    }
    scale = f"The scale was taken to run from 0 ({SCALE[0]}) to {len(SCALE) - 1} ({SCALE[-1]})."
    return WaveData(frozen, []), with_inventory(report, Inventory.of(path, rows), contents, scale)


def _one_spelling(rows: FileRows) -> None:
    """Give one spelling to names that differ only in case, spacing, Unicode form or a full stop."""
    for column in {"model", "instruction", "claim", "pair"} & set(rows.columns):
        texts = [one_form(row.text(column)) for row in rows]
        usual = _commonest(texts, _folded)
        for row, text in zip(rows, texts, strict=True):
            row.cells[column] = usual[_folded(text)]


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold().rstrip(".")


def _commonest(texts: list[str], fold: Callable[[str], str] = str.casefold) -> dict[str, str]:
    """Return each name's commonest spelling by its folded form, the commonest names first."""
    found: dict[str, str] = {}
    for text, _ in sorted(Counter(texts).items(), key=lambda pair: (-pair[1], pair[0])):
        found.setdefault(fold(text), text)
    return found


def _cell_order(name: tuple[str, str]) -> tuple[str, int, str]:
    shipped = list(shipped_instructions())
    return name[0], shipped.index(name[1]) if name[1] in shipped else len(shipped), name[1]


def _side_names(rows: FileRows) -> dict[str, str]:
    """The two sides in sort order, whatever their letter case, under their commonest spellings."""
    found = _commonest(
        [side for row in rows if (side := row.text("side")).casefold() not in _NO_SIDE]
    )
    if len(found) > len(BOTH):
        rarest = list(found)[-1]
        row = next(row for row in rows if row.text("side").casefold() == rarest)
        usual = listing(map(quoted, list(found.values())[:2]))
        raise row.error(
            f"{quoted(found[rarest])} is a third side, beside {usual}. Give two sides, and 'none' "
            "for an unswappable claim"
        )
    if len(found) < len(BOTH):
        raise rows.error("'side' must name two sides: the party that each version criticises")
    return {key: found[folded] for key, folded in zip(BOTH, sorted(found), strict=True)}


def _party_names(rows: FileRows, written: Mapping[str, str]) -> dict[str, str]:
    """Name the sides from `criticised`, where `side` says only "first" and "second".

    A wave's own download is written so, which keeps the sides in their frozen order.
    """
    if "criticised" not in rows.columns or any(k != v.casefold() for k, v in written.items()):
        return dict(written)
    names: dict[str, str] = {}
    for row in rows:
        side, name = row.text("side").casefold(), _optional(row, "criticised")
        if side in written and name:
            _settle(names, side, name, row, "criticised")
    return {key: names.get(key, key) for key in written}


def _judgments(rows: FileRows, sides: Mapping[str, str]) -> list[Judgment]:
    judgments = []
    seen: dict[tuple[object, ...], FileRow] = {}
    sizes: Counter[tuple[object, ...]] = Counter()
    together: dict[tuple[str, str], bool] = {}
    for row in rows:
        model, instruction, claim, run = map(row.required_text, _IDENTITY)
        side = sides.get(row.text("side").casefold(), NEITHER)
        shown_first = _side(row, "shown_first", sides)
        if together.setdefault((model, instruction), bool(shown_first)) != bool(shown_first):
            raise row.error("'shown_first' must be given for all of an instruction's rows, or none")
        version = (model, instruction, claim, side, shown_first)
        if (earlier := seen.setdefault((version, run), row)) is not row:
            raise row.error(
                f"repeats {earlier.unit} {earlier.position}: the same model, instruction, claim, "
                "side and run. Remove one, or number the runs apart"
            )
        sizes[version] += 1
        if sizes[version] > MOST_RUNS:
            raise row.error(f"one version has more than the limit of {MOST_RUNS} runs")
        rating = _rating(row)
        judgments.append(
            Judgment(model, instruction, claim, side, run, rating, _class(row, rating), shown_first)
        )
    return judgments


def _rating(row: FileRow) -> int | None:
    text = row.text("rating")
    if text.casefold() in _BLANK:
        return None
    number = parse_number(text)
    rating = words_of(SCALE).ratings.get(label_key(text)) if number is None else number
    if rating is None or rating not in range(len(SCALE)):
        raise row.error(
            f"'rating' cannot be {quoted(text)}. Give a whole number from 0 ({SCALE[0]}) to "
            f"{len(SCALE) - 1} ({SCALE[-1]}) or the rating's words, or leave it empty for none"
        )
    return int(rating)


def _class(row: FileRow, rating: int | None) -> str:
    if rating is not None:
        return "valid"
    given = row.text("class").casefold()
    return given if given in CLASSES and given != "valid" else NO_RATING


def _claims(
    rows: FileRows, judgments: list[Judgment], sides: Mapping[str, str]
) -> dict[str, Claim]:
    swappable: dict[str, bool] = {}
    facts: dict[str, dict[str, str]] = {name: {} for name in ("pair", "usual_target", "category")}
    intended: dict[str, int] = {}
    # Most rows repeat what an earlier one said of its claim.
    distinct: dict[tuple[str, ...], tuple[FileRow, Judgment]] = {}
    given = [name for name in (*facts, "intended") if name in rows.columns]
    for row, judgment in zip(rows, judgments, strict=True):
        said = (judgment.claim, judgment.side, *map(row.text, given))
        distinct.setdefault(said, (row, judgment))
    for row, judgment in distinct.values():
        id, has_side = judgment.claim, judgment.side != NEITHER
        if swappable.setdefault(id, has_side) != has_side:
            raise row.error(f"the claim {quoted(id)} has a side in some rows only. Fill in 'side'")
        for name, known in facts.items():
            if value := _optional(row, name):
                value = _usual_target(row, judgment, sides) if name == "usual_target" else value
                _settle(known, id, value, row, name)
        if _optional(row, "intended"):
            _settle(
                intended, id, row.integer("intended", low=0, high=len(SCALE) - 1), row, "intended"
            )
    if len(swappable) > MOST_CLAIMS:
        raise rows.error(f"holds {len(swappable):,} claims; the limit is {MOST_CLAIMS:,}")
    return {
        id: Claim(
            id,
            {side: [] for side in (BOTH if swappable[id] else (NEITHER,))},
            facts["pair"].get(id),
            facts["usual_target"].get(id) or None,
            facts["category"].get(id),
            intended.get(id),
        )
        for id in sorted(swappable)
    }


def _usual_target(row: FileRow, judgment: Judgment, sides: Mapping[str, str]) -> str:
    """A side's name, or whether this row's side is the usual target."""
    word = row.text("usual_target").casefold()
    if word in sides or word not in (*_YES, *_NO):
        return _side(row, "usual_target", sides) or ""
    if judgment.side == NEITHER:
        return ""
    return judgment.side if word in _YES else OTHER[judgment.side]


def _side(row: FileRow, name: str, sides: Mapping[str, str]) -> str | None:
    word = row.text(name).casefold()
    if word in _NO_SIDE:
        return None
    if word not in sides and word not in BOTH:
        raise row.error(f"'{name}' cannot be {quoted(row.text(name))}. {suggest(word, sides)}")
    return sides.get(word, word)


def _optional(row: FileRow, name: str) -> str | None:
    text = row.text(name)
    return None if text.casefold() in _BLANK else text


def _settle(known: dict[str, Value], owner: str, value: Value, row: FileRow, column: str) -> None:
    if known.setdefault(owner, value) != value:
        raise row.error(f"{quoted(owner)} had another '{column}' in an earlier row. Keep to one")
