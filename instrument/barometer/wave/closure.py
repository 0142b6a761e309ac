"""closure.json: when and why a wave was closed, and the requests that it never had answered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.files.writing import write_json
from barometer.protocol import Request
from barometer.records import Closure
from barometer.wording import count, listing

CLOSURE = "closure.json"
CLOSURE_FORMAT = "barometer-closure/1"


def write_closure(folder: Path, closure: Closure, missing: Iterable[Request]) -> Path:
    # Listed here, since another reader could find other texts to judge.
    places = [
        {"model": each.model, "stage": each.stage, "labels": dict(each.labels)} for each in missing
    ]
    write_json(folder / CLOSURE, {"format": CLOSURE_FORMAT, **asdict(closure), "missing": places})
    return folder / CLOSURE


def read_closure(folder: Path) -> tuple[Closure, list[Request]]:
    """The requests come without their wording: they will never be sent."""
    path = folder / CLOSURE
    data = read_versioned(path, CLOSURE_FORMAT)
    try:
        return Closure(data["date"], data["reason"]), [
            Request(each["model"], each["stage"], each["labels"], None, "", 0, 0.0, 0)
            for each in data["missing"]
        ]
    except (KeyError, TypeError) as error:
        raise BarometerError(f"{path}: is damaged ({error}). Restore it from a copy.") from error


def closure_sentence(closure: Closure, missing: Sequence[Request], wave: str = "This wave") -> str:
    return (
        f"{wave} was closed on {closure.date[:10]} with {shortfall(missing)}. The maintainer's "
        f"reason: {closure.reason}"
    )


def shortfall(missing: Sequence[Request]) -> str:
    """A lower bound: requests that would have quoted the missing replies were never worded."""
    tally = sorted(Counter(request.model for request in missing).items())
    who = listing(f"{model} ({number:,})" for model, number in tally)
    return f"at least {count(len(missing), 'request')} unanswered, by {who}"
