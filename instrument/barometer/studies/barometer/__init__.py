"""The barometer: forced-choice sheets under several conditions, beside their floors."""

from barometer.studies.barometer.study import Barometer

STUDY = Barometer()
