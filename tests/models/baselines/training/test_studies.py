"""The commands, end to end, on a user's files and with a narrow VGG."""

import numpy as np
import pytest
import tifffile

from device.learning.site_models import install
from device.records.store import Store
from device.studies.beads import baselines, features, tasks, vgg_set
from device.studies.cache import Cache
from device.studies.red_cells import maps as red_cell_maps
from models.card import load_set
from tests.models.baselines.training.narrow_vgg import save_narrow_vgg

OPTICS = ("--wavelength-nm", 420, "--pixel-um", 2.24, "--distance-um", 1000)


@pytest.fixture
def backbone(tmp_path):
    save_narrow_vgg(tmp_path / "vgg")
    return "--backbone", tmp_path / "vgg"


@pytest.fixture
def slides(holocyte, tmp_path):
    folder = tmp_path / "slides"
    holocyte("simulate", "--out", folder, "--frames", 6, "--size", 300, 300, "--cells", 14, *OPTICS)
    return folder


def test_the_bead_study_scores_every_method_on_a_users_labels_and_resumes(
    holocyte, tmp_path, backbone, slides, monkeypatch
):
    monkeypatch.setitem(tasks.EFFORTS, "quick", tasks.Effort(0, (0, 0), 5, 1, 4, 20, 5))
    words = ("study", "beads", "--quick", "--labels", slides / "truth.csv", "--out", tmp_path)
    words += ("--splits", 1)
    status, results = holocyte(*words, *backbone, *OPTICS)
    assert status == 0
    scored = {(result["method"], result["task"]): result for result in results}
    assert len(scored) == len(results) == 4 * (2 * 5 + 2)
    assert len({np.sum(one["confusion"]) for one in results if one["task"] == "NB"}) == 1
    assert {(one["splits"], one["accuracy_sd"]) for one in results} == {(1, None)}
    assert scored["ours", "N/P"]["accuracy"] > 0.7
    assert scored["vgg-pca-mlp", "NB"]["backbone"] == "VGG16"
    report = (tmp_path / "beads-quick.html").read_text()
    assert report.count("<img") == report.count('src="data:image/png') >= 4

    monkeypatch.delattr(features, "run_on_crops")
    monkeypatch.delattr(baselines, "fit_pca")
    monkeypatch.delattr(baselines, "cnn_probabilities")
    _, again = holocyte(*words, *backbone, *OPTICS)
    assert [one["confusion"] for one in again] == [one["confusion"] for one in results]


def test_the_red_cell_study_scores_every_method_on_a_users_maps_of_another_pitch(
    holocyte, tmp_path, backbone, monkeypatch
):
    effort = red_cell_maps.Effort(3, 256, (3, 3), 1)
    monkeypatch.setitem(red_cell_maps.EFFORTS, "quick", effort)
    maps = tmp_path / "maps"
    maps.mkdir()
    for index, sample in enumerate(red_cell_maps.simulated_maps(Cache(tmp_path), 0, effort)):
        for name, image in zip((f"{index}", f"{index}_mask"), sample.read(), strict=True):
            tifffile.imwrite(maps / f"{name}.tif", image[::2, ::2])
    status, results = holocyte(
        *("study", "red-cells", "--quick", "--out", tmp_path, *backbone),
        *("--phase-maps", maps, "--masks", maps, "--wavelength-nm", 682, "--pixel-um", 0.3225),
    )
    assert status == 0
    dice = {result["method"]: result["dice"] for result in results}
    assert list(dice) == ["fcn-1", "fcn-2", "watershed", "morphological", "ours"]
    assert min(dice["watershed"], dice["morphological"], dice["ours"]) > 0.9
    assert (tmp_path / "red-cells-quick.html").read_text().count('src="data:image/png') == 2


def test_the_papers_model_set_analyses_and_retrains_like_any_other(
    holocyte, tmp_path, backbone, slides, monkeypatch
):
    monkeypatch.setattr(vgg_set, "QUICK", (6, 900.0))
    out, site = tmp_path / "trained", ("--data", tmp_path / "site")
    status, (trained,) = holocyte("train", "--quick", "--out", out, *backbone, *OPTICS)
    assert (status, trained["model"]["name"]) == (0, "vgg16-pca-mlp")

    frame = ("analyze", slides / "frames" / "0000.tif", "--assay", "beads", "--model", out)
    status, (result,) = holocyte(*frame, *OPTICS)
    assert (status, result["model"]) == (0, trained["model"])
    assert result["summary"]["cells"] > 5
    _, (result,) = holocyte(*frame, *OPTICS, "--wavelength-nm", 530)
    assert result["reason"]["code"] == "optics_out_of_range"

    more = tmp_path / "more"
    holocyte("simulate", "--out", more, "--frames", 10, "--size", 400, 400, "--cells", 25, *OPTICS)
    assert holocyte("label", "import", more / "truth.csv", *site, *OPTICS)[0] == 0
    with Store(site[1], create=True) as store:  # it is too small to answer the known frame
        install(store, load_set("beads", out), "Ana")
    _, (retrained,) = holocyte("retrain", *site)
    assert retrained["accuracy_after"] > 0.3


@pytest.mark.parametrize(
    "words",
    [
        ("study", "beads", "--pixel-um", 2),
        ("study", "red-cells", "--masks", "masks"),
        ("train", "--pixel-um", 2),
        ("train", "--assay", "red-cells", "--backbone", "vgg16"),
    ],
)
def test_an_option_that_would_be_ignored_is_wrong_usage(holocyte, tmp_path, words):
    assert holocyte(*words, "--out", tmp_path) == (2, [])
