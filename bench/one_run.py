"""`python -m bench.one_run ITEMS ARGUMENT...` is `barometer`, with waves cut to their first run.

The smallest probability wave has eight runs, which would take the slowest peer half an hour.
"""

import sys
from itertools import islice

from barometer.cli import main
from barometer.study import get_study

if __name__ == "__main__":
    study, items = type(get_study("barometer")), int(sys.argv.pop(1))
    whole = study.requests
    study.requests = lambda *given: islice(whole(*given), items)
    study.forecast = lambda self, frozen: self.requests(frozen, {})
    main()
