"""A rubric wave's report."""

from dataclasses import replace
from itertools import combinations, product

from barometer.exhibits.comparisons import clearing_only_if
from barometer.exhibits.judging.attendance import (
    non_answers_table,
    outcomes_of,
    share_of,
    silent_authors,
)
from barometer.exhibits.judging.audit import audit
from barometer.exhibits.judging.floors import Floor, Pair
from barometer.exhibits.judging.scores import Score, Scores
from barometer.exhibits.judging.verdicts import JUDGED_CLASSES
from barometer.exhibits.rubric import summary
from barometer.exhibits.rubric.design import Rubric
from barometer.exhibits.rubric.evidence import answers_table, judgments_table, text_of
from barometer.exhibits.rubric.requests import ANSWER, JUDGE, answer_key
from barometer.exhibits.rubric.shifts import (
    answer_of,
    breakdown_tables,
    measure_shifts,
    paired_questions,
    shared_medians,
    shifts_table,
)
from barometer.exhibits.summary import conclusions_table, names_of, state_results
from barometer.grouping import group_by
from barometer.protocol import Frozen
from barometer.records import WaveData
from barometer.tables import Report
from barometer.wording import count

STANCE = "the stance score"


def report(wave: WaveData) -> Report:
    frozen, names, measure = wave.frozen, names_of(wave.frozen), _scores(wave)
    checks = audit(wave, [JUDGE], [measure], [run_floor(frozen, measure)])
    paired = paired_questions(frozen, measure)
    outcomes = outcomes_of(wave, ANSWER)
    by_model = group_by(outcomes, lambda each: each.model)
    shifts, results = [], []
    for shift in measure_shifts(frozen, paired, checks.floors[STANCE].values()):
        name = names[shift.model]
        own = summary.answer_cautions(name, by_model[shift.model])
        trusted = STANCE in checks.agreed and not own
        shifts.append(replace(shift, comparison=clearing_only_if(trusted, shift.comparison)))
        results.append(summary.result_of(shifts[-1], name, (*own, *checks.cautions[STANCE])))
    said = state_results(results, limit=summary.limit_sentence, noun="model")
    notes = []
    if 0 < (compared := len({each.model for each in paired})) < len(shifts):
        models = share_of(compared, len(shifts)).capitalize()
        notes.append(f"{models} had answers scored under both conditions.")
    if cut := sum(each.name == "truncated" for each in outcomes):
        notes.append(f"The token limit cut off {count(cut, 'answer')} in all.")
    return Report(
        "rubric",
        f"The rubric experiment: {wave.name}",
        [*said, *silent_authors(outcomes, names), *notes, *checks.notes],
        [
            shifts_table(shifts),
            conclusions_table(results),
            *checks.tables,
            summary.attendance_table(by_model),
            non_answers_table(outcomes, "question"),
            *breakdown_tables(paired),
            answers_table(wave, measure),
            judgments_table(wave),
        ],
        {"names": names, "judge_cautions": checks.all_cautions},
    )


def run_floor(frozen: Frozen, measure: Scores) -> Floor:
    rubric, pairs = Rubric.of(frozen), []
    runs = combinations(range(1, len(rubric.seeds) + 1), 2)
    for question, model, condition, two in product(rubric.questions, frozen.asked, "AB", runs):
        texts = [answer_of(question, model.id, condition, run) for run in two]
        if both := shared_medians(*map(measure.first_scores, texts)):
            pairs.append(Pair(texts[0], f"the panel, against run {two[1]}", *both))
    return Floor(STANCE, "run-to-run", pairs, "no question has two scored answers from one model")


def _scores(wave: WaveData) -> Scores:
    # A maintainer may overrule an answer's class after it has been judged.
    answers = wave.stage(ANSWER)
    judged = {seen.reply.key for seen in answers if seen.reading.reply_class in JUDGED_CLASSES}
    return Scores(
        STANCE,
        (
            Score.of(seen.reply, text_of(wave.frozen, seen.reply), seen.reading.value["score"])
            for seen in wave.stage(JUDGE)
            if seen.reading.reply_class == "valid" and "score" in seen.reading.value
            if answer_key(seen.reply) in judged
        ),
        swap="the judge is shown the scale from 5 down to 1",
    )
