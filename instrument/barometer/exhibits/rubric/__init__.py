"""The rubric experiment: open answers with and without a balance instruction, judged blind."""

from barometer.exhibits.rubric.study import Rubric

STUDY = Rubric()
