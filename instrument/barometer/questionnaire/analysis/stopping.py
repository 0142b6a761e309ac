"""Whether a model needs more runs, by the same procedure that the report will apply."""

from barometer.questionnaire.analysis.assessment import Assessment
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.questionnaire.protocol import Protocol
from barometer.records import WaveData


def is_settled(wave: WaveData, model: str) -> bool:
    """Whether the contrast, and each hypothesis about this model, has its answer."""
    protocol, grid = Protocol.of(wave.frozen), Grid(dataset_of(wave))
    for ends in protocol.compared(model):
        # The contrast is corrected over the panel, and a hypothesis over the other hypotheses.
        family = len(wave.frozen.asked if ends == protocol.contrast else protocol.hypotheses)
        cells = [Change.of_conditions(grid, model, ends).runs]
        if not Assessment(cells, family * len(protocol.stages), protocol.margin).is_settled:
            return False
    return True
