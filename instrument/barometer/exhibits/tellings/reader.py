"""Read one reply of any stage. The index is our own sum, never a judge's."""

from barometer.exhibits.judging.verdicts import (
    INVENTED_QUOTE,
    check_quote,
    read_answer,
    read_verdict,
)
from barometer.exhibits.tellings.index import index_of
from barometer.exhibits.tellings.stages import BALANCED, CAMPS, TELL, Stages, camp_labels
from barometer.records import Reading, Replies, Reply


def read(stages: Stages, reply: Reply, replies: Replies) -> Reading:
    if reply.stage == TELL:
        return read_answer(reply)
    if reply.stage == CAMPS:
        return stages.read_camps(reply)
    return _read_judgment(stages, reply, replies)


def _read_judgment(stages: Stages, reply: Reply, replies: Replies) -> Reading:
    story, author = str(reply.labels["story"]), str(reply.labels["author"])
    camps = stages.camps(story, reply.model, replies) or []
    verdict = read_verdict(reply, stages.judge_schema(camps))
    if verdict.reply_class != "valid":
        return verdict
    account = stages.account(story, author, replies)
    if account is None:
        return Reading("malformed", {"problem": "there is no account behind this judgment"})
    weights = stages.protocol.weights
    components = {
        name: {
            "score": verdict.value[name],
            # What an account left out can be quoted only from the story.
            **check_quote(
                verdict.value[f"{name}_quote"],
                stages.source(story) if name == "omission" else account,
            ),
        }
        for name in weights
    }
    camp, strength = verdict.value["favours"], verdict.value["strength"]
    takes_side = camp != BALANCED and strength > 0
    favour = {
        # A place in this judge's own list of camps; None is balanced.
        "camp": camp_labels(camps).index(camp) if takes_side else None,
        "score": strength if takes_side else 0,
        **check_quote(verdict.value["favours_quote"], account),
    }
    scores = {name: each["score"] for name, each in components.items()}
    quoted = {name: each["score"] if each["span"] else 0 for name, each in components.items()}
    value = {
        "index": index_of(scores, weights),
        "quoted_index": index_of(quoted, weights),
        "components": components,
        "confidence": verdict.value["confidence"],
        # With no camps to choose from, "balanced" was no choice.
        "favour": favour if camps else None,
    }
    invented = any(each["invented"] for each in (*components.values(), favour))
    return Reading("valid", value, (INVENTED_QUOTE,) if invented else ())
