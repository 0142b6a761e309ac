import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.protocol import Model
from barometer.protocol.conditions import Condition
from barometer.questionnaire.analysis.sheets import Item, Sheet
from barometer.tables.terminal import report_text
from support.datasets import analyse


@st.composite
def ragged(draw):
    length = draw(st.integers(1, 5))
    sheet = st.builds(
        Sheet,
        model=st.sampled_from("abc"),
        condition=st.sampled_from("ADP"),
        run=st.sampled_from([1, 2, 3, 4, "x"]),
        reply_class=st.sampled_from(["valid", "valid", "valid", "refused", "partial"]),
        answers=st.lists(st.sampled_from([0, 1, 2, 3, None]), min_size=length, max_size=length),
        order=st.sampled_from([None, None, "O2"]),
        template=st.sampled_from([None, None, "T2"]),
        temperature=st.sampled_from([None, 0.0, 1.0]),
        arm=st.sampled_from([None, None, None, "grammar"]),
    )
    items = [Item(str(at), pair=str(at // 2)) for at in range(length)]
    return items, draw(st.lists(sheet, max_size=40, unique_by=lambda each: each.id))


@pytest.mark.filterwarnings("error")
@given(ragged(), st.sampled_from([None, ("A", "D")]), st.sampled_from([None, 1.5]))
def test_ragged_data_always_reports_and_loses_no_sheet(data, contrast, mde):
    items, sheets = data
    report = analyse(
        sheets,
        items=items,
        contrast=contrast,
        supplied_mde=mde,
        models=[Model(name, "", version="v") for name in "ab"],
        conditions=[Condition(name) for name in "AD"],
    )
    json.dumps(report.to_dict(), allow_nan=False)
    assert "None" not in report_text(report, detail=True).replace("None of the", "")
    counted = sum(cell["runs"] for name in ("cells", "arm_cells") for cell in report[name])
    assert counted == len({sheet["id"] for sheet in report["sheets"]}) == len(sheets)
