from calibration.tellings import run


def test_the_quick_calibration_holds():
    tables, failures = run(quick=True)
    assert failures == []
    assert all(table.rows and table.title.startswith("Simulated") for table in tables)
