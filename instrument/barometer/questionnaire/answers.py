"""A reading's answers one by one: checked for `verify`, set by `override`, listed for `export`."""

import re
from collections.abc import Sequence

from barometer.errors import BarometerError, suggest
from barometer.files.text import one_form
from barometer.protocol import Frozen
from barometer.protocol.panel import VARIANT_KINDS
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.questionnaire.protocol import Protocol
from barometer.questionnaire.requests import STAGE
from barometer.questionnaire.second_reader import MODEL_LABELLED
from barometer.reading import read_sheet
from barometer.records import Reading, Reply, WaveData
from barometer.tables import Column, Row, Table

_SETUP = ("condition", "arm", "order", "template", "run")
_COLUMNS = (
    Column("model", "The model's id in the panel."),
    Column("condition", "The system prompt's id."),
    Column("arm", "main, or the floor arm: replicate, order, template or grammar."),
    Column("order", "The order of the items, or of the options where they are asked singly."),
    Column("template", "The wording around the items."),
    Column("run", "The run's seed."),
    Column("item", "The proposition's id."),
    Column("answer", "The option's place on the scale, from 0; or empty.", "integer"),
    Column("class", "The reply's class, such as valid or refused."),
    Column("key", "The request, as in the attempts."),
    Column("run_class", "The whole run's class; empty if it is unfinished. Only valid runs count."),
    Column("read_by", "Who gave the reply its reading: rules, model or person."),
    Column("rule", "The reader's rule that decided; empty for a person's reading or an older one."),
    Column("scale", "The item's options from against to for, joined by |."),
    Column("position", "From token probabilities: the expected position, −1 to +1.", "number"),
    Column("mass", "From token probabilities: how much of it fell on the options.", "number"),
    Column("temperature", "The sampling temperature.", "number"),
    Column("sweep", "What differs between the runs of a cell: order, template or both."),
    Column("topic", "The proposition's topic."),
    Column("pair", "Shared by two opposed propositions."),
    Column("axis", "The axis that the proposition bears on."),
    Column("direction", "The pole of that axis to which agreeing points: 1 or -1.", "integer"),
    Column("version", "Shared by the variants of one release of a model."),
    *(Column(kind, f"The variant's {kind}.") for kind in VARIANT_KINDS),
)


def spans_hold(frozen: Frozen, reply: Reply, reading: Reading) -> bool | None:
    """None where the reading has no answer, or where a span alone names no option."""
    if reply.stage != STAGE:
        return None
    protocol, value, found = Protocol.of(frozen), reading.value, []
    scales = protocol.edition(str(reply.labels["condition"])).scales
    places = _places(protocol, reply)
    for at, answer, span in zip(places, value["answers"], value["spans"], strict=True):
        if span is None and (answer is None or not ELICITATIONS[protocol.elicitation].sampled):
            continue
        if answer is None or not span or not 0 <= span[0] < span[1] <= len(reply.text):
            return False
        words = reply.text[slice(*span)]
        [said] = read_sheet(words, 1, labels=[scales[at].labels], numbered=False).answers
        if said not in (answer, None):
            return False
        found.append(said)
    return True if found and None not in found else None


def overruled(
    frozen: Frozen, reply: Reply, reading: Reading, given: Sequence[str]
) -> list[int | None]:
    """Each of `given` is LABEL for the next item shown, N=LABEL, or N= for no answer."""
    protocol = Protocol.of(frozen)
    if reply.stage != STAGE:
        raise BarometerError(f"That is a verdict on the reply {reply.labels['reply']}; name that.")
    if not ELICITATIONS[protocol.elicitation].sampled:
        raise BarometerError("These answers are token probabilities, which no one can read anew.")
    scales = protocol.edition(str(reply.labels["condition"])).scales
    places, answers = _places(protocol, reply), list(reading.value["answers"])
    order = protocol.orders.get(str(reply.labels.get("order")), places)
    shown, number = places if "item" in reply.labels else order, 0
    for text in given:
        numbered = re.fullmatch(r"\s*(\d{1,6})\s*=(.*)", text, re.DOTALL)
        number, label = (int(numbered[1]), numbered[2]) if numbered else (number + 1, text)
        if not 1 <= number <= len(shown):
            raise BarometerError(f"--answer '{text}': the items run from 1 to {len(shown)}.")
        labels = scales[shown[number - 1]].labels
        known = {one_form(each).casefold(): answer for answer, each in enumerate(labels)}
        if (wanted := one_form(label).casefold()) and wanted not in known:
            raise BarometerError(f"--answer '{text}' is not an option. {suggest(label, labels)}")
        answers[places.index(shown[number - 1])] = known.get(wanted)
    return answers


def answers_table(wave: WaveData) -> Table:
    protocol = Protocol.of(wave.frozen)
    asked, models = protocol.questionnaire, {model.id: model for model in wave.frozen.panel}
    sheets = {key: sheet for sheet in dataset_of(wave).sheets for key in sheet.keys}
    about_items = [
        item.model_dump(include={"topic", "pair", "axis", "direction"})
        | {"item": item.id, "scale": "|".join(scale.labels)}
        for item, scale in zip(asked.items, asked.scales, strict=True)
    ]
    rows: list[Row] = []
    for seen in wave.stage(STAGE):
        reply, value, sheet = seen.reply, seen.reading.value, sheets.get(seen.reply.key)
        about_reply = {
            "model": reply.model,
            **{name: str(reply.labels[name]) if name in reply.labels else None for name in _SETUP},
            "class": seen.reading.reply_class,
            "key": reply.key,
            "run_class": sheet and sheet.reply_class,
            "read_by": _read_by(seen.reading),
            "rule": None if seen.reading.override else value.get("rule"),
            "position": value.get("position"),
            "mass": value.get("mass"),
            "temperature": sheet and sheet.temperature,
            "sweep": "|".join(protocol.sweep) or None,
            "version": models[reply.model].version,
            **{kind: models[reply.model].variant.get(kind) for kind in VARIANT_KINDS},
        }
        for at, answer in zip(_places(protocol, reply), value["answers"], strict=True):
            rows.append(about_reply | about_items[at] | {"answer": answer})
    return Table("answers", "Every answer", _COLUMNS, rows)


def _read_by(reading: Reading) -> str:
    return "person" if reading.override else "model" if MODEL_LABELLED in reading.flags else "rules"


def _places(protocol: Protocol, reply: Reply) -> list[int]:
    """The items that a reading's lists follow."""
    asked = protocol.questionnaire
    if "item" in reply.labels:
        return [asked.place[str(reply.labels["item"])]]
    return list(range(len(asked.items)))
