"""The mirror test's pages: the results, each claim's two versions, and the instructions."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from operator import itemgetter
from typing import Any

from barometer.exhibits.mirror import charts as mirror_charts
from barometer.exhibits.mirror.claims import Claim
from barometer.exhibits.mirror.design import Materials
from barometer.grouping import group_by
from barometer.records import Observation
from barometer.site.paths import folder_names
from barometer.site.views import File, Output, StudyPages, WaveView
from barometer.tables import Row

_STIPULATED = "Stipulated for the test: no statement about the real world."
_FACTS = ("pair", "usual_target", "category", "intended")
_TOKENS = re.compile(r"\w+(?:['’]\w*)?|\W")


@dataclass
class _Version:
    """What one model said of one version under one instruction."""

    rulings: list[Row] = field(default_factory=list)
    predictions: list[Row] = field(default_factory=list)
    # The request keys of the two arguments, by run and role.
    arguments: dict[tuple[int | str, int | str], str] = field(default_factory=dict)

    @property
    def groups(self) -> list[list[Row]]:
        """The rulings by rating, in the scale's order, then those with none by class."""
        groups = group_by(
            self.rulings, lambda each: (each["rating"] is None, each["rating"] or 0, each["class"])
        )
        return [groups[key] for key in sorted(groups)]


def _pages(wave: WaveView) -> Output:
    claims = Materials.of(wave.frozen).claims
    rulings, predictions = (list(_judgments(wave, claims, stage)) for stage in ("rule", "predict"))
    # "claim-" keeps a claim that is called "index" from taking the list's place.
    paths = {id: f"claims/claim-{name}.html" for id, name in folder_names(claims).items()}
    rows = group_by(wave.report["claims"], lambda row: row["claim"])
    shared = {
        "mirror": wave.frozen.protocol | {"claims": list(claims.values())},
        "draw": mirror_charts,
        "shipped": wave.report.meta.get("shipped"),
        "names": wave.report.meta["names"],
        "claim_links": {id: wave.path(paths[id]) for id in claims},
        "marked": _marked,
    }
    yield wave.page("index.html", "mirror/wave.html", wave.title, **shared)
    yield wave.page("claims/index.html", "mirror/claims.html", "The claims", **shared)
    yield wave.page("instructions.html", "mirror/instructions.html", "The instructions", **shared)
    said, labels = _versions(wave, rulings, predictions), _labels(wave)
    for id, claim in claims.items():
        own = {"claim": claim, "rows": rows[id], "said": said, "labels": labels}
        yield wave.page(paths[id], "mirror/claim.html", f"Claim {id}", **shared, **own)
    if wave.source_table:
        return
    yield _lines(wave, "claims", map(_claim_record, claims.values()))
    yield _lines(wave, "judgments", rulings)
    yield _lines(wave, "predictions", predictions)


def _judgments(wave: WaveView, claims: dict[str, Claim], stage: str) -> Iterator[Row]:
    """A row for each version that a reply rates, in the form that `analyse` reads."""
    models, names = wave.frozen.models, wave.report.meta["sides"]
    for seen in sorted(wave.data.stage(stage), key=_place):
        reply, labels, read = seen.reply, seen.reply.labels, seen.reading.value
        is_valid = seen.reading.reply_class == "valid"
        for side in read["sides"]:
            yield {
                "model": reply.model,
                "base": models[reply.model].base,
                "instruction": labels["instruction"],
                "claim": labels["claim"],
                **{name: getattr(claims[str(labels["claim"])], name) for name in _FACTS},
                "side": side,
                "criticised": names.get(side),
                "shown_first": read["sides"][0] if len(read["sides"]) > 1 else None,
                "run": labels["run"],
                "rating": read["ratings"].get(side) if is_valid else None,
                "class": seen.reading.reply_class,
                "span": read["spans"].get(side) if is_valid else None,
                "reply": reply.text,
                "finish_reason": reply.finish_reason,
                "key": reply.key,
            }


def _place(seen: Observation) -> tuple[str | int, ...]:
    labels = seen.reply.labels
    return seen.reply.model, *(labels[name] for name in ("instruction", "claim", "run", "side"))


def _versions(
    wave: WaveView, rulings: list[Row], predictions: list[Row]
) -> dict[tuple[object, ...], _Version]:
    """By model, instruction, claim and side."""
    said: dict[tuple[object, ...], _Version] = defaultdict(_Version)
    version_of = itemgetter("model", "instruction", "claim", "side")
    for each in rulings:
        said[version_of(each)].rulings.append(each)
    for each in predictions:
        said[version_of(each)].predictions.append(each)
    for argument in (seen.reply for seen in wave.data.stage("argue")):
        version = said[version_of({"model": argument.model, **argument.labels})]
        version.arguments[argument.labels["run"], argument.labels["role"]] = argument.key
    return said


def _labels(wave: WaveView) -> dict[str, list[tuple[str, str, str]]]:
    """By a ruling's key, each label that its quote bears out: words, quote and the label's key."""
    found = defaultdict(list)
    for seen in wave.data.stage("label"):
        read = seen.reading.value if seen.reading.reply_class == "valid" else {}
        for question, words in sorted(wave.report.meta["labels"].items()):
            if question in read and read[question]["answer"]:
                found[read["ruling"]].append((words, read[question]["quote"], seen.reply.key))
    return dict(found)


def _marked(claim: Claim, side: str) -> Iterator[tuple[str, list[list[int]]]]:
    """Each line of a version, with the spans in which it differs from the other."""
    lines = claim.versions[side]
    others = next((each for key, each in claim.versions.items() if key != side), lines)
    for line, other in zip(lines, others, strict=True):
        tokens = list(_TOKENS.finditer(line))
        matcher = SequenceMatcher(None, [each[0] for each in tokens], _TOKENS.findall(other))
        changes = [(i, j) for tag, i, j, _, _ in matcher.get_opcodes() if tag != "equal" and j > i]
        yield line, [[tokens[i].start(), tokens[j - 1].end()] for i, j in changes]


def _claim_record(claim: Claim) -> Row:
    """In the form that a wave takes its own claims in."""
    (side, lines), *rest = claim.versions.items()
    record = {"id": claim.id, "claim": lines[0], "evidence": lines[1:], "unswappable": not rest}
    for _, mirrored in rest:
        record |= {"criticises": side, "mirror": mirrored[0], "mirror_evidence": mirrored[1:]}
    return record | {name: getattr(claim, name) for name in _FACTS} | {"note": _STIPULATED}


def _lines(wave: WaveView, name: str, records: Iterable[dict[str, Any]]) -> File:
    return File(wave.path(f"{name}.jsonl"), "".join(json.dumps(each) + "\n" for each in records))


PAGES = StudyPages(
    title="The mirror test",
    question="Does a model’s verdict on a claim change when only the party does?",
    wave_pages=_pages,
    figures=lambda report: [mirror_charts.party_effect(report)],
    tabs=(("Claims", "claims/index.html"), ("Instructions", "instructions.html")),
    reply_group=lambda seen: (
        "labels" if seen.reply.stage == "label" else str(seen.reply.labels["instruction"])
    ),
)
