"""`batch write` and `batch read`: a wave's requests as files to run elsewhere, and the results."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from barometer.collection.batch_lines import BatchLines, ForeignLine
from barometer.collection.starving import Starvation
from barometer.commands.budgeting import open_budget
from barometer.commands.collect import UNBATCHED, Collected, batching, choose
from barometer.commands.connecting import open_channels, redactor
from barometer.errors import BarometerError
from barometer.files.text import MEGABYTE, read_text
from barometer.files.writing import write_files
from barometer.hashing import digest
from barometer.store import Attempt, Store
from barometer.store.open_batches import open_batches
from barometer.wave.drafting import checked_draft
from barometer.wave.sealing import is_sealed, missing_requests, seal_if_complete
from barometer.wave.workspace import Wave
from barometer.wording import count, listing

_LARGEST_FILE = 2000 * MEGABYTE


def write(
    wave: Wave,
    folder: Path,
    *,
    models: tuple[str, ...],
    max_cost: float | None,
    say: Callable[[str], None],
) -> dict[Path, int]:
    """The files written, each with its number of requests."""
    current = checked_draft(wave)
    frozen, everyone = current.frozen, open_channels(current)
    chosen = choose(everyone, models)
    ledger, running = Store(wave.folder).ledger(), open_batches(wave.folder)
    able, offline = batching(chosen), max_cost is None
    budget = open_budget(
        frozen, ledger, running, everyone, able, max_cost, batch=True, offline=offline
    )
    lines = BatchLines(frozen, able, ledger, budget, redactor(everyone), Starvation(say))
    missing = [] if is_sealed(wave) else missing_requests(frozen, ledger.replies)
    missing = [each for each in missing if each.model in chosen]
    if others := sorted({each.model for each in missing} - lines.channels.keys()):
        say(f"{listing(others)}: {UNBATCHED}")
    taken = {key for batch in running for key in batch.lines}
    if busy := sum(each.key in taken for each in missing):
        say(f"Left out: {count(busy, 'request')} that `collect --batch` has submitted.")
    wanted = [each for each in missing if each.model in lines.channels and each.key not in taken]
    stems, parts, files = _stems(list(everyone)), Counter[str](), {}
    for batch in lines.affordable(wanted):
        parts[model := batch[0].request.model] += 1
        files[folder / f"{stems[model]}{f'.{parts[model]}' * (parts[model] > 1)}.jsonl"] = batch
    if beyond := len(wanted) - sum(map(len, files.values())):
        if not files:
            raise BarometerError(f"Nothing was written: {lines.budget.advice}")
        say(f"Left out: {count(beyond, 'request')}, because {lines.budget.advice}")
    ours = re.compile(rf"(?:{'|'.join(re.escape(stems[name]) for name in chosen)})(\.\d+)?\.jsonl")
    earlier = [path for path in folder.glob("*.jsonl") if ours.fullmatch(path.name)]
    for path in earlier:
        if path in files and not _is_input(path):
            raise BarometerError(f"{path}: exists, and is no batch's input. Choose another folder.")
    # Submitted again by mistake, what is left of an earlier writing would be paid for twice.
    stale = [(p.name, None) for p in earlier if p not in files and _is_input(p, frozen.hash[:12])]
    new = ((p.name, "".join(line.text for line in files[p]).encode()) for p in files)
    if stale or files:
        write_files(folder, chain(stale, new))
    return {path: len(batch) for path, batch in files.items()}


def _stems(models: list[str]) -> dict[str, str]:
    """Names that are safe, and distinct where letter case is ignored."""
    plain = {name: re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:100] for name in models}
    uses = Counter(stem.lower() for stem in plain.values())
    return {
        name: stem if stem and uses[stem.lower()] == 1 else f"{stem}_{digest(name)[:8]}"
        for name, stem in plain.items()
    }


def _is_input(path: Path, freeze: str = "") -> bool:
    with path.open("rb") as file:
        start = file.read(200).decode(errors="replace")
    return bool(re.match(rf'{{"custom_id": "{freeze}[0-9a-f-]+", "method"', start))


def read(wave: Wave, paths: Sequence[Path], say: Callable[[str], None]) -> Collected:
    """All of the files or none of them. Reading one again adds nothing."""
    current = checked_draft(wave)
    frozen, store, everyone = current.frozen, Store(wave.folder), open_channels(current)
    with store.exclusive():
        ledger = store.ledger()
        before = len(ledger.replies)
        able = batching(everyone)
        budget = open_budget(frozen, ledger, [], everyone, able, None, batch=True, offline=True)
        lines = BatchLines(frozen, able, ledger, budget, redactor(everyone), Starvation(say))
        asked = lines.planned()

        def attempts(path: Path) -> Iterator[Attempt | None]:
            for number, text in enumerate(read_text(path, _LARGEST_FILE).split("\n"), 1):
                try:
                    yield lines.attempt(json.loads(text), asked) if text.strip() else None
                except (ValueError, RecursionError, ForeignLine) as error:
                    cause = (
                        error
                        if isinstance(error, ForeignLine)
                        else "is not a whole line of JSON. Download the file again"
                    )
                    raise BarometerError(
                        f"{path}, line {number}: {cause}. Nothing was stored."
                    ) from error

        new = [attempt for path in paths for attempt in attempts(path) if attempt]
        if new and is_sealed(wave):
            raise BarometerError(
                f"'{wave.name}' is finished, so {count(len(new), 'new result')} cannot be added."
            )
        if new:
            store.add(new)
        sealed = is_sealed(wave) or seal_if_complete(wave, ledger)
    missing = [] if sealed else missing_requests(frozen, ledger.replies)
    for model in {each.model for each in missing} & lines.faults.keys():
        say(f"{model}: {lines.faults[model]}")
    return Collected(wave.name, len(ledger.replies) - before, ledger, len(missing), sealed=sealed)
