import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tifffile

from device.cli.data_option import os_user
from device.learning.labels import labelled_frames
from device.learning.queue import cells_to_label
from device.records.store import Store
from tests.device.learning.sites import LARGE_BEADS, read_table, write_table
from tests.device.records.stocking import bead_field, bead_test, capture, order, refused


@pytest.fixture
def rows(labelled):
    """Ten objects well inside the first frame."""
    inside = [
        row | {"file": labelled / row["file"]}
        for row in read_table(labelled / "labels.csv")
        if all(20 < float(row[axis]) < 350 for axis in ("x_px", "y_px"))
    ]
    return inside[:10]


@pytest.fixture
def bring_in(holocyte, labelled, tmp_path):
    def run(rows, *options, data="data"):
        table = write_table(tmp_path / "table.csv", rows)
        options = options or LARGE_BEADS.options(labelled)
        return holocyte("label", "import", table, "--data", tmp_path / data, *options)

    return run


def held(data):
    with Store(data) as store:
        return [label for frame in labelled_frames(store) for label in frame.labels]


def test_bad_rows_are_named_and_the_good_ones_are_kept_under_the_users_name(
    bring_in, rows, tmp_path
):
    rows[1]["label"], rows[2]["x_px"], rows[3]["file"] = "many", 5000, "absent.tif"
    rows += [rows[4] | {"label": "0" if rows[4]["label"] != "0" else "1"}, rows[5]]
    status, (*bad, summary) = bring_in(rows)
    assert (status, summary["labels"]) == (1, 6)
    assert [record["lines"] for record in bad] == [[3], [4], [5], [6], [12]]
    for record, words in zip(bad, ("'many'", "outside", "absent.tif", "line 12"), strict=False):
        assert words in record["reason"]["message"]
    assert {label.by for label in held(tmp_path / "data")} == {os_user()}


def test_a_new_import_replaces_an_objects_label_until_it_is_withdrawn(
    bring_in, holocyte, rows, tmp_path
):
    bring_in(rows)
    bring_in([row | {"label": "3", "x_px": float(row["x_px"]) + 1} for row in rows[:4]])
    given = [row["label"] for row in rows]
    assert [label.label for label in held(tmp_path / "data")] == given[4:] + ["3"] * 4
    assert holocyte("label", "withdraw", 2, "--data", tmp_path / "data")[0] == 0
    assert [label.label for label in held(tmp_path / "data")] == given
    _, (listed,) = holocyte("label", "list", "--data", tmp_path / "data")
    assert [one["withdrawn"] for one in listed["imports"]] == [False, True]


def test_positions_in_a_colour_frame_are_those_of_the_file(bring_in, rows, tmp_path):
    bring_in(rows, "--wavelength-nm=420", "--pixel-um=2.24", data="mono")
    counts = tifffile.imread(rows[0]["file"])
    mosaic = np.zeros(np.multiply(counts.shape, 2), counts.dtype)
    mosaic[1::2, 1::2] = counts
    tifffile.imwrite(tmp_path / "raw.tif", mosaic)
    doubled = [
        row | {"file": "raw.tif"} | {axis: 2 * float(row[axis]) + 1 for axis in ("x_px", "y_px")}
        for row in rows
    ]
    bring_in(doubled, "--wavelength-nm=420", "--pixel-um=1.12", "--bayer=RGGB", data="colour")
    mono, colour = (
        [vars(one) | {"at": 0} for one in held(tmp_path / d)] for d in ("mono", "colour")
    )
    assert mono == colour != []


def test_an_export_is_imported_without_options_and_names_no_specimen(
    bring_in, holocyte, rows, tmp_path
):
    bring_in([row | {"specimen": "PATIENT-7"} for row in rows])
    _, (done,) = holocyte("label", "export", "--to", tmp_path / "out", "--data", tmp_path / "data")
    assert "PATIENT" not in next(tmp_path.glob("out/*/labels.csv")).read_text()
    for data in ("other", "data"):  # where it came from, it adds nothing
        assert holocyte("label", "import", done["file"], "--data", tmp_path / data)[0] == 0
        assert [label.label for label in held(tmp_path / data)] == [row["label"] for row in rows]


def test_missing_optics_are_wrong_usage_and_leave_no_folder(bring_in, rows, tmp_path):
    assert bring_in(rows, "--pixel-um=2.24")[0] == 2
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("simulated", [True, False])
def test_the_first_instrument_decides_the_kind_of_a_folder_that_an_import_made(imported, simulated):
    Store(imported, simulated=simulated).close()
    with refused("store_simulated" if simulated else "store_real"):
        Store(imported, simulated=not simulated)


@pytest.mark.usefixtures("other_drive")
def test_archiving_keeps_imported_frames_and_a_backup_restores_labels_and_model(
    holocyte, retrained, tmp_path
):
    stick, restored = tmp_path / "stick", tmp_path / "restored"
    assert holocyte("archive", "--to", stick, "--data", retrained)[1][0]["freed_bytes"] == 0
    assert holocyte("restore", stick, "--data", restored)[0] == 0
    assert holocyte("verify", "--data", restored)[0] == 0
    assert held(restored) == held(retrained)
    assert holocyte("model", "list", "--data", restored)[1][1]["active"]


def test_the_queue_offers_each_unlabelled_cell_once(tmp_path):
    with Store(tmp_path, simulated=True) as store:
        bead_test(store)
        store.tests.void(bead_test(store).id, "mixed up", "supervisor")
        offers = cells_to_label(store)
        assert len(set(offers)) == len(offers) == 80  # no free bead is offered
        store.fields.label(*offers[0][1:], "background", "Ana")
        assert set(cells_to_label(store)) == set(offers[1:])
        store.fields.label(*offers[0][1:], None, "Ana")
        assert set(cells_to_label(store)) == set(offers)


