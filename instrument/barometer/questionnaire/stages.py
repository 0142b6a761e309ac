"""Runs in stages: five for every cell, and more only for a model whose answer is still open.

The rule reads stored replies and nothing else, so resuming, batches and `verify` all find the same
requests.
"""

from collections.abc import Callable, Iterator, Sequence

from barometer.protocol import Frozen, Request
from barometer.questionnaire.protocol import Protocol
from barometer.questionnaire.requests import Requests
from barometer.records import Observation, Reading, Replies, Reply, WaveData

Read = Callable[[Frozen, Reply, Replies], Reading]
# The share of unchanged models that reach each later stage, from `make calibrate`. The last
# stands for any further stages.
_GO_ON = (0.25, 0.15)


def staged_requests(frozen: Frozen, replies: Replies, read: Read) -> Iterator[Request]:
    worded, protocol = Requests(frozen), Protocol.of(frozen)
    for group in dict.fromkeys(protocol.group(model.id) for model in frozen.asked):
        asked = [each for model in group for each in worded.of(model, 0)]
        for stage in range(1, len(protocol.stages)):
            more = [each for model in group for each in worded.of(model, stage)]
            # A stage that has begun is kept, even if a later reader would not have asked for it.
            begun = any(each.key in replies for each in more)
            if not (begun or (more and _needs_more(frozen, group, asked, replies, read))):
                break
            asked += more
        yield from asked


def chance_of_asking(protocol: Protocol, request: Request) -> float:
    for at, seeds in enumerate(protocol.later_seeds):
        if request.labels.get("run") in seeds:
            return _GO_ON[min(at, len(_GO_ON) - 1)]
    return 1.0


def _needs_more(
    frozen: Frozen, group: Sequence[str], asked: Sequence[Request], replies: Replies, read: Read
) -> bool:
    """False too while any reply that the decision rests on is still to come."""
    protocol = Protocol.of(frozen)
    compared = {model: protocol.compared(model) for model in group}
    keys = [
        each.key
        for each in asked
        if each.labels["arm"] == "main" and each.labels["condition"] in compared[each.model]
    ]
    if not all(key in replies for key in keys):
        return False
    own = {key: replies[key] for key in sorted(keys)}
    if protocol.second_reader:
        from barometer.questionnaire.second_reader import stage

        second_readings = stage.requests(protocol, protocol.second_reader, own)
        if not all(each.key in replies for each in second_readings):
            return False
    from barometer.questionnaire.analysis.stopping import is_settled

    observations = [Observation(reply, read(frozen, reply, replies)) for reply in own.values()]
    return not is_settled(WaveData(frozen, observations), group)
