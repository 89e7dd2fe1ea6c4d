"""A slide's cells as an FCS 3.1 list, for flow cytometry software."""

import io
import math
from collections.abc import Mapping
from typing import Any

import flowio

from device.records.entries import Record, Slide
from device.reports.wording import RESEARCH_USE, headline, kind_text
from models.labels import CELL_LABELS

NOT_MEASURED = -1.0  # readers differ in what they make of NaN

_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"  # strftime's follow the locale
_CHANNELS = {
    "beads": ("beads", "confidence", "x_px", "y_px", "field"),
    "red-cells": (
        *("haemoglobin_pg", "volume_fl", "area_um2", "circularity"),
        *("measured", "on_border", "overlapping", "x_px", "y_px", "field"),
    ),
}


def slide_fcs(record: Record, document: Mapping[str, Any], slide: Slide) -> bytes | None:
    """`document` is the test's whole JSON. None where the slide has no cells."""
    cells = [
        found | {"field": number}
        for number, field in enumerate(document["fields"], 1)
        if field["slide"] == slide
        for found in field.get("objects", ())
    ]
    if record.order.assay == "beads":
        cells = [
            cell | {"beads": CELL_LABELS.index(cell["label"])}
            for cell in cells
            if cell["label"] in CELL_LABELS
        ]
    if not cells:
        return None
    channels = _CHANNELS[record.order.assay]
    if not document["slides"][slide].get("measured_cells", True):  # the indices were withheld
        cells = [
            cell | {"haemoglobin_pg": None, "volume_fl": None, "measured": 0} for cell in cells
        ]
    events = [
        NOT_MEASURED if cell[name] is None else float(cell[name])
        for cell in cells
        for name in channels
    ]
    ranges = {
        f"p{index + 1}r": str(max(1, math.floor(max(events[index :: len(channels)])) + 1))
        for index in range(len(channels))
    }
    content = io.BytesIO()
    keywords = _keywords(record, document["device"], slide)
    flowio.create_fcs(content, events, channels, metadata_dict=ranges | keywords)
    return content.getvalue() + b"00000000"  # the standard's way to say that there is no CRC


def _keywords(record: Record, serial: str, slide: Slide) -> dict[str, str]:
    started, order = record.started, record.order
    keywords = {
        "cyt": f"Holocyte {record.software}",
        "cytsn": serial,
        "date": f"{started.day:02d}-{_MONTHS.split()[started.month - 1]}-{started.year}",
        "btim": f"{started:%H:%M:%S}",
        "smno": order.specimen_id,
        "op": order.operator,
        "com": RESEARCH_USE,
        "holocyte_test": record.name,
        "holocyte_kind": kind_text(record),
        "holocyte_slide": slide,
        "holocyte_marker": "IgG" if slide == "control" else order.marker,
        "holocyte_lot": order.lot,
        "holocyte_outcome": headline(record),
        "holocyte_model": order.model.get("sha256"),
    }
    # No value may be empty, or begin with the delimiter.
    return {key: f" {text}" if text[0] == "/" else text for key, text in keywords.items() if text}