def test_the_queue_reads_on_past_many_objects_only_while_it_is_short(tmp_path, monkeypatch):
    with Store(tmp_path, simulated=True) as store:
        for _ in range(3):
            bead_test(store)
        assert len(cells_to_label(store)) == 6 * 40
        monkeypatch.setattr("device.learning.queue.ENOUGH_READ", 1)
        assert len(cells_to_label(store)) == 3 * 40


@pytest.mark.usefixtures("other_drive")
def test_the_queue_leaves_out_archived_frames_and_offers_a_shared_slide_once(holocyte, tmp_path):
    with Store(tmp_path / "data", simulated=True) as store:
        bead_test(store)
        assert holocyte("archive", "--to", tmp_path / "stick", "--data", store.folder)[0] == 0
        bead_test(store)
        store.fields.share(2, store.tests.begin(order(marker="EGFR")).id, "control")
        assert {offer[:2] for offer in cells_to_label(store)} == {(2, 3), (2, 4)}


def test_a_labellers_name_stays_text_in_an_export(holocyte, tmp_path):
    with Store(tmp_path / "data", simulated=True) as store:
        bead_test(store)
        store.fields.label(1, 3, "2", "=1+1")
    _, (done,) = holocyte("label", "export", "--to", tmp_path / "out", "--data", tmp_path / "data")
    with open(done["file"], encoding="utf-8-sig") as file:  # noqa: PTH123
        assert [(row["label"], row["by"]) for row in csv.DictReader(file)] == [("2", "'=1+1")]


@pytest.fixture
def cells(labelled):
    """The cells of the first frame."""
    rows = [row | {"file": labelled / row["file"]} for row in read_table(labelled / "labels.csv")]
    return [row for row in rows if row["file"] == rows[0]["file"] and row["kind"] == "cell"]


@pytest.mark.parametrize(
    ("moved", "swapped"),
    [
        (lambda x, y: (y, x), True),
        (lambda x, y: (378 - y, x), False),  # as a viewer that obeys EXIF shows it
        (lambda x, y: (x / 2, y / 2), False),
    ],
)
def test_points_that_miss_their_objects_are_refused_for_that(bring_in, cells, moved, swapped):
    for row in cells:
        row["x_px"], row["y_px"] = moved(float(row["x_px"]), float(row["y_px"]))
    status, (bad, summary) = bring_in(cells)
    assert (status, summary["labels"]) == (1, 0)
    assert "miss the objects" in bad["reason"]["message"]
    assert ("swapped" in bad["reason"]["message"]) == swapped


def test_background_may_be_labelled_on_empty_ground(bring_in, cells):
    ground = [cells[0] | {"x_px": 40, "y_px": y, "label": "bg"} for y in range(30, 330, 30)]
    assert bring_in(ground)[1][0]["labels"] == 10


def test_a_table_that_is_named_after_its_frame_needs_no_file_column(holocyte, cells, tmp_path):
    shutil.copy(cells[0]["file"], tmp_path / "a.tif")
    rows = [{name: row[name] for name in ("x_px", "y_px", "label")} for row in cells]
    words = ("--data", tmp_path / "data", "--wavelength-nm=420", "--pixel-um=2.24")
    assert holocyte("label", "import", write_table(tmp_path / "a.cells.csv", rows), *words)[0] == 0
    _, (refusal,) = holocyte("label", "import", write_table(tmp_path / "a.csv", rows), *words)
    assert "(no header has the columns file)" in refusal["reason"]["message"]


def test_each_page_of_a_stack_is_a_frame_of_its_own(bring_in, cells, tmp_path):
    counts = tifffile.imread(cells[0]["file"])
    tifffile.imwrite(tmp_path / "stack.tif", np.stack([counts, counts.T]))
    rows = [row | {"file": "stack.tif", "page": 1} for row in cells]
    rows += [row | {"page": 2, "x_px": row["y_px"], "y_px": row["x_px"]} for row in rows]
    status, (summary,) = bring_in(rows, "--wavelength-nm=420", "--pixel-um=2.24")
    assert (status, summary["frames"]) == (0, 2)


def test_an_import_leaves_the_cards_reserve_alone(bring_in, cells, monkeypatch, tmp_path):
    monkeypatch.setattr("device.records.room.RESERVE_BYTES", 10**15)
    status, (refusal,) = bring_in(cells)
    assert (status, refusal["reason"]["code"]) == (1, "no_room")
    assert not held(tmp_path / "data")


@pytest.mark.parametrize("archived", [True, False])
def test_a_frame_that_is_gone_blocks_neither_export_nor_retraining(
    archived, holocyte, imported, tmp_path
):
    with Store(imported) as store:
        frame = labelled_frames(store)[0]
        (imported / store.files.get(frame.field.frame).relative_path).unlink()
        if archived:
            store.files.mark_pruned([frame.field.frame])
    for words in (("label", "export", "--to", tmp_path / "out"), ("retrain",)):
        status, (record,) = holocyte(*words, "--data", imported)
        assert (status, record["left_out"]) == (0, len(frame.labels))


def test_the_queue_offers_the_least_certain_cell_first(tmp_path):
    analysed = bead_field((5, 5, 0, 0, 0))
    objects = [replace(one, confidence=0.6) if one.beads else one for one in analysed.objects]
    with Store(tmp_path, simulated=True) as store:
        test_id = store.tests.begin(order()).id
        capture(store, test_id, "marker", replace(analysed, objects=tuple(objects)))
        assert [offer.row for offer in cells_to_label(store)[:3]] == [5, 6, 7]
