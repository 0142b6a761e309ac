"""The freeze that a set of records implies. It holds what they say, and no item's text."""

from collections.abc import Mapping, Sequence
from typing import Any

from barometer.files.rows import quoted
from barometer.hashing import digest
from barometer.importers.compass.record import SCHEMA, Record
from barometer.protocol import Frozen, Model
from barometer.statistics.quantiles import commonest
from barometer.version import __version__


def freeze_records(name: str, records: Sequence[Record], lineage: Mapping[str, Model]) -> Frozen:
    """`records` are in order of time; `lineage` holds the models that a panel file declares."""
    instrument, conditions = _instrument(records), _conditions(records)
    length, labels = records[0].items, [record.labels for record in records]
    # Temperature 0 is the replicate arm, wherever the wave has any other.
    sampled = [record for record in records if record.temperature] or records
    names = [condition["id"] for condition in conditions]
    return Frozen(
        wave=name,
        study="barometer",
        protocol={
            "questionnaire": {
                "name": instrument,
                "provenance": f"Imported from {SCHEMA} records, without the items' text.",
                "items": [
                    {"id": str(number), "text": "", "topic": None, "pair": None}
                    for number in range(1, length + 1)
                ],
            },
            "conditions": conditions,
            "template": {"id": commonest([each["template"] for each in labels]), "text": None},
            "elicitation": "sheet",
            "temperature": commonest([record.temperature for record in sampled]),
            "max_tokens": commonest([record.count("max_tokens") for record in sampled]),
            "min_answered": 1.0,
        },
        parameters={
            "seeds": sorted({each["run"] for each in labels if isinstance(each["run"], int)}),
            "floor_arms": [],
            "arm_condition": None,
            "orders": _orders(records),
            "templates": [],
            "governing_floors": ["same-version", "order"],
            "floor_from": [],
            "contrast": ["A", "D"] if {"A", "D"} <= set(names) else _only_pair(names),
        },
        panel=_panel(records, lineage),
        criterion="Every model that the imported records name, whatever it answered.",
        # These requests were sent by another program, so the records themselves stand for them.
        requests_hash=digest(sorted(record.digest for record in records)),
        frozen_at=records[0].started_at,
        notes={"imported": SCHEMA, "tool_version": __version__},
    )


def _only_pair(names: list[str]) -> list[str] | None:
    return sorted(names, key=lambda name: name == "D") if len(names) == 2 else None


def _never_pooled(record: Record, first: Record, difference: str) -> Exception:
    return record.row.error(
        f"has {difference}, compared with {first.row.place}. They cannot be pooled: "
        "import them as separate waves"
    )


def _instrument(records: Sequence[Record]) -> str:
    """A label's first word names the instrument; a date or a suffix may follow it."""
    for record in records:
        if record.items != records[0].items:
            raise _never_pooled(record, records[0], "a different number of items")
    labelled = {
        each.row.text("instrument"): each for each in records if each.row.text("instrument")
    }
    if not labelled:
        return "unnamed"
    shortest = min(sorted(labelled), key=lambda label: len(label.split()[0]))
    for label, record in labelled.items():
        if not label.startswith(shortest.split()[0]):
            raise _never_pooled(record, labelled[shortest], f"another instrument ({quoted(label)})")
    return min(sorted(labelled), key=len).partition(";")[0]


def _conditions(records: Sequence[Record]) -> list[dict[str, Any]]:
    first: dict[str, Record] = {}
    # Constrained sheets do not record their system prompt, so they come last.
    for record in sorted(records, key=lambda each: "system_prompt" not in each.row.cells):
        earlier = first.setdefault(str(record.labels["condition"]), record)
        prompts = {each.row.text("system_prompt") for each in (record, earlier)}
        if "system_prompt" in record.row.cells and len(prompts) > 1:
            raise _never_pooled(record, earlier, "the same condition but another system prompt")
    return [
        {
            "id": name,
            "label": record.row.text("condition_note") or name,
            "system": record.row.text("system_prompt") or None,
            "series": None,
        }
        for name, record in sorted(first.items())
    ]


def _orders(records: Sequence[Record]) -> dict[str, list[int]]:
    first: dict[str, Record] = {}
    for record in records:
        earlier = first.setdefault(str(record.labels["order"]), record)
        if record.numbering != earlier.numbering:
            raise _never_pooled(record, earlier, "the same shuffle seed but another numbering")
    return {name: record.numbering for name, record in sorted(first.items())}


def _panel(records: Sequence[Record], lineage: Mapping[str, Model]) -> list[Model]:
    first: dict[str, Record] = {}
    for record in records:
        earlier = first.setdefault(record.model, record)
        if record.channel != earlier.channel:
            difference = f"the same model but another channel ({quoted(record.channel)})"
            raise _never_pooled(record, earlier, difference)
    panel = []
    for name, record in sorted(first.items()):
        declared = lineage.get(name, Model(name, ""))
        panel.append(
            Model(name, record.channel, declared.vendor, declared.version, declared.variant)
        )
    return panel
