import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from device.learning import retraining, site_models
from device.records.store import Store
from models.beads.backbone import RefocusBackbone
from models.beads.head import HEAD, Head, encode_head
from models.beads.retraining import cache
from models.card import amended, describe_set, load_set, write_set
from models.runner import Network
from models.versions import active_set, active_version, versions_folder
from tests.device.learning.sites import LARGE_BEADS, TEST_SIDE_UM, read_table, write_table
from tests.device.learning.trial import score
from tests.device.records.stocking import refused

KILLED_AT_RENAME = """
import os, pathlib, sys
from device.cli.main import main
rename = pathlib.Path.replace
def fatal(path, target):
    if target.name == sys.argv[1]:
        os.kill(os.getpid(), 9)
    return rename(path, target)
pathlib.Path.replace = fatal
main(sys.argv[2:])
"""


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unseen")
    LARGE_BEADS.write(folder, 2, 5, TEST_SIDE_UM)
    return folder


@pytest.fixture
def analyse(holocyte, unseen):
    def run(*options, frames="frames"):
        optics = LARGE_BEADS.options(unseen)
        return holocyte("analyze", unseen / frames, "--assay=beads", *optics, *options)[1]

    return run


@pytest.fixture
def learn(holocyte, labelled, tmp_path):
    """Import these rows into a fresh folder, and retrain."""

    def run(rows):
        table = write_table(tmp_path / "t.csv", [r | {"file": labelled / r["file"]} for r in rows])
        options = LARGE_BEADS.options(labelled)
        assert holocyte("label", "import", table, "--data", tmp_path / "data", *options)[0] == 0
        status, (record,) = holocyte("retrain", "--data", tmp_path / "data")
        assert status == (not record["accepted"])
        return record

    return run


def test_a_site_model_halves_the_error_on_unseen_frames(analyse, retrained, unseen):
    records = analyse("--data", retrained)
    before, after = (score(one, unseen, LARGE_BEADS, TEST_SIDE_UM) for one in (analyse(), records))
    assert after["error"] <= before["error"] / 2
    assert after["refused"] == 0
    assert records[0]["model"]["name"] == "site-1"
    assert records[0]["model"]["sha256"] != load_set("beads").identity["sha256"]


@pytest.mark.xfail(strict=True, reason="17% too many are counted: see docs/learning.md")
def test_a_site_model_still_counts_free_beads(analyse, retrained, unseen):
    after = score(analyse("--data", retrained), unseen, LARGE_BEADS, TEST_SIDE_UM)
    assert after["free_beads_found"] == pytest.approx(1, abs=0.15)


def test_labels_of_cells_alone_leave_the_background_known(
    analyse, labelled, learn, tmp_path, unseen
):
    record = learn([row for row in read_table(labelled / "labels.csv") if row["kind"] == "cell"])
    assert record["accepted"]
    assert record["accuracy_after"] > record["accuracy_before"]
    after = score(analyse("--data", tmp_path / "data"), unseen, LARGE_BEADS, TEST_SIDE_UM)
    assert after["false_cells"] <= 0.04 * after["cells"]
    assert after["free_beads_found"] == pytest.approx(1, abs=0.15)


def test_shuffled_labels_are_refused_and_the_factory_model_stays(labelled, learn, tmp_path):
    rows = read_table(labelled / "labels.csv")
    labels = np.random.default_rng(0).permutation([row["label"] for row in rows])
    record = learn([row | {"label": label} for row, label in zip(rows, labels, strict=True)])
    assert record["reason"]["code"] == "labels_not_learnt"
    assert active_set(tmp_path / "data", "beads") == load_set("beads")


def test_too_few_labels_are_refused_without_figures(labelled, learn):
    record = learn(read_table(labelled / "labels.csv")[:40])
    assert (record["reason"]["code"], record["accuracy_after"]) == ("too_few_labels", None)


def test_the_same_labels_again_are_no_gain_and_run_no_backbone(holocyte, retrained, monkeypatch):
    monkeypatch.delattr(cache.FeatureCache, "_extract")
    status, (record,) = holocyte("retrain", "--data", retrained)
    assert (status, record["reason"]["code"]) == (1, "model_not_better")
    assert record["confusion_before"] == record["confusion_after"]


