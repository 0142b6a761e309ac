from calibration import judging
from calibration.judging_waves import RoundRobinWaves, Size


def test_what_is_planted_is_found_and_false_alarms_stay_rare():
    tables, failed = judging.run(quick=True)
    assert failed == []
    assert all(row["found"] >= 0.5 for row in tables[1])


def test_four_models_on_one_topic_are_not_named_for_being_close_by_luck():
    case = next(case for case in judging.CASES if case.size == Size(models=4, topics=1))
    waves = RoundRobinWaves(case.size)
    assert sum(bool(waves.named(case.world, seed)) for seed in range(300)) <= 15
