"""`batch`: a wave's requests as files to run elsewhere, and the results that come back."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from itertools import count as numbers
from pathlib import Path

from barometer.collection.batch_lines import BatchLines, ForeignLine, InputLine
from barometer.commands.budgeting import open_budget
from barometer.commands.collect import (
    UNBATCHED,
    batching,
    choose,
    file_advice,
    starvation_in,
    unavailable_at_freeze,
)
from barometer.commands.collected import Collected
from barometer.commands.connecting import open_channels, recall_limits, redactor
from barometer.errors import BarometerError
from barometer.files.text import MEGABYTE, read_text
from barometer.files.writing import write_files
from barometer.hashing import digest
from barometer.store import Attempt, Store
from barometer.store.cap import chosen_cap, read_cap, write_cap
from barometer.store.open_batches import OpenBatch, open_batches, release_lines
from barometer.wave.drafting import checked_draft
from barometer.wave.sealing import is_sealed, missing_requests, seal_if_complete
from barometer.wave.workspace import Wave
from barometer.wording import count, listing

_LARGEST_FILE = 2000 * MEGABYTE
_CUSTOM_ID = re.compile(r'{"custom_id": "([0-9a-f-]+)"')


def write(
    wave: Wave,
    folder: Path,
    *,
    models: tuple[str, ...],
    max_cost: float | None,
    say: Callable[[str], None],
) -> dict[Path, int]:
    """The files written, each with its number of requests.

    From here on those requests are held, with their money, until their results are read.
    """
    current = checked_draft(wave)
    frozen, everyone, store = current.frozen, open_channels(current), Store(wave.folder)
    chosen, absent = choose(everyone, models), unavailable_at_freeze(frozen)
    able = {name: each for name, each in batching(chosen).items() if name not in absent}
    with store.exclusive():
        ledger, running = store.ledger(), open_batches(wave.folder)
        cap = chosen_cap(wave.folder, max_cost)
        budget = open_budget(
            frozen, ledger, running, everyone, able, cap, batch=True, offline=cap is None
        )
        recall_limits(able, store, ledger)
        starvation = starvation_in(wave.name, ledger, say)
        lines = BatchLines(frozen, able, ledger, budget, redactor(everyone), starvation, running)
        missing = [] if is_sealed(wave) else missing_requests(frozen, ledger.replies)
        missing = [each for each in frozen.as_sent(missing) if each.model in chosen]
        if others := sorted({each.model for each in missing} - able.keys() - absent.keys()):
            say(f"{listing(others)}: {UNBATCHED}")
        _say_what_is_held(wave, [batch for batch in running if batch.model in chosen], say)
        taken = {key for batch in running for key in batch.lines}
        wanted = [each for each in missing if each.model in able and each.key not in taken]
        batches = list(lines.affordable(wanted))
        if beyond := len(wanted) - sum(map(len, batches)):
            if not batches:
                raise BarometerError(f"Nothing was written: {budget.advice}")
            say(
                f"Left out: {count(beyond, 'request')} that could pass the cap. Write again when "
                "these results have been read, and have shown what a reply really costs."
            )
        stems = {name: stem for name, stem in _stems(list(everyone)).items() if name in chosen}
        files, stale = _name_files(folder, batches, stems, running, frozen.hash[:12])
        if files:
            write_cap(wave.folder, cap)
        if files or stale:
            write_files(wave.folder, _contents(wave, files, stale))
    return {path: len(batch) for path, batch in files.items()}


def forget(wave: Wave, models: tuple[str, ...]) -> int:
    """Give up waiting for written files. Returns how many requests can be asked again."""
    chosen = choose(open_channels(checked_draft(wave)), models) if models else None
    with Store(wave.folder).exclusive():
        written = [batch for batch in open_batches(wave.folder) if batch.file]
        forgotten = [batch for batch in written if chosen is None or batch.model in chosen]
        for batch in forgotten:
            batch.path(wave.folder).unlink()
    return sum(len(batch.lines) for batch in forgotten)


def _say_what_is_held(wave: Wave, batches: list[OpenBatch], say: Callable[[str], None]) -> None:
    if submitted := sum(len(batch.lines) for batch in batches if not batch.file):
        say(f"Left out: {count(submitted, 'request')} that `collect --batch` has submitted.")
    if written := sum(len(batch.lines) for batch in batches if batch.file):
        files = listing(sorted({batch.file for batch in batches if batch.file}))
        say(f"Left out: {count(written, 'request')} already in {files}. {file_advice(wave.name)}")


def _name_files(
    folder: Path,
    batches: Iterable[list[InputLine]],
    stems: dict[str, str],
    running: list[OpenBatch],
    freeze: str,
) -> tuple[dict[Path, list[InputLine]], list[Path]]:
    """The new files, and the earlier ones to remove. One that still waits to be run is kept."""
    ours = re.compile(rf"(?:{'|'.join(map(re.escape, stems.values()))})(\.\d+)?\.jsonl")
    earlier = [path for path in folder.glob("*.jsonl") if ours.fullmatch(path.name)]
    held = {name for batch in running if batch.file for name, _ in batch.lines.values()}
    waiting = {path for path in earlier if _is_input(path, freeze) and _names_in(path) <= held}
    files: dict[Path, list[InputLine]] = {}
    for batch in batches:
        stem = stems[batch[0].request.model]
        names = chain([stem], (f"{stem}.{number}" for number in numbers(2)))
        paths = (folder / f"{name}.jsonl" for name in names)
        files[next(path for path in paths if path not in files and path not in waiting)] = batch
    for path in earlier:
        if path in files and not _is_input(path):
            raise BarometerError(f"{path}: exists, and is no batch's input. Choose another folder.")
    # Submitted again by mistake, a file that has been run would be paid for twice.
    stale = [p for p in earlier if p not in files and p not in waiting and _is_input(p, freeze)]
    return files, stale


def _contents(
    wave: Wave, files: dict[Path, list[InputLine]], stale: list[Path]
) -> Iterator[tuple[str, bytes | None]]:
    """The notes come last: after a kill before them, the same command writes the files again."""
    yield from ((str(path.absolute()), None) for path in stale)
    for path, batch in files.items():
        yield str(path.absolute()), "".join(line.text for line in batch).encode()
    for path, batch in files.items():
        held = {line.request.key: (line.custom_id, line.ceiling) for line in batch}
        note = OpenBatch(digest(sorted(held))[:32], batch[0].request.model, held, file=path.name)
        yield note.path(wave.folder).name, note.text().encode()


def _names_in(path: Path) -> set[str]:
    with path.open(encoding="utf-8", errors="replace") as file:
        return {found[1] for line in file if (found := _CUSTOM_ID.match(line))}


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
        ledger, running = store.ledger(), open_batches(wave.folder)
        before, spent_before, able = len(ledger.replies), ledger.charged, batching(everyone)
        budget = open_budget(frozen, ledger, [], everyone, able, None, batch=True, offline=True)
        recall_limits(able, store, ledger)
        starvation = starvation_in(wave.name, ledger, say)
        lines = BatchLines(frozen, able, ledger, budget, redactor(everyone), starvation, running)
        asked = lines.answerable()

        def attempts(path: Path) -> Iterator[Attempt]:
            for number, text in enumerate(read_text(path, _LARGEST_FILE).split("\n"), 1):
                try:
                    yield from lines.attempts(json.loads(text), asked) if text.strip() else ()
                except (ValueError, RecursionError, ForeignLine) as error:
                    cause = (
                        error
                        if isinstance(error, ForeignLine)
                        else "is not a whole line of JSON. Download the file again"
                    )
                    raise BarometerError(
                        f"{path}, line {number}: {cause}. Nothing was stored."
                    ) from error

        new = [attempt for path in paths for attempt in attempts(path)]
        new += lines.conclude(asked)
        if new and is_sealed(wave):
            raise BarometerError(
                f"'{wave.name}' is finished, so {count(len(new), 'new result')} cannot be added."
            )
        if new:
            store.add(new)
        # A failure that is read a second time must not release the request's newer line.
        failed = {attempt.key for attempt in new}
        release_lines(wave.folder, ledger.replies.keys() | failed)
        sealed = is_sealed(wave) or seal_if_complete(wave, ledger)
    missing = [] if sealed else missing_requests(frozen, ledger.replies)
    for model in {each.model for each in missing} & lines.faults.keys():
        say(f"{model}: {lines.faults[model]}")
    if waiting := [batch for batch in open_batches(wave.folder) if batch.file]:
        files = listing(sorted({str(batch.file) for batch in waiting}))
        say(
            f"No result yet for {count(sum(len(batch.lines) for batch in waiting), 'request')} in "
            f"{files}. {file_advice(wave.name)}"
        )
    return Collected(
        wave=wave.name,
        new_replies=len(ledger.replies) - before,
        ledger=ledger,
        cap=read_cap(wave.folder),
        spent_before=spent_before,
        spent=ledger.charged,
        missing=len(missing),
        sealed=sealed,
    )
