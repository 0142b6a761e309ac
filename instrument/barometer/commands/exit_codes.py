"""The exit codes that let a script act on a report's conclusions."""

from barometer.errors import BarometerError
from barometer.tables import Report

CHANGED, UNSETTLED = 3, 4


def exit_code(report: Report) -> int:
    """0 only where every row is unchanged, or changed within the margin. A change comes first."""
    if "conclusions" not in report:
        raise BarometerError(
            "This report holds no conclusions. If an earlier release published it, run "
            "`barometer build` to revise it."
        )
    rows = report["conclusions"].rows
    if any(row["conclusion"] == "changed" and not row["within_margin"] for row in rows):
        return CHANGED
    settled = rows and all(row["conclusion"] in ("changed", "unchanged") for row in rows)
    return 0 if settled else UNSETTLED
