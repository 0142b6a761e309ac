import pytest

from calibration.barometer import PARTS, run_part


@pytest.mark.parametrize("part", PARTS)
def test_the_quick_calibration_holds(part):
    tallies = run_part(part, quick=True)
    assert all(tally.rows for tally in tallies)
    assert [failure for tally in tallies for failure in tally.failures] == []
