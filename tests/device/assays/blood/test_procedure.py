from dataclasses import replace

import pytest

from calibration.errors import CodedError
from device.assays.blood.limits import BloodLimits
from device.assays.blood.procedure import PROCEDURE
from device.assays.blood.results import BloodCell, BloodField, BloodSettings
from device.assays.blood.summary import summarise
from device.assays.blood.wording import WORDING
from device.assays.procedure import Pooled
from device.workflow.limits import with_limit

LIMITS = BloodLimits()
SHEET = {"count_m_per_ul": 4.5, "haemoglobin_g_dl": 13.5, "mcv_fl": 90.0}


def field(cells=4500, mcv_fl=90.0, mch_pg=30.0, rdw_percent=13.0, withheld=None):
    """On 10 mm² at the usual dilution, 4,500 cells are 4.5 million in a microlitre."""
    objects = (BloodCell(0, 0, mcv_fl, mch_pg, True),) * cells
    return BloodField(1000, 10, objects, cells, 0, 0, withheld, mcv_fl, mch_pg, rdw_percent, 1, {})


def slide(*fields, **gains):
    return Pooled(fields, summarise(fields, BloodSettings(100, 1000, gains)))


def result(group, *fields, limits=LIMITS):
    return PROCEDURE.outcome({"sample": slide(*fields)}, limits, {"patient_group": group})


def test_whole_blood_follows_from_the_chamber_and_the_dilution():
    summary = slide(field(4000, 80, 28, 12), field(5000, 89, 31.6, 15)).summary
    assert summary["cells_per_ul"] == 4.5e6
    assert summary["cells_per_ul_interval"] == [4.407e6, 4.593e6]
    assert (summary["mcv_fl"], summary["mch_pg"], summary["haemoglobin_g_dl"]) == (85, 30, 13.5)
    assert summary["rdw_percent"] == 13.75


@pytest.mark.parametrize(
    ("group", "flag", "span"),
    [("man", "Low", "14.0 to 17.0"), ("woman", "", "12.0 to 16.0"), ("other", "", "")],
)
def test_a_result_stands_beside_the_range_of_the_patients_group(group, flag, span):
    issued = result(group, field())
    haemoglobin = WORDING.figures(issued)[0]
    assert (haemoglobin.value, haemoglobin.flag, haemoglobin.range) == ("13.5 g/dL", flag, span)
    assert haemoglobin.interval == "±0.4"
    assert WORDING.columns(issued)["haemoglobin_g_dl_flag"] == (flag.lower() or None)
    assert WORDING.notes(issued)[0].endswith("Not compared with an analyser.")


@pytest.mark.parametrize(
    ("cells", "read_g_dl", "code"),
    [(2000, 13.9, None), (2000, 14.1, "too_close_to_call"), (2000, 14.3, None), (6000, 14, None)],
)
def test_few_cells_just_within_the_range_cannot_rule_out_anaemia(cells, read_g_dl, code):
    one = replace(field(cells, mch_pg=read_g_dl * 2), area_mm2=cells / 500)
    issued = result("man", one)
    assert (issued.reason and issued.reason.code) == code
    assert bool(issued.slides) == (code is None)


def test_a_site_sets_its_own_ranges_but_not_upside_down():
    limits = with_limit(LIMITS, "woman_count_lowest", "4.6")
    assert WORDING.figures(result("woman", field(), limits=limits))[1].flag == "Low"
    with pytest.raises(CodedError, match=r"Woman: lowest Hb.*Woman: highest Hb"):
        with_limit(LIMITS, "woman_hb_lowest", "17")


@pytest.mark.parametrize(
    ("other", "code"),
    [
        (field(4650, 92, 31), None),
        (field(5100), "fields_disagree"),
        (field(mch_pg=26), "fields_disagree"),
        (field(withheld="fringes_altered"), "fringes_altered"),
    ],
)
def test_fields_that_disagree_are_not_pooled(other, code):
    reason = PROCEDURE.slide_fault("sample", slide(field(), other), LIMITS)
    assert (reason and reason.code) == code


def test_a_calibrator_corrects_a_shallow_chamber_but_not_chance():
    gains = PROCEDURE.calibrator.gains(slide(field(4050, 93.75, 31.25)).summary, SHEET)
    assert gains == {"cells_per_ul": 1.1111, "mcv_fl": 0.96, "mch_pg": 0.96, "fringe_strength": 1}
    assert slide(field(4050), **gains).summary["cells_per_ul"] == 4.5e6
    assert PROCEDURE.calibrator.gains(slide(field(4420)).summary, SHEET)["cells_per_ul"] == 1


def test_a_calibrator_far_from_its_sheet_is_not_accepted():
    accepted = PROCEDURE.accepted("calibrator", LIMITS, SHEET)
    assert accepted["cells_per_ul"] == [3.825e6, 5.175e6]
    assert accepted["mch_pg"] == [25.5, 34.5]


def test_no_sample_passes_as_both_controls():
    low, normal = (PROCEDURE.accepted(one.kind, LIMITS, {}) for one in PROCEDURE.controls)
    assert low["haemoglobin_g_dl"][1] < normal["haemoglobin_g_dl"][0]
