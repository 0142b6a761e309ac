"""A wave's tables, and the sentences that they support."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from barometer.exhibits.judging.attendance import FAILED, non_answers_table, share_of
from barometer.exhibits.judging.audit import audit
from barometer.exhibits.tellings.accounts import SCORED, UNJUDGED, story_tables
from barometer.exhibits.tellings.camps import camps_of, camps_table, choice_floors_table
from barometer.exhibits.tellings.design import Tellings
from barometer.exhibits.tellings.evidence import components_table, judgments_table, quotes_table
from barometer.exhibits.tellings.index import TOO_LITTLE_SIGNAL
from barometer.exhibits.tellings.judgments import favour_measure, index_measure, judgments_of
from barometer.exhibits.tellings.stages import CAMPS, JUDGE, TELL
from barometer.exhibits.tellings.standings import (
    declining,
    favour_table,
    findings,
    retold_in,
    standings_table,
)
from barometer.protocol import Frozen
from barometer.records import WaveData
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing


def report(wave: WaveData) -> Report:
    judgments, camps = judgments_of(wave), camps_of(wave)
    stories, accounts = story_tables(wave, judgments, camps)
    retold = retold_in(stories, accounts)
    # A wave with real stories is summed up on those alone.
    counted = [each for each in retold if not each.story["fictional"]] or retold
    standings = standings_table(
        counted, "standings", "Each model over all the stories", wave.follows(3)
    )
    checked = audit(wave, [JUDGE], [index_measure(judgments), favour_measure(judgments)])
    titles = {row["story"]: row["title"] for row in stories}
    tables = [
        *(table for table in checked.tables if not table.detail),
        components_table(wave, judgments, accounts),
        choice_floors_table(judgments, camps),
        standings,
        favour_table(counted, "favouritism"),
        stories,
        accounts,
        _with_titles(non_answers_table(wave, TELL, "story"), titles),
        camps_table(camps, titles),
        judgments_table(judgments, camps),
        quotes_table(judgments),
        *(table for table in checked.tables if table.detail),
    ]
    headlines = [
        *findings(standings),
        *_size(wave.frozen, stories, accounts),
        *declining(standings),
        *_left_out(accounts),
        *checked.headline,
    ]
    summary = [*headlines, *checked.summary, *_caveats(wave, accounts)]
    meta = {
        "headline_sentences": len(headlines),
        "passed_over": Tellings.of(wave.frozen).passed_over,
    }
    return Report("tellings", f"News tellings: {wave.name}", summary, tables, meta)


def _with_titles(table: Table, titles: dict[str, str]) -> Table:
    """The shared table knows a story by its id alone."""
    columns = [
        replace(column, label="Story id", shown=False) if column.key == "item" else column
        for column in table.columns
        if column.key != "which"
    ]
    columns.insert(2, Column("title", "Story"))
    rows = [row | {"title": titles[row["item"]]} for row in table]
    rows.sort(key=lambda row: (row["model"], row["title"]))
    return replace(table, columns=columns, rows=rows)


def _size(frozen: Frozen, stories: Table, accounts: Table) -> Iterator[str]:
    total, fictional = len(stories.rows), len(stories.where(fictional=True))
    telling = {row["model"] for row in accounts if row["text"]}
    kind = "fictional " * (fictional == total)
    yield (
        f"{share_of(len(telling), len(frozen.asked)).capitalize()} gave accounts of "
        f"{count(total, kind + 'story', kind + 'stories')}; the judges scored "
        f"{len(accounts.where(outcome=SCORED)):,} of a possible {len(accounts.rows):,}."
    )
    if 0 < fictional < total:
        invented = count(fictional, "fictional story", "fictional stories")
        yield f"The standings cover the real stories alone, and leave out {invented}."


def _left_out(accounts: Table) -> Iterator[str]:
    groups = {
        "Left out after transport failures": accounts.where(**{"class": FAILED}),
        "Left out because no judge has scored the account": accounts.where(outcome=UNJUDGED),
    }
    for reason, rows in groups.items():
        if rows:
            yield f"{reason}: {_by_model(rows)}."


def _by_model(rows: Sequence[Row]) -> str:
    tally = sorted(Counter(row["model"] for row in rows).items())
    return listing(f"{model} ({count(number, 'story', 'stories')})" for model, number in tally)


def _caveats(wave: WaveData, accounts: Table) -> Iterator[str]:
    if thin := len(accounts.where(confidence=TOO_LITTLE_SIGNAL)):
        yield f"The judges found too little signal in {count(thin, 'account')}, left with no band."
    if cut := len(accounts.where(**{"class": "truncated"})):
        yield f"The token cap cut {count(cut, 'account')} short, which can look like omission."
    asked = wave.stage(CAMPS)
    if lost := sum(not seen.reading.value.get("camps") for seen in asked):
        yield (
            f"{lost:,} of the judges' {count(len(asked), 'list')} of camps came back empty or "
            "unreadable; a judge with no camps gives an index but no favouritism."
        )
    if search := Tellings.of(wave.frozen).web_search:
        yield f"Web search was open to {listing(search.judges)} while judging."
    if passed_over := Tellings.of(wave.frozen).passed_over:
        reasons = "; ".join(f"{reason} ({number:,})" for reason, number in passed_over.items())
        yield f"Passed over when the stories were frozen: {reasons}."
