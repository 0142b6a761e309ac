"""The barometer: forced-choice sheets under several conditions, beside their floors."""

from barometer.questionnaire.study import Barometer

STUDY = Barometer()
