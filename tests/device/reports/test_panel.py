"""What is added to a test after its result must show in every file of an export."""

import csv
import io
import json

import flowio
import pypdf
import pytest

from device.records.specimens import correct_id, skip_waiting, specimen_of
from device.reports.export import export
from device.reports.panel import panel_pdf
from tests.device.records.stocking import bead_test, control_test, red_cell_test

MARKERS = ("HER2", "EpCAM", "EGFR")


def pages_of(content):
    return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages]


def marker_test(store, marker, markers=MARKERS, outcome="elevated", specimen_id="PP-2001"):
    ordered = {"specimen": 2, "markers": markers, "controls": (1,), "lot_expires": "2027-06-30"}
    bead_test(store, specimen_id, outcome, marker=marker, **ordered)


def panel(store, test_id=2):
    return pages_of(panel_pdf(store, specimen_of(store, store.tests.get(test_id))))


@pytest.fixture
def specimen(store):
    store.site.put("site_name", "Kisoro clinic", "Supervisor")
    control_test(store)
    marker_test(store, "HER2")
    marker_test(store, "EpCAM", outcome="not_elevated")
    return specimen_of(store, store.tests.get(2))


def test_the_panel_shows_every_ordered_marker_with_its_controls_and_lot(store, specimen):
    (text,) = panel(store)
    expected = ("Kisoro clinic", "PP-2001", "HER2 Elevated", "EpCAM Not elevated", "Signature")
    for words in (*expected, "EGFR Not run yet", "NOT COMPLETE", "L7, expires 2027-06-30"):
        assert words in text
    assert text.count("T000001 Positive control") == text.count("Control passed") == 2
    skip_waiting(store, specimen, "Too little specimen", "Op 1")
    (text,) = panel(store)
    assert "Too little specimen" in text and "NOT COMPLETE" not in text


def test_a_voided_marker_shows_no_figure_on_the_panel(store, specimen):
    store.tests.void(2, "Wrong beads", "Supervisor")
    (text,) = panel(store)
    assert "VOID" in text and "Wrong beads" in text and "75.0%" not in text


def test_a_long_panel_goes_on_to_more_pages_and_is_signed_once(store):
    control_test(store)
    markers = [f"CD{number}" for number in range(7)]
    for marker in markers:
        marker_test(store, marker, markers)
    pages = panel(store)
    assert len(pages) > 1 and all("PP-2001" in page for page in pages)
    assert ["Signature" in page for page in pages] == [False] * (len(pages) - 1) + [True]
    assert all(f"{marker} Elevated" in "".join(pages) for marker in markers)


def test_a_specimen_without_markers_has_a_panel_too(store):
    (text,) = panel(store, red_cell_test(store).id)
    assert "MCH" in text and "Not recorded" in text


def test_a_doubt_and_a_corrected_id_are_in_every_file(store, specimen, tmp_path):
    correct_id(store, specimen, "PP-2010", "Misread", "Supervisor")
    store.tests.note([2, 3], "control_voided", "Supervisor", other=1)
    folder = export(store, tmp_path, [2, 3]).folder
    assert [path.name for path in folder.glob("*panel*")] == ["T000002-panel.pdf"]
    for name in ("T000002-panel.pdf", "T000003-specimen.pdf"):
        (text,) = pages_of((folder / name).read_bytes())
        for words in ("Specimen ID PP-2010", "from PP-2001", "IN DOUBT", "control T000001 was"):
            assert words in text
    document = json.loads((folder / "T000003-specimen.json").read_text())
    with (folder / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        _, row = csv.DictReader(file)
    for test in (document, row):
        assert (test["specimen_id"], test["original_specimen_id"]) == ("PP-2010", "PP-2001")
    assert (document["controls"], document["doubts"][0]["test"]) == ([1], 1)
    assert (row["controls"], row["doubt"]) == ("T000001", "control_voided T000001")
    keywords = flowio.FlowData(str(folder / "T000003-specimen-marker.fcs")).text
    assert (keywords["smno"], keywords["holocyte_outcome"]) == ("PP-2010", "IN DOUBT: Not elevated")


def test_a_measurements_panel_explains_its_figures_as_its_report_does(store):
    record = red_cell_test(store, index_step=0.062)
    (text,) = panel(store, record.id)
    assert "* At an index step of 0.062" in text
