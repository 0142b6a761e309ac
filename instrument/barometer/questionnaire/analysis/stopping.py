"""Whether a model needs more runs, by the same procedure that the report will apply."""

from collections.abc import Sequence

from barometer.questionnaire.analysis.assessment import Assessment
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.questionnaire.protocol import Protocol
from barometer.records import WaveData


def is_settled(wave: WaveData, models: Sequence[str]) -> bool:
    """Whether the frozen comparison, and each hypothesis about these models, has its answer."""
    protocol, grid = Protocol.of(wave.frozen), Grid(dataset_of(wave))
    between, contrast = protocol.between, None if protocol.between else protocol.contrast
    predicted = [(h.model, (h.source, h.target)) for h in protocol.hypotheses if h.model in models]
    # Each change, with how many conclusions it is corrected over.
    changes = [
        (Change.of_conditions(grid, model, ends), len(protocol.hypotheses))
        for model, ends in predicted
        if ends != contrast
    ]
    if contrast:
        panel = len(wave.frozen.asked)
        changes += [(Change.of_conditions(grid, model, contrast), panel) for model in models]
    if between and between[0] in models:
        own = Change.between(grid, between, protocol.contrast)
        changes += [(change, len(own)) for change in own]
    return all(
        Assessment([change.runs], family * len(protocol.stages), protocol.margin).is_settled
        for change, family in changes
    )
