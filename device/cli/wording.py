"""Results as text for a terminal."""

from collections.abc import Mapping
from typing import Any

BAR_WIDTH = 30


def describe_analysis(record: Mapping[str, Any]) -> str:
    name = record["file"].encode(errors="replace").decode()  # a name need not be valid UTF-8
    if record["status"] != "ok":
        return f"{name}: {record['status']}: {record['reason']['message']}"
    return f"{name}: {describe_profile(record['summary'])}\n  Research use only."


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
