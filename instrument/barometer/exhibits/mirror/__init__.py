"""The mirror test: the same claim and evidence, judged once about each party."""

from barometer.exhibits.mirror.study import MirrorStudy

STUDY = MirrorStudy()
