"""A record in words, for the reports and the commands."""

from collections.abc import Mapping, Sequence
from typing import Any

from device.records.entries import Record, Result

RESEARCH_USE = "For research use only. Not for diagnosis."

OUTCOMES = {
    "elevated": "Elevated",
    "not_elevated": "Not elevated",
    "indeterminate": "Indeterminate",
    "measured": "Measured",
    "passed": "Control passed",
    "failed": "Control failed",
    "insufficient_cells": "No result: too few cells",
    "invalid": "No result: invalid",
    "interrupted": "No result: interrupted",
    "running": "In progress",
}
KINDS = {
    "specimen": "Specimen",
    "positive_control": "Positive control",
    "negative_control": "Negative control",
    "reference_control": "Reference control",
}
SLIDES = {"control": "IgG control", "marker": "Marker", "sample": "Sample"}

# By the summary's key: name, interval's key, factor, decimals, unit. MCH leads.
_MEASURES = {
    "positive_fraction": ("Positive cells", "positive_interval", 100, 1, "%"),
    "mch_pg": ("MCH", "mch_interval", 1, 1, " pg"),
    "mcv_fl": ("MCV, estimate", "mcv_interval", 1, 1, " fL"),
    "rdw_percent": ("RDW, estimate", "rdw_interval", 1, 1, "%"),
    "cells_per_ul": ("Count", "cells_per_ul_interval", 1e-6, 2, " million/µL"),
}


def headline(record: Record) -> str:
    words = OUTCOMES[record.outcome]
    return f"VOID (was: {words})" if record.void else words


def kind_text(record: Record) -> str:
    kind = KINDS[record.order.kind]
    return f"SIMULATED {kind.lower()}" if record.simulated else kind


def started_text(record: Record) -> str:
    local = record.started.astimezone().strftime("%Y-%m-%d %H:%M %Z")
    return local if record.clock_trusted else f"{local} (clock not trusted)"


def figures(result: Result) -> list[tuple[str, str]]:
    """Each figure's name, and its value with the 95% interval in brackets."""
    rows = []
    for slide, summary in sorted(result.slides.items(), reverse=True):
        prefix = "" if slide == "sample" else f"{SLIDES[slide]}: "
        for key, (name, interval, factor, decimals, unit) in _MEASURES.items():
            if summary.get(key) is not None:
                value = f"{summary[key] * factor:.{decimals}f}{unit}"
                text = f"{value} ({_span(summary[interval], key)})"
                rows.append((prefix + name.lower() if prefix else name, text))
        rows.append((f"{prefix}cells" if prefix else "Cells", _cells(summary)))
    if result.difference is not None and result.difference_interval:
        low, high = (100 * limit for limit in result.difference_interval)
        text = f"{100 * result.difference:+.1f} points ({low:+.1f} to {high:+.1f})"
        rows.append(("Marker minus control", text))
    if result.margin is not None and result.slides:
        rows.append(("Site's margin", f"{100 * result.margin:g} points"))
    for key, limits in result.accepted.items():
        name, *_, unit = _MEASURES[key]
        rows.append((f"Accepted: {name.split(',')[0]}", _span(limits, key) + unit))
    return rows


def notes(result: Result) -> list[str]:
    """What a reader must know beside the figures."""
    lines = [result.reason.message] if result.reason else []
    for summary in result.slides.values():
        if summary.get("indices_reason"):
            lines.append(summary["indices_reason"]["message"])
        if summary.get("mcv_fl") is not None:
            lines.append(
                "MCV and RDW assume a fixed haemoglobin concentration and are wrong for"
                f" hypochromic cells (index step {summary['index_step']:g}; refraction increment"
                f" {summary['alpha_um3_per_pg']:g} µm³/pg)."
            )
    return lines


def _span(limits: Sequence[float], key: str) -> str:
    _, _, factor, decimals, _ = _MEASURES[key]
    return " to ".join(f"{limit * factor:.{decimals}f}" for limit in limits)


def _cells(summary: Mapping[str, Any]) -> str:
    measured = summary.get("measured_cells")
    return (
        f"{summary['cells']}, of which {measured} measured" if measured else str(summary["cells"])
    )
