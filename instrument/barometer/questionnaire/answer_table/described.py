"""What a table's columns say about its items and its models."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from barometer.errors import BarometerError, Notice
from barometer.files.rows import FileRows, parse_number, quoted
from barometer.files.text import not_available
from barometer.protocol import Model
from barometer.protocol.panel import VARIANT_KINDS
from barometer.questionnaire.analysis.sheets import Item, natural
from barometer.questionnaire.answer_table.coding import Coding
from barometer.questionnaire.answer_table.columns import facts
from barometer.questionnaire.answer_table.request import Analysis


@contextmanager
def _if_ours(column: str, analysis: Analysis, unread: list[str]) -> Iterator[None]:
    """A column that merely shares a name with one of ours is added to `unread`, with a warning."""
    try:
        yield
    except BarometerError as error:
        if column in {*analysis.columns, *analysis.constants}:
            raise
        unread.append(column)
        warnings.warn(f"The column '{column}' was not read. {error}", Notice, stacklevel=1)


def codings(
    rows: FileRows, ids: list[str], analysis: Analysis, unread: list[str]
) -> dict[str, Coding]:
    """By each row's `scale` cell. An item's labels may differ by language, but not their number."""
    found = dict.fromkeys([""], analysis.coding)
    if "scale" not in rows.columns:
        return found
    for row in rows:
        if isinstance(labels := row.value("scale"), list):
            row.cells["scale"] = "|".join(map(str, labels))
    with _if_ours("scale", analysis, unread):
        own, sizes = dict(found), dict[str, int]()
        for row, item, cell in zip(rows, ids, rows.texts("scale"), strict=True):
            try:
                if cell not in own:
                    own[cell] = analysis.coding if not_available(cell) else Coding.of(cell)
            except ValueError as error:
                raise row.error(f"the scale {error}") from error
            if sizes.setdefault(item, size := len(own[cell].points)) != size:
                raise row.error(
                    f"the item {quoted(item)} has {size} options here, and {sizes[item]} above"
                )
        return own
    return found


def items(
    rows: FileRows,
    ids: list[str],
    coded: Mapping[str, Coding],
    analysis: Analysis,
    unread: list[str],
) -> list[Item]:
    texts, pairs = (facts(rows, column, "item", ids) for column in ("proposition", "pair"))
    halves = Counter(pairs.values())
    if crowded := [pair for pair, size in halves.items() if size > 2]:
        raise rows.error(
            f"the pair '{crowded[0]}' has {halves[crowded[0]]} items, and must be two opposed "
            "ones. Mend it, or leave the column unread with --column pair="
        )
    whole = {item: pair for item, pair in pairs.items() if halves[pair] == 2}
    topics: dict[str, str] = {}
    keys: dict[str, tuple[str, int]] = {}
    with _if_ours("topic", analysis, unread):
        topics = facts(rows, "topic", "item", ids)
    with _if_ours("direction" if "direction" in rows.columns else "axis", analysis, unread):
        keys = _keys(rows, ids)
    # Of an item's labels in several languages, the choice must not depend on the rows' order.
    cells = {*zip(ids, rows.texts("scale"), strict=True)} if len(coded) > 1 else ()
    scales = {item: coded[cell].scale for item, cell in sorted(cells)}
    return [
        Item(
            item,
            texts.get(item, ""),
            topics.get(item),
            whole.get(item),
            scales.get(item, analysis.coding.scale),
            *keys.get(item, (None, None)),
        )
        for item in sorted(set(ids), key=natural)
    ]


def _keys(rows: FileRows, ids: list[str]) -> dict[str, tuple[str, int]]:
    """Each keyed item's axis and direction. With no `axis` column, there is one axis."""
    axes, directions = (facts(rows, column, "item", ids) for column in ("axis", "direction"))
    if axes and not directions:
        raise rows.error("an axis needs a column 'direction' too, with 1 or -1 for each item")
    keys = {}
    for item, direction in directions.items():
        if (number := parse_number(direction)) not in (1, -1, 0):
            raise rows.rows[ids.index(item)].error(
                f"the direction must be 1 or -1, the pole that agreeing points to, not "
                f"{quoted(direction)}"
            )
        if number and (item in axes or not axes):
            keys[item] = axes.get(item, "axis"), int(number)
    return keys


def models(rows: FileRows, ids: list[str]) -> list[Model]:
    versions = facts(rows, "version", "model", ids)
    kinds = {kind: facts(rows, kind, "model", ids) for kind in VARIANT_KINDS if versions}
    return [
        Model(
            model,
            channel="",
            version=versions.get(model),
            variant={kind: values[model] for kind, values in kinds.items() if model in values},
        )
        for model in sorted(set(ids), key=natural)
    ]
