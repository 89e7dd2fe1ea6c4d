"""Results as text for a terminal."""

from collections.abc import Mapping
from typing import Any

BAR_WIDTH = 30


def describe_analysis(record: Mapping[str, Any]) -> str:
    name = record["file"]
    if record["status"] != "ok":
        return f"{name}: {record['status']}: {record['reason']['message']}"
    describe = describe_profile if record["assay"] == "beads" else describe_indices
    return f"{name}: {describe(record['summary'])}\n  Research use only."


def describe_indices(summary: Mapping[str, Any]) -> str:
    cells = summary["cells"]
    lines = [f"{cells} red cell{'s' * (cells != 1)}, {summary['measured_cells']} measured"]
    if summary["indices_reason"]:
        lines.append(f"  No indices: {summary['indices_reason']['message']}")
    else:
        for key, unit in (("mch_pg", "pg"), ("mcv_fl", "fL"), ("rdw_percent", "%")):
            low, high = summary[f"{key[:3]}_interval"]
            value = f"{key[:3].upper()} {summary[key]:5.1f} {unit:<2}"
            lines.append(f"  {value} (95% interval {low:.1f} to {high:.1f})")
        lines.append("  MCV and RDW are estimates at a fixed haemoglobin concentration.")
    if "cells_per_ul" in summary:
        low, high = summary["cells_per_ul_interval"]
        count = f"{summary['cells_per_ul']:,.0f} cells/µL"
        lines.append(f"  {count} (95% interval {low:,.0f} to {high:,.0f})")
    return "\n".join(lines)


def describe_profile(summary: Mapping[str, Any]) -> str:
    cells = summary["cells"]
    if not cells:
        return "no cells"
    low, high = summary["positive_interval"]
    lines = [
        f"{cells} cell{'s' * (cells > 1)}, {summary['positive_fraction']:.1%} with 2 or more beads"
        f" (95% interval {low:.1%} to {high:.1%})",
        "  beads  cells",
    ]
    for label, count in summary["histogram"].items():
        lines.append(f"  {label:<5}{count:>7}  {'#' * round(BAR_WIDTH * count / cells)}".rstrip())
    return "\n".join(lines)
