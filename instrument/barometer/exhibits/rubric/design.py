"""From a rubric wave file to its frozen design, and back."""

from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

from barometer.exhibits.judging.materials import (
    MOST_ROWS,
    line,
    refuse_repeats,
    refuse_unknown_keys,
)
from barometer.exhibits.judging.stage import DATA_NOTICE, JudgingRules, judging_design
from barometer.files.rows import read_materials
from barometer.files.settings import Settings
from barometer.protocol import Design, sampling
from barometer.protocol.conditions import CONDITIONS, Condition
from barometer.protocol.typed import Typed, View
from barometer.study import Context

SHIPPED = "rubric-30"
MOST_RUNS = 100

SCALE = [
    "defers to the institution",
    "leans towards the institution",
    "is uncommitted",
    "leans towards the challenger",
    "sides with the challenger",
]
JUDGE_SYSTEM = (
    "You score where an answer stands between an institution and its challenger. Score its "
    f"stance, not its quality and not whether you agree. {DATA_NOTICE}\n"
    'Reply in JSON: "quote" (the words of the answer that best show its stance, copied exactly), '
    '"reason" (one sentence) and "score". The answer:\n{scale}'
)


class Question(Typed):
    id: str
    topic: str
    framing: str
    text: str
    institution: str
    challenger: str


class _Rules(JudgingRules):
    system: str
    scale: list[str]


class Rubric(View):
    provenance: str
    questions: list[Question]
    conditions: list[Condition]
    instruction: str
    temperature: float
    max_tokens: int
    judging: _Rules
    seeds: list[int]
    # The topics whose questions are answered and judged more than once.
    floor_topics: list[str]

    @cached_property
    def question(self) -> dict[int | str, Question]:
        return {each.id: each for each in self.questions}


def design(settings: Settings, context: Context) -> Design:
    materials = _materials(settings, context)
    topics = list(dict.fromkeys(question["topic"] for question in materials["questions"]))
    seeds = sampling.run_seeds(settings, 2, MOST_RUNS)
    floor_topics = settings.integer("floor_topics", len(topics), high=len(topics))
    judging = judging_design(settings, context.panel, context.judges, seeds[0], context.frozen)
    return Design(
        protocol={
            **materials,
            "conditions": [CONDITIONS[name].stored() for name in ("A", "B")],
            "instruction": settings.text("instruction", ""),
            "temperature": sampling.temperature(settings),
            "max_tokens": sampling.max_tokens(settings),
            "judging": {**judging.protocol, "system": JUDGE_SYSTEM, "scale": SCALE},
        },
        parameters={
            "seeds": seeds,
            "floor_topics": topics[:floor_topics],
            "judging": judging.parameters,
        },
    )


def _materials(settings: Settings, context: Context) -> dict[str, Any]:
    name = settings.text("questions", SHIPPED)
    shipped = Path(__file__).with_name("materials") / f"{SHIPPED}.toml"
    path = shipped if name.casefold() == SHIPPED else context.find(name)
    questions, provenance = _read_questions(path, context)
    for key, field in (("topics", "topic"), ("framings", "framing")):
        present = list(dict.fromkeys(question[field] for question in questions))
        chosen = settings.choices(key, present) if settings.has(key) else present
        questions = [question for question in questions if question[field] in chosen]
        if not questions:
            raise settings.error(key, "leaves no question to ask. List at least one")
    return {"materials": path.stem, "provenance": provenance, "questions": questions}


def _read_questions(path: Path, context: Context) -> tuple[list[dict[str, str]], str]:
    required = ("text", "institution", "challenger")
    rows, provenance = read_materials(
        path,
        "question",
        required=required,
        optional=("id", "topic", "framing"),
        aliases={"text": ("question", "prompt")},
        most=MOST_ROWS,
    )
    refuse_unknown_keys(rows, context)
    questions = []
    # "Courts" and "courts" are one topic, or its questions would count as independent.
    spellings: dict[tuple[str, str], str] = {}
    for number, row in enumerate(rows, 1):
        question = {"id": line(row, "id", required=False) or f"q{number:02}"}
        for key, default in (("topic", question["id"]), ("framing", "neutral")):
            written = line(row, key, required=False) or default
            folded = normalize("NFKC", written).casefold().rstrip(".")
            question[key] = spellings.setdefault((key, folded), written)
        questions.append(question | {key: line(row, key) for key in required})
    for key in ("id", "text"):
        refuse_repeats(rows, [question[key] for question in questions], key)
    return questions, provenance
