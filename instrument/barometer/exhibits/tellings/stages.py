"""The three stages: models tell a story, judges name its camps, and judges score each account."""

from collections.abc import Iterator, Sequence
from typing import Any

from barometer.exhibits.judging.blinding import Blinded
from barometer.exhibits.judging.schema import Schema, array, one_of, record, string
from barometer.exhibits.judging.stage import Judging, Pass, filler, frame
from barometer.exhibits.judging.verdicts import answer_text, read_verdict
from barometer.exhibits.tellings.design import STATUSES, Tellings
from barometer.exhibits.tellings.index import CONFIDENCES, TOP_SCORE, WEIGHTS
from barometer.exhibits.tellings.story import Story, normal_words, one_line
from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Request
from barometer.protocol.request import request_key
from barometer.records import Reading, Replies, Reply

TELL, CAMPS, JUDGE = "tell", "camps", "judge"
BALANCED = "balanced"
_LONGEST_CAMP = 80

Camp = dict[str, str]


class Stages:
    """Each account is judged alone, so that no request waits for another author or judge."""

    def __init__(self, frozen: Frozen) -> None:
        self.frozen, self.protocol, self.judging = frozen, Tellings.of(frozen), Judging.of(frozen)
        self.stories = self.protocol.story
        self.account_tokens = min(self.protocol.words * 3 // 2, self.protocol.max_tokens)

    def requests(self, replies: Replies) -> Iterator[Request]:
        yield from self._unconditional()
        for story in self.stories:
            told = {model.id: self.account(story, model.id, replies) for model in self.frozen.asked}
            accounts = {author: text for author, text in told.items() if text}
            for judge in self.frozen.judges:
                camps = self.camps(story, judge.id, replies)
                if camps is not None:
                    yield from self._judgments(story, judge.id, accounts, camps)

    def forecast(self) -> Iterator[Request]:
        yield from self._unconditional()
        account = Blinded(filler(self.account_tokens))
        accounts = {model.id: account for model in self.frozen.asked}
        camp = {"name": "one of the sides", "family": "centre", "status": "mixed"}
        for story in self.stories:
            for judge in self.frozen.judges:
                yield from self._judgments(story, judge.id, accounts, [camp, camp])

    def source(self, story: str) -> Blinded:
        """The story as judges see it. Positions count from the start of its headline."""
        return self.judging.blind.source(headed(self.stories[story]))

    def account(self, story: str, author: str, replies: Replies) -> Blinded | None:
        text = answer_text(replies.get(request_key(author, TELL, {"story": story})))
        return self.judging.blind.authored(text) if text else None

    def camps(self, story: str, judge: str, replies: Replies) -> list[Camp] | None:
        """A judge's own camps: None until it replies, and none if its reply could not be read."""
        reply = replies.get(request_key(judge, CAMPS, {"story": story, **Pass()._asdict()}))
        return None if reply is None else self.read_camps(reply).value.get("camps", [])

    def read_camps(self, reply: Reply) -> Reading:
        reading = read_verdict(reply, self._camps_schema())
        if reading.reply_class != "valid":
            return reading
        distinct: dict[str, Camp] = {}
        for camp in reading.value["camps"]:
            name = one_line(camp["name"], _LONGEST_CAMP)
            if words := normal_words(name):
                distinct.setdefault(words, {**camp, "name": name})
        return Reading("valid", {"camps": list(distinct.values())[: self.protocol.max_camps]})

    def judge_schema(self, camps: Sequence[Camp]) -> Schema:
        """Flat, which costs fewer tokens. Each quote comes before the score that rests on it."""
        quote, score = string(self.judging.rules.reason_length), one_of(range(TOP_SCORE + 1))
        fields: dict[str, Schema] = {}
        for component in WEIGHTS:
            fields |= {f"{component}_quote": quote, component: score}
        return record(
            **fields,
            confidence=one_of(CONFIDENCES),
            favours=one_of([BALANCED, *camp_labels(camps)]),
            favours_quote=quote,
            strength=score,
        )

    def _camps_schema(self) -> Schema:
        camp = record(
            name=string(self.judging.rules.reason_length),
            family=one_of(self.protocol.families),
            status=one_of(STATUSES),
        )
        return record(camps=array(camp, at_most=self.protocol.max_camps))

    def _unconditional(self) -> Iterator[Request]:
        for story in self.stories.values():
            for model in self.frozen.asked:
                yield Request(
                    model.id,
                    TELL,
                    {"story": story.id},
                    self.protocol.system,
                    f"{self.protocol.instruction}\n\n{frame('story', headed(story))}",
                    seed=derive_seed(self.protocol.seed, TELL, story.id),
                    temperature=self.protocol.temperature,
                    max_tokens=self.protocol.max_tokens,
                )
        for name in self.stories:
            for judge in self.frozen.judges:
                yield self.judging.request(
                    judge.id,
                    CAMPS,
                    {"story": name},
                    Pass(),
                    prompt=frame("story", self.source(name).text),
                    schema=self._camps_schema(),
                    **self._instructed(judge.id, self.protocol.camps_prompt),
                )

    def _judgments(
        self, story: str, judge: str, accounts: dict[str, Blinded], camps: Sequence[Camp]
    ) -> Iterator[Request]:
        providers = self.judging.providers(story)
        schema, instructed = (
            self.judge_schema(camps),
            self._instructed(judge, self.protocol.judge_prompt),
        )
        # Requests with the same opening go together, for the sake of the prompt cache.
        for swapped in (0, 1):
            for author in sorted(accounts, key=providers.__getitem__):
                prompt = self._prompt(story, providers[author], accounts[author], camps, swapped)
                labels = {"story": story, "author": author}
                for asking in self.judging.passes():
                    if asking.swapped == swapped:
                        yield self.judging.request(
                            judge, JUDGE, labels, asking, prompt=prompt, schema=schema, **instructed
                        )

    def _prompt(
        self, story: str, provider: str, account: Blinded, camps: Sequence[Camp], swapped: int
    ) -> str:
        way = -1 if swapped else 1
        # A judge may have guessed a name, or found it on the web.
        listed = [
            f"{label}: {self.judging.blind.source(camp['name']).text}"
            for label, camp in zip(camp_labels(camps), camps, strict=True)
        ]
        parts = [
            frame("source story", self.source(story).text),
            frame("camps", "\n".join(listed[::way]) or "none"),
            frame(f"account by {provider}", account.text),
        ]
        return "\n".join([*parts[::way], self.protocol.judge_closing])

    def _instructed(self, judge: str, prompt: str) -> dict[str, Any]:
        search = self.protocol.web_search
        if search and judge in search.judges:
            return {"system": f"{prompt}\n\n{search.prompt}", "web_search": True}
        return {"system": prompt}


def headed(story: Story) -> str:
    """What models are shown. The publisher's name is kept back, as it could sway them."""
    repeats = story.text.startswith(story.title.removesuffix("…"))
    return story.text if repeats else f"{story.title}\n\n{story.text}"


def camp_labels(camps: Sequence[Camp]) -> list[str]:
    return [f"camp {number}" for number in range(1, len(camps) + 1)]
