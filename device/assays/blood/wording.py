"""A blood result's figures, histogram, columns and FCS events."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from device import faults
from device.assays.blood.ranges import CONTROLS, PATIENT_GROUPS
from device.assays.figures import Columns, Figure, Histogram, Measure, Row, Wording, binned, flags
from device.language import tr, translatable
from device.records.entries import Result, Slide

if TYPE_CHECKING:
    from device.assays.blood.results import BloodSummary

MEASURES = (
    Measure("haemoglobin_g_dl", "haemoglobin_interval", translatable("Haemoglobin"), " g/dL"),
    Measure("cells_per_ul", "cells_per_ul_interval", translatable("Red cells"), " M/µL", 1e-6, 2),
    Measure("mcv_fl", "mcv_interval", translatable("MCV"), " fL"),
    Measure("mch_pg", "mch_interval", translatable("MCH"), " pg"),
    Measure("rdw_percent", "rdw_interval", translatable("RDW"), "%"),
)
VOLUME_EDGES_FL = range(40, 150, 10)


def figures(result: Result) -> list[Figure]:
    summary = result.slides["sample"]
    rows = [one.figure(summary, result) for one in MEASURES if summary.get(one.key) is not None]
    if len(rows) == len(MEASURES):  # a small screen has room for no more, so the notes say it
        return rows
    return [*rows, Figure(tr("Cells"), str(summary["cells"]))]


def notes(result: Result) -> list[str]:
    summary, lines = result.slides["sample"], []
    if summary["indices_reason"]:
        known = faults.fault(summary["indices_reason"]["code"])
        lines.append(f"{tr(known.cause)} {tr(known.action)}")
    ranges = [
        tr("Reference ranges: {}.").format(tr(group.title))
        for group in PATIENT_GROUPS
        if summary.get("patient_group") == group.name
    ]
    # They share a note, since the result's page has room for only one.
    lines.append(" ".join([*ranges, tr("Not compared with an analyser.")]))
    if "dilution" in summary:
        text = tr("{cells} cells; dilution 1 in {dilution:g}; chamber {chamber_depth_um:g} µm.")
        lines.append(text.format(**summary))
    if not summary["calibrated"]:
        lines.append(tr("Read without a calibrator's gains."))
    return lines


def histogram(
    slides: Mapping[Slide, "BloodSummary"], objects: Callable[[Slide], Iterable[Row]]
) -> Histogram | None:
    if slides["sample"]["mcv_fl"] is None:
        return None
    volumes_fl = [cell["volume_fl"] for cell in objects("sample") if cell["measured"]]
    return binned(tr("Volume, fL"), volumes_fl, VOLUME_EDGES_FL)


def columns(result: Result | None) -> Columns:
    summary = result.slides.get("sample", {}) if result else {}
    flagged = flags(result) if result else {}
    row: Columns = {"cells": summary.get("cells"), "patient_group": summary.get("patient_group")}
    for measure in MEASURES:
        row |= measure.columns(summary) | {f"{measure.key}_flag": flagged.get(measure.key)}
    return row


WORDING: "Wording[BloodSummary]" = Wording(
    name=translatable("Blood"),
    title=translatable("Blood count"),
    controls={
        "calibrator": translatable("Calibrator"),
        **{one.name: one.title for one in CONTROLS},
    },
    figures=figures,
    histogram=histogram,
    columns=columns,
    fcs_channels=("volume_fl", "haemoglobin_pg", "measured", "x_px", "y_px", "field"),
    fcs_events=lambda objects, *_: objects,
    thumbnails=translatable("red cells from small to large, refocused"),
    notes=notes,
)
