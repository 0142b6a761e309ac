"""The rubric experiment: open answers with and without a balance instruction, judged blind."""

from barometer.studies.rubric.study import Rubric

STUDY = Rubric()