def test_a_damaged_or_missing_cache_is_rebuilt_to_the_same_model(holocyte, imported, retrained):
    first, second, *_ = imported.glob("cache/*/*")
    content = bytearray(first.read_bytes())
    content[len(content) // 2] ^= 0xFF
    first.write_bytes(content)
    second.unlink()
    assert (
        holocyte("retrain", "--data", imported)[1][0]["model"]
        == active_set(retrained, "beads").identity
    )


def test_another_backbone_gets_features_of_its_own(holocyte, imported, tmp_path):
    factory = load_set("beads")
    other = amended(factory, {"classifier.tflite": factory.files["classifier.tflite"] + bytes(16)})
    write_set(other, tmp_path / "other")
    (old,) = imported.glob("cache/*")
    assert holocyte("retrain", "--model", tmp_path / "other", "--data", imported)[0] == 0
    assert holocyte("retrain", "--data", imported)[1][0]["reason"]["code"] == "model_not_better"
    (new,) = imported.glob("cache/*")
    assert new != old


def test_rollback_is_one_audited_step_and_can_be_undone(analyse, holocyte, retrained):
    assert holocyte("model", "rollback", "--data", retrained)[1][0]["version"] == 0
    one = "frames/0000.tif"
    assert analyse("--data", retrained, frames=one) == analyse(frames=one)
    status, (record,) = holocyte("model", "rollback", "--data", retrained)
    assert (status, record["reason"]["code"]) == (1, "no_such_model")
    assert holocyte("model", "rollback", "--to=1", "--data", retrained)[0] == 0
    assert [row["active"] for row in holocyte("model", "list", "--data", retrained)[1]] == [0, 1]
    with Store(retrained) as store:
        entries = [entry for entry in store.audit.entries() if entry.action == "model_changed"]
    assert [entry.subject for entry in entries] == ["1", "0", "1"]


def test_a_damaged_site_model_gives_no_result_and_can_be_rolled_back(analyse, holocyte, retrained):
    (versions_folder(retrained, "beads") / "0001/head.npz").unlink()
    assert analyse("--data", retrained)[0]["reason"]["code"] == "model_damaged"
    assert holocyte("model", "list", "--data", retrained)[1][1]["damaged"]
    assert holocyte("model", "rollback", "--data", retrained)[1][0]["version"] == 0


def test_a_model_is_installed_from_another_device(holocyte, retrained, tmp_path):
    folder = shutil.copytree(versions_folder(retrained, "beads") / "0001", tmp_path / "carried")
    assert holocyte("model", "install", folder, "--data", tmp_path / "fresh")[0] == 0
    assert (
        active_set(tmp_path / "fresh", "beads").identity == active_set(retrained, "beads").identity
    )


def test_installing_a_model_mends_a_damaged_record_of_the_active_one(holocyte, retrained):
    (versions_folder(retrained, "beads") / "active").unlink()
    (versions_folder(retrained, "beads") / "active").write_bytes(bytes(2))
    folder = versions_folder(retrained, "beads") / "0001"
    assert holocyte("model", "install", folder, "--data", retrained)[1][0]["version"] == 2
    assert holocyte("model", "rollback", "--data", retrained)[1][0]["version"] == 0


@pytest.mark.parametrize("renamed", ["0001", "active"])
def test_a_kill_leaves_the_old_model_active_and_the_folder_sound(holocyte, imported, renamed):
    command = [sys.executable, "-c", KILLED_AT_RENAME, renamed, "retrain", f"--data={imported}"]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    assert active_version(imported, "beads") == 0
    assert holocyte("verify", "--data", imported)[0] == 0
    with Store(imported) as store:
        site_models.install(store, load_set("beads"), "Ana")  # the lock died with its holder
    assert active_version(imported, "beads") > 0


def test_the_model_cannot_be_changed_while_it_is_being_compared(retrained):
    with Store(retrained) as store, refused("retraining_busy"):
        retraining.retrain(
            store, "Ana", lambda fraction: site_models.roll_back(store, "beads", "Ben")
        )
    assert active_version(retrained, "beads") == 1


def test_a_backbone_that_cuts_its_own_crops_is_retrained_from_the_stored_frames(
    analyse, holocyte, imported, monkeypatch, tmp_path, unseen
):
    class Foreign:
        views = 1

        def __init__(self, model_set):
            own = RefocusBackbone(Network(model_set.files["backbone.tflite"]))
            self.cut, self.features = own.cut, own.features

    monkeypatch.setattr("models.baselines.vgg_backbone.VggBackbone", Foreign)
    factory = load_set("beads")
    files = {name: factory.files[name] for name in factory.files if name.endswith(".tflite")}
    files["backbone.tflite"] = files["classifier.tflite"] + bytes(16)
    files[HEAD] = encode_head(Head(((np.zeros((192, 6), "f4"), np.eye(6, dtype="f4")[0]),)))
    facts = {
        name: factory.card[name] for name in ("name", "assay", "trained_on", "optics", "generation")
    }
    backbone = {"kind": "foreign", "files": ["backbone.tflite"]}
    write_set(describe_set(files, **facts, backbone=backbone), tmp_path / "foreign")
    with Store(imported) as store:  # the command would refuse its answer to the known frame
        site_models.install(store, load_set("beads", tmp_path / "foreign"), "Ana")
    (record,) = analyse("--data", imported, frames="frames/0000.tif")
    assert {found["label"] for found in record["objects"] if found["kind"] != "free_bead"} == {
        "0"
    }  # as its head says

    assert holocyte("retrain", "--data", imported)[0] == 0
    after = score(analyse("--data", imported), unseen, LARGE_BEADS, TEST_SIDE_UM)
    assert after["error"] < 0.25
    assert after["false_cells"] <= 0.1 * after["cells"]


def test_labels_that_count_from_one_are_refused(labelled, learn):
    rows = [row for row in read_table(labelled / "labels.csv") if row["kind"] == "cell"]
    record = learn([row | {"label": int(row["beads"]) + 1} for row in rows])
    assert record["reason"]["code"] == "labels_from_one"
