import numpy as np
import pytest

from device.records import codecs
from device.records.findings import Findings
from tests.device.records.damaging import contents
from tests.device.records.stocking import OPTICS, frame, order


@pytest.mark.parametrize(
    "objects",
    [
        [],
        [{}],
        [{"x_px": 0.1, "beads": 2, "kind": "a\nb", "whole": True, "volume_fl": None}] * 2,
        [{"x_px": 1e-300, "volume_fl": None}, {"x_px": -0.0, "volume_fl": 90.5}],
        [{"x_px": 1}, {"x_px": 1.5}],
        [{"x_px": 1.0}, {"y_px": 2.0}],
    ],
)
def test_a_fields_objects_come_back_with_their_values_and_types(objects):
    facts = {"distance_um": 1000.5, "objects": objects}
    assert repr(codecs.decode_facts(codecs.encode_facts(facts))) == repr(facts)


@pytest.mark.parametrize("extra", [{}, {"beads": 2}], ids=["by column", "by row"])
def test_chosen_values_of_all_objects_come_back_as_columns(extra):
    objects = [{"kind": "cell", "confidence": 0.5, **extra}, {"kind": "debris", "confidence": 1.0}]
    content = codecs.encode_facts({"objects": objects})
    assert codecs.decode_columns(content, ("confidence", "kind")) == [[0.5, 1], ["cell", "debris"]]


def test_a_crowded_field_takes_less_than_twice_its_frame(store):
    values = np.random.default_rng(0).random((13_300, 4)).tolist()
    names = ("x_px", "y_px", "confidence", "diameter_um")
    objects = [dict(zip(names, row, strict=True), kind="free_bead") for row in values]
    test_id, before = store.tests.begin(order()).id, sum(map(len, contents(store.folder).values()))
    field_id = store.fields.save_frame(test_id, "marker", frame(0, (1520, 2028)), OPTICS)
    store.fields.count(field_id, Findings({"objects": objects}, []))
    grown = sum(map(len, contents(store.folder).values())) - before
    assert grown < 2 * store.files.get(store.fields.of_test(test_id)[0].frame).size_bytes
