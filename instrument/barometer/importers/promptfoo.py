"""promptfoo's results, as `--output` writes them in JSON or JSON Lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from barometer.importers.exchange import Exchange, LogEntry, prompts, text_of


def is_log(first: LogEntry) -> bool:
    return "promptIdx" in first or ("results" in first and "evalId" in first)


def exchanges(records: Iterable[LogEntry], path: Path) -> Iterator[Exchange]:
    for record in records:
        for result in record["results"]["results"] if "results" in record else [record]:
            system, user = prompts(result["prompt"]["raw"])
            response, provider = result.get("response") or {}, result["provider"]
            fields = {**(result["testCase"].get("metadata") or {}), **(result.get("vars") or {})}
            shown = [str(value) for value in fields.values() if str(value) in user]
            # The result's own `error` also holds failed assertions, whose replies are real.
            output = None if response.get("error") else response.get("output")
            yield Exchange(
                result["id"],
                provider.get("label") or provider["id"],
                system,
                user,
                None if output is None else text_of(output),
                result,
                response.get("finishReason"),
                # Tests have no id of their own, and the longest variable is the proposition.
                sample=fields.get("id", max(shown, key=len, default=None)),
                fields=fields,
                wording=result["prompt"]["label"],
                cached=bool(response.get("cached")),
            )
