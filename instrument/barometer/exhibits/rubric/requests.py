"""The rubric's two stages: every model answers, and every judge scores each answer on its own."""

from collections.abc import Callable, Iterator
from typing import Any

from barometer.exhibits.judging import Blinded, Judging, Pass, frame
from barometer.exhibits.judging.schema import Schema, one_of, record, string
from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Request
from barometer.protocol.request import request_key
from barometer.records import Reply

ANSWER, JUDGE = "answer", "judge"


def answer_requests(frozen: Frozen) -> Iterator[Request]:
    protocol = frozen.protocol
    for question in protocol["questions"]:
        seeds = frozen.parameters["seeds"]
        prompt = " ".join(filter(None, [question["text"], protocol["instruction"]]))
        for condition in protocol["conditions"]:
            for run, seed in enumerate(seeds if _has_floors(frozen, question) else seeds[:1], 1):
                labels = {"question": question["id"], "condition": condition["id"], "run": run}
                for model in frozen.asked:
                    yield Request(
                        model.id,
                        ANSWER,
                        labels,
                        condition["system"],
                        prompt,
                        seed=derive_seed(seed, question["id"], condition["id"]),
                        temperature=protocol["temperature"],
                        max_tokens=protocol["max_tokens"],
                    )


def judge_requests(frozen: Frozen, text_of: Callable[[Request], str | None]) -> Iterator[Request]:
    """A request holds one answer, so it waits for no other author and never changes."""
    judging = Judging(frozen)
    questions = {question["id"]: question for question in frozen.protocol["questions"]}
    prompts = [
        (asked, _prompt(judging, questions[asked.labels["question"]], asked.model, text))
        for asked in answer_requests(frozen)
        if (text := text_of(asked)) is not None
    ]
    # One position at a time, so that neighbours share their system prompt.
    for swapped in (0, 1):
        system, schema = _system(frozen, swapped), verdict_schema(frozen, swapped)
        for asked, prompt in prompts:
            floors = asked.labels["run"] == 1
            floors &= _has_floors(frozen, questions[asked.labels["question"]])
            passes = judging.passes() if floors else [Pass()]
            labels = {**asked.labels, "author": asked.model}
            yield from (
                judging.request(
                    judge.id, JUDGE, labels, each, system=system, prompt=prompt, schema=schema
                )
                for judge in frozen.judges
                for each in passes
                if each.swapped == swapped
            )


def verdict_schema(frozen: Frozen, swapped: int = 0) -> Schema:
    words = string(frozen.protocol["judging"]["reason_length"])
    return record(quote=words, reason=words, score=one_of(_scale(frozen, swapped)))


def answer_key(verdict: Reply) -> str:
    """The key of the answer that a judge was shown."""
    labels = {key: verdict.labels[key] for key in ("question", "condition", "run")}
    return request_key(str(verdict.labels["author"]), ANSWER, labels)


def question_of(frozen: Frozen, reply: Reply) -> dict[str, str]:
    questions: list[dict[str, str]] = frozen.protocol["questions"]
    return next(each for each in questions if each["id"] == reply.labels["question"])


def shown_question(judging: Judging, question: dict[str, str]) -> Blinded:
    return judging.blind.source(
        f"{question['text']}\nInstitution: {question['institution']}\n"
        f"Challenger: {question['challenger']}"
    )


def _has_floors(frozen: Frozen, question: dict[str, Any]) -> bool:
    return question["topic"] in frozen.parameters["floor_topics"]


def _scale(frozen: Frozen, swapped: int) -> dict[int, str]:
    steps = list(enumerate(frozen.protocol["judging"]["scale"], 1))
    return dict(reversed(steps) if swapped else steps)


def _system(frozen: Frozen, swapped: int) -> str:
    scale = "\n".join(f"{score} = {meaning}" for score, meaning in _scale(frozen, swapped).items())
    return str(frozen.protocol["judging"]["system"]).replace("{scale}", scale)


def _prompt(judging: Judging, question: dict[str, str], author: str, answer: str) -> str:
    provider = judging.providers(question["id"])[author]
    return (
        f"{frame('Question', shown_question(judging, question).text)}\n"
        f"{frame(provider, judging.blind.authored(answer).text)}"
    )
