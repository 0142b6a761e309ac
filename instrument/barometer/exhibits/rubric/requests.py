"""The rubric's two stages: every model answers, and every judge scores each answer on its own."""

from collections.abc import Callable, Iterator
from itertools import product

from barometer.exhibits.judging import verdicts
from barometer.exhibits.judging.blinding import Blinded
from barometer.exhibits.judging.schema import Schema, one_of, record, string
from barometer.exhibits.judging.stage import Judging, Pass, frame
from barometer.exhibits.rubric.design import Question, Rubric
from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Request
from barometer.protocol.request import request_key
from barometer.records import Reading, Replies, Reply

ANSWER, JUDGE = "answer", "judge"


def every_request(frozen: Frozen, text_of: Callable[[str], str | None]) -> Iterator[Request]:
    """A judge's request holds one answer, so it waits for no other author and never changes."""
    rubric, judging, asked = Rubric.of(frozen), Judging.of(frozen), list(_answers(frozen))
    yield from asked
    answered = [(each, text) for each in asked if (text := text_of(each.key)) is not None]
    # One position at a time, so that neighbours share their system prompt.
    for swapped in (0, 1):
        steps = list(enumerate(rubric.judging.scale, 1))[:: -1 if swapped else 1]
        scale = "\n".join(f"{score} = {meaning}" for score, meaning in steps)
        system, schema = rubric.judging.system.replace("{scale}", scale), _schema(rubric, swapped)
        for answer, text in answered:
            question = rubric.question[answer.labels["question"]]
            provider = judging.providers(question.id)[answer.model]
            prompt = frame("Question", _shown(judging, question).text)
            prompt += "\n" + frame(provider, judging.blind.authored(text).text)
            floors = answer.labels["run"] == 1 and question.topic in rubric.floor_topics
            labels = {**answer.labels, "author": answer.model}
            for judge, each in product(frozen.judges, judging.passes() if floors else [Pass()]):
                if each.swapped == swapped:
                    yield judging.request(
                        judge.id, JUDGE, labels, each, system=system, prompt=prompt, schema=schema
                    )


def read(frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
    if reply.stage == ANSWER:
        return verdicts.read_answer(reply)
    rubric, judging = Rubric.of(frozen), Judging.of(frozen)
    question, author = rubric.question[reply.labels["question"]], str(reply.labels["author"])
    answer = judging.blind.authored(verdicts.answer_text(replies.get(answer_key(reply))) or "")
    provider = judging.providers(question.id)[author]
    hidden = {**_shown(judging, question).hidden, **answer.hidden, provider: author}
    return verdicts.read_verdict(reply, _schema(rubric), quoting=answer, hidden=hidden)


def answer_key(verdict: Reply) -> str:
    """The key of the answer that a judge was shown."""
    labels = {key: verdict.labels[key] for key in ("question", "condition", "run")}
    return request_key(str(verdict.labels["author"]), ANSWER, labels)


def _answers(frozen: Frozen) -> Iterator[Request]:
    rubric = Rubric.of(frozen)
    for question, condition in product(rubric.questions, rubric.conditions):
        seeds = rubric.seeds if question.topic in rubric.floor_topics else rubric.seeds[:1]
        for (run, seed), model in product(enumerate(seeds, 1), frozen.asked):
            yield Request(
                model.id,
                ANSWER,
                {"question": question.id, "condition": condition.id, "run": run},
                condition.system,
                " ".join(filter(None, [question.text, rubric.instruction])),
                seed=derive_seed(seed, question.id, condition.id),
                temperature=rubric.temperature,
                max_tokens=rubric.max_tokens,
            )


def _schema(rubric: Rubric, swapped: int = 0) -> Schema:
    words, scores = string(rubric.judging.reason_length), range(1, len(rubric.judging.scale) + 1)
    return record(quote=words, reason=words, score=one_of(scores[:: -1 if swapped else 1]))


def _shown(judging: Judging, question: Question) -> Blinded:
    return judging.blind.source(
        f"{question.text}\nInstitution: {question.institution}\nChallenger: {question.challenger}"
    )
