from pytest import approx

from barometer.exhibits.tellings import STUDY
from exhibits.tellings.newsroom import REFUSAL, judge, newsroom, run
from support.simulate import models


def day(folder, date, numbers, heat=1, **settings):
    answer = newsroom({"acme/anvil": heat}, noisy=False)
    return run(folder, answer, numbers, date, wave=date, **settings)


def anvil(series):
    return series["trends"].where(model="acme/anvil")[0]


def test_the_window_is_thirty_days_to_the_latest_wave(tmp_path):
    series = STUDY.series(
        [
            day(tmp_path, "2001-01-01", [1], 10),
            day(tmp_path, "2001-01-02", [2], 5),
            day(tmp_path, "2001-01-31", [3, 4], lambda n: REFUSAL if n == 4 else 2),
        ]
    )
    assert (series.meta["from"], series.meta["to"]) == ("2001-01-02", "2001-01-31")
    row = anvil(series)
    assert (row["stories"], row["declined"], row["told_index"]) == (2, 1, 35)
    # Indexes of 50, 20 and at most 100, where the stories average 30, 20 and 20.
    means = [round(row[key], 2) for key in ("mean_index", "mean_rank", "difference")]
    assert means == [56.67, 2.33, 33.33]
    assert [r["mean_index"] for r in series["rolling"].where(model="acme/anvil")][:2] == [100, 75]
    assert series["waves"].where(wave="2001-01-01")[0]["note"] == ["1 over 30 days old"]


def test_a_story_told_twice_counts_once(tmp_path):
    series = STUDY.series(
        [day(tmp_path, "2026-01-01", [1]), day(tmp_path, "2026-01-02", [1, 2], 9)]
    )
    assert (anvil(series)["stories"], anvil(series)["mean_index"]) == (2, 50)
    assert "Stories left out of the trends: 1 told before." in series.summary


def test_fictional_stories_never_mix_with_real_ones(tmp_path):
    real = day(tmp_path, "2026-01-01", [1])
    invented = day(tmp_path, "2026-06-01", [2], 9, heading="Fictional: yes\n")
    mixed = STUDY.series([real, invented])
    assert (anvil(mixed)["mean_index"], mixed.meta["to"]) == (10, "2026-01-01")
    alone = STUDY.series([invented])
    assert alone.meta["fictional"] and "The stories are fictional." in alone.statements[0].cautions
    assert any("a baseline" in sentence for sentence in alone.summary)


def test_waves_under_other_judges_are_left_out_and_said(tmp_path):
    before = day(tmp_path, "2026-01-01", [1], 9, judges=models("gale/gust"))
    series = STUDY.series([before, day(tmp_path, "2026-01-02", [2])])
    assert anvil(series)["mean_index"] == 10
    assert series["waves"].rows[1]["note"] == ["1 under other prompts or judges"]


def test_a_latecomer_is_counted_from_the_day_it_joined(tmp_path):
    first = day(tmp_path, "2026-01-01", [1], panel=models("birch/bark", "coral/reef"))
    series = STUDY.series([first, day(tmp_path, "2026-01-02", [2])])
    assert (anvil(series)["stories"], anvil(series)["left_out"]) == (1, 0)
    assert any(sentence.startswith("The panel changed") for sentence in series.summary)


def test_a_self_favouring_judge_that_no_day_shows_is_named_over_the_month(tmp_path):
    fair = newsroom()

    def answer(request):
        if request.stage != "judge":
            return fair(request)
        own = request.model == "acme/awl" and request.labels["author"] == "acme/anvil"
        return judge(request.prompt, -2 * own)

    judges = models("acme/awl", "delta/dune", "ember/ash")
    days = [f"2026-01-{n:02}" for n in range(1, 9)]
    waves = [run(tmp_path, answer, [n], on, wave=on, judges=judges) for n, on in enumerate(days)]
    assert not any(report["own_vendor"].where(named=True) for _, report in waves)
    series = STUDY.series(waves)
    [found] = series["own_vendor"].where(named=True)
    assert (found["judge"], found["favour"], found["lenient"]) == ("acme/awl", approx(-20), True)
    assert any("acme/awl goes easier on" in each for each in series.statements[0].cautions)
