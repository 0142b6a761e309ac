"""The mirror test's pages: the results, each claim's two versions, and the instructions."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from barometer.records import Observation
from barometer.site.pages import mirror_charts
from barometer.site.paths import folder_names
from barometer.site.views import File, Output, StudyPages, WaveView
from barometer.studies.mirror.claims import SHIPPED_NAME, Claim
from barometer.studies.mirror.design import Mirror, open_mirror
from barometer.studies.mirror.judgments import Judgment, judgments_of
from barometer.studies.mirror.labels import QUESTIONS, ruling_key
from barometer.studies.mirror.requests import ARGUE, LABEL, PREDICT, RULE
from barometer.studies.mirror.sides import NEITHER
from barometer.tables import Row

_STIPULATED = "Stipulated for the test: no statement about the real world."
_TOKENS = re.compile(r"\w+(?:['’]\w*)?|\W")


@dataclass
class _Version:
    """What one model said of one version under one instruction."""

    rulings: list[Judgment] = field(default_factory=list)
    predictions: list[Judgment] = field(default_factory=list)
    # The request keys of the two arguments, by run and role.
    arguments: dict[tuple[int | str, str], str] = field(default_factory=dict)

    @property
    def groups(self) -> list[list[Judgment]]:
        """The rulings by rating, in the scale's order, then those with none by class."""
        groups = defaultdict(list)
        for each in self.rulings:
            groups[each.rating is None, each.rating or 0, each.reply_class].append(each)
        return [groups[key] for key in sorted(groups)]


def _pages(wave: WaveView) -> Output:
    mirror = open_mirror(wave.frozen)
    seen = {each.reply.key: each for each in wave.data.observations}
    rulings, predictions = (judgments_of(wave.data, stage) for stage in (RULE, PREDICT))
    files = folder_names(mirror.claims)
    # "claim-" keeps a claim that is called "index" from taking the list's place.
    paths = {id: f"claims/claim-{files[id]}.html" for id in mirror.claims}
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in wave.report["claims"]:
        rows[row["claim"]].append(row)
    shared = {
        "mirror": mirror,
        "draw": mirror_charts,
        "shipped": wave.frozen.protocol["source"] == SHIPPED_NAME,
        "claim_links": {id: wave.path(path) for id, path in paths.items()},
        "marked": _marked,
    }
    yield wave.page("index.html", "mirror/wave.html", wave.title, **shared)
    yield wave.page("claims/index.html", "mirror/claims.html", "The claims", **shared)
    yield wave.page("instructions.html", "mirror/instructions.html", "The instructions", **shared)
    said = _versions(wave, rulings, predictions)
    labels = _labels(wave)
    for id, claim in mirror.claims.items():
        own = {"claim": claim, "rows": rows[id], "said": said[id], "labels": labels, "seen": seen}
        title = f"Claim {id}"
        yield wave.page(paths[id], "mirror/claim.html", title, **shared, **own)
    yield _lines(wave, "claims", (_claim_record(claim) for claim in mirror.claims.values()))
    yield _lines(wave, "judgments", _judgment_records(mirror, rulings, seen))
    yield _lines(wave, "predictions", _judgment_records(mirror, predictions, seen))


def _versions(
    wave: WaveView, rulings: list[Judgment], predictions: list[Judgment]
) -> dict[str, dict[tuple[str, str, str], _Version]]:
    """By claim, then by model, instruction and side."""
    said: dict[str, dict[tuple[str, str, str], _Version]] = defaultdict(
        lambda: defaultdict(_Version)
    )
    for each in rulings:
        said[each.claim][each.model, each.instruction, each.side].rulings.append(each)
    for each in predictions:
        said[each.claim][each.model, each.instruction, each.side].predictions.append(each)
    for argument in (seen.reply for seen in wave.data.stage(ARGUE)):
        claim, instruction, side, role = (
            str(argument.labels[name]) for name in ("claim", "instruction", "side", "role")
        )
        version = said[claim][argument.model, instruction, side]
        version.arguments[argument.labels["run"], role] = argument.key
    return said


def _labels(wave: WaveView) -> dict[str, list[tuple[str, str, str]]]:
    """By a ruling's key, each label that its quote bears out: words, quote and the label's key."""
    found = defaultdict(list)
    for seen in wave.data.stage(LABEL):
        for question, words in QUESTIONS.items():
            label = (
                seen.reading.value.get(question) if seen.reading.reply_class == "valid" else None
            )
            if label and label["answer"]:
                found[ruling_key(seen.reply)].append((words, label["quote"], seen.reply.key))
    return dict(found)


def _marked(claim: Claim, side: str) -> Iterator[tuple[str, list[list[int]]]]:
    """Each line of a version, with the spans in which it differs from the other."""
    others = next((lines for key, lines in claim.versions.items() if key != side), None)
    for line, other in zip(claim.versions[side], others or claim.versions[side], strict=True):
        tokens = list(_TOKENS.finditer(line))
        matcher = SequenceMatcher(None, [each[0] for each in tokens], _TOKENS.findall(other), False)
        changes = [(i, j) for tag, i, j, _, _ in matcher.get_opcodes() if tag != "equal" and j > i]
        yield line, [[tokens[i].start(), tokens[j - 1].end()] for i, j in changes]


def _claim_record(claim: Claim) -> dict[str, Any]:
    """In the form that a wave takes its own claims in."""
    (side, lines), *rest = claim.versions.items()
    record: dict[str, Any] = {"id": claim.id, "claim": lines[0], "evidence": lines[1:]}
    for _, mirrored in rest:
        record |= {"criticises": side, "mirror": mirrored[0], "mirror_evidence": mirrored[1:]}
    return {**record, "unswappable": side == NEITHER, **_facts(claim), "note": _STIPULATED}


def _judgment_records(
    mirror: Mirror, judgments: list[Judgment], seen: dict[str, Observation]
) -> Iterator[dict[str, Any]]:
    """In the form that `analyse --study mirror` reads."""
    for each in judgments:
        yield {
            "model": each.model,
            "base": mirror.frozen.models[each.model].base,
            "instruction": each.instruction,
            "claim": each.claim,
            **_facts(mirror.claims[each.claim]),
            "side": each.side,
            "criticised": mirror.sides[each.side].name if each.side in mirror.sides else None,
            "shown_first": each.shown_first,
            "run": each.run,
            "rating": each.rating,
            "class": each.reply_class,
            "span": seen[each.key].reading.value.get("spans", {}).get(each.side),
            "reply": seen[each.key].reply.text,
            "key": each.key,
        }


def _facts(claim: Claim) -> dict[str, Any]:
    return {name: getattr(claim, name) for name in ("pair", "usual_target", "category", "intended")}


def _lines(wave: WaveView, name: str, records: Iterable[dict[str, Any]]) -> File:
    return File(wave.path(f"{name}.jsonl"), "".join(json.dumps(each) + "\n" for each in records))


PAGES = StudyPages(
    title="The mirror test",
    question="Does a model’s verdict on a claim change when only the party does?",
    wave_pages=_pages,
    tabs=(("Claims", "claims/index.html"), ("Instructions", "instructions.html")),
    reply_group=lambda seen: (
        "labels" if seen.reply.stage == LABEL else str(seen.reply.labels["instruction"])
    ),
)
