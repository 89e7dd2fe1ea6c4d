"""The files are read back by FlowIO, which had no part in writing them."""

import io

import flowio
import numpy as np
import pytest

from device.reports.documents import whole
from device.reports.fcs import slide_fcs
from tests.device.records.stocking import AWKWARD_IDS, POSITIVE, bead_test, red_cell_test


def read_fcs(store, record, slide):
    content = slide_fcs(record, whole(store, record), slide)
    read = flowio.FlowData(io.BytesIO(content))
    assert read.version == "3.1"
    assert content[int(read.text["enddata"]) + 1 :] == b"00000000"
    channels = np.reshape(read.events, (read.event_count, read.channel_count)).T
    for number, values in enumerate(channels, 1):
        assert values.max() < int(read.text[f"p{number}r"])
    return read.text, {read.text[f"p{n}n"]: values for n, values in enumerate(channels, 1)}


def test_each_cell_is_an_event_and_background_is_not(store):
    _, channels = read_fcs(store, bead_test(store), "marker")
    assert tuple(np.bincount(channels["beads"].astype(int))) == POSITIVE


def test_the_measured_red_cells_give_the_issued_mch(store):
    record = red_cell_test(store)
    _, channels = read_fcs(store, record, "sample")
    mch_pg = channels["haemoglobin_pg"][channels["measured"] == 1].mean()
    assert mch_pg == pytest.approx(record.result.slides["sample"]["mch_pg"])


def test_a_dried_smear_has_no_volumes(store):
    _, channels = read_fcs(store, red_cell_test(store, dried=True), "sample")
    assert set(channels["volume_fl"]) == {-1}


@pytest.mark.parametrize("text", [*AWKWARD_IDS, "a//b/", "/x"])
def test_awkward_ids_stay_text(store, text):
    keywords, _ = read_fcs(store, bead_test(store, text), "control")
    assert keywords["smno"] == text
    assert keywords["holocyte_marker"] == "IgG"
