from calibration import judging


def test_what_is_planted_is_found_and_false_alarms_stay_rare():
    tables, failed = judging.run(quick=True)
    assert failed == []
    assert all(row["found"] >= 0.5 for row in tables[1])
