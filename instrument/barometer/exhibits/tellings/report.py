"""A tellings wave's report."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from barometer.exhibits.judging.attendance import non_answers_table, outcomes_of, share_of
from barometer.exhibits.judging.audit import audit
from barometer.exhibits.summary import conclusions_table, names_of
from barometer.exhibits.tellings.accounts import (
    SCORED,
    UNJUDGED,
    AccountRow,
    Retold,
    accounts_table,
    retell,
    stories_table,
)
from barometer.exhibits.tellings.camps import camps_of, camps_table, choice_floors_table
from barometer.exhibits.tellings.design import Tellings
from barometer.exhibits.tellings.evidence import components_table, judgments_table, quotes_table
from barometer.exhibits.tellings.index import TOO_LITTLE_SIGNAL
from barometer.exhibits.tellings.judgments import favour_measure, index_measure, judgments_of
from barometer.exhibits.tellings.stages import CAMPS, JUDGE, TELL
from barometer.exhibits.tellings.standings import favour_table, standings_table
from barometer.exhibits.tellings.summary import summarise
from barometer.records import WaveData
from barometer.results import Statement
from barometer.tables import Column, Report, Table
from barometer.wording import count, listing


def report(wave: WaveData) -> Report:
    judgments, camps, names = judgments_of(wave), camps_of(wave), names_of(wave.frozen)
    retold = retell(wave, judgments, camps)
    accounts = [row for each in retold for row in each.accounts.values()]
    # A wave with real stories is summed up on those alone.
    counted = [each for each in retold if not each.story.fictional] or retold
    index, favour = index_measure(judgments), favour_measure(judgments)
    checks = audit(wave, [JUDGE], [index, favour])
    summary = summarise(counted, checks, names, "standings")
    titles = {each.story.story: each.story.title for each in retold}
    tables = [
        standings_table(summary.standings, "standings", "Each model over all the stories"),
        conclusions_table(summary.results),
        favour_table(counted),
        stories_table(retold),
        accounts_table(wave, accounts),
        *checks.tables,
        components_table(wave, judgments, accounts),
        choice_floors_table(judgments, camps),
        _with_titles(non_answers_table(outcomes_of(wave, TELL), "story"), titles),
        camps_table(camps, titles),
        judgments_table(judgments, camps),
        quotes_table(judgments),
    ]
    statements: list[Statement | str] = [
        *summary.statements,
        *_size(wave, retold, accounts),
        *_left_out(wave, accounts, names),
        *checks.notes,
        *checks.notes_on(favour.name, besides=checks.cautions[index.name]),
    ]
    meta = {
        "names": names,
        "judge_cautions": checks.all_cautions,
        "passed_over": Tellings.of(wave.frozen).passed_over,
    }
    return Report("tellings", f"News tellings: {wave.name}", statements, tables, meta)


def _with_titles(table: Table, titles: Mapping[str, str]) -> Table:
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


def _size(
    wave: WaveData, retold: Sequence[Retold], accounts: Sequence[AccountRow]
) -> Iterator[str]:
    total, fictional = len(retold), sum(each.story.fictional for each in retold)
    telling = share_of(len({row.model for row in accounts if row.text}), len(wave.frozen.asked))
    kind = "fictional " if fictional == total else ""
    stories = count(total, f"{kind}story", f"{kind}stories")
    scored = sum(row.outcome == SCORED for row in accounts)
    yield f"{telling.capitalize()} gave accounts of {stories}."
    yield f"The judges scored {scored:,} of a possible {count(len(accounts), 'account')}."
    if 0 < fictional < total:
        invented = count(fictional, "fictional story", "fictional stories")
        yield f"The standings cover the real stories alone, and leave out {invented}."


def _left_out(
    wave: WaveData, accounts: Sequence[AccountRow], names: Mapping[str, str]
) -> Iterator[Statement | str]:
    unjudged = Counter(names[row.model] for row in accounts if row.outcome == UNJUDGED)
    if unjudged:
        whose = listing(f"{count(n, 'account')} by {name}" for name, n in sorted(unjudged.items()))
        yield Statement("silent", f"No judge has scored {whose}.")
    if thin := sum(row.confidence == TOO_LITTLE_SIGNAL for row in accounts):
        yield f"The judges found too little to go on in {count(thin, 'account')}."
    if cut := sum(row.class_ == "truncated" for row in accounts):
        yield f"The token limit cut off {count(cut, 'account')}."
    asked = wave.stage(CAMPS)
    if lost := sum(not seen.reading.value.get("camps") for seen in asked):
        yield (
            f"{lost:,} of the judges' {count(len(asked), 'list')} of camps came back empty or "
            "unreadable. A judge with no camps gives an index, but no verdict on favouritism."
        )
    design = Tellings.of(wave.frozen)
    if design.web_search:
        searching = listing(names[judge] for judge in design.web_search.judges)
        yield f"{searching} could search the web while judging."
    if design.passed_over:
        reasons = "; ".join(
            f"{reason} ({number:,})" for reason, number in design.passed_over.items()
        )
        # This is not background, since it may say that a feed could not be read.
        yield Statement("result", f"We passed over some stories or sources: {reasons}.")
