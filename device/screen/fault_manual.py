"""The manual's list of faults: `python -m device.screen.fault_manual > docs/faults.md`."""

from device import faults

INTRODUCTION = """\
# Faults

The screen, the commands and the reports all use these words. With `--json`, the code is
`reason.code`. This page is made from `device/faults/` by
`python -m device.screen.fault_manual > docs/faults.md`.
"""


def manual() -> str:
    lines = [INTRODUCTION]
    for area, entries in sorted(faults.areas().items()):
        lines += [f"## {area.replace('_', ' ').capitalize()}", ""]
        lines += ["| Cause | What to do | Code |", "|---|---|---|"]
        for fault in entries:
            cells = (fault.cause, fault.action, f"`{fault.code}`")
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(manual(), end="")
