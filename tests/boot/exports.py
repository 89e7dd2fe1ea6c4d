"""What the host finds in the exports and backups that it has copied off a stick."""

import csv
import subprocess
import sys

from device.reports.export_names import CHECKSUMS, INCOMPLETE, SUMMARY


def finished_exports(copy):
    """Each one's summary by its folder's name. Whatever claims to be finished must be whole."""
    summaries = {}
    for folder in copy.glob("*-export-*"):
        if (folder / CHECKSUMS).exists() and not (folder / INCOMPLETE).exists():
            subprocess.run(
                ["sha256sum", "--strict", "--quiet", "-c", CHECKSUMS], cwd=folder, check=True
            )
            lines = (folder / SUMMARY).read_text("utf-8-sig").splitlines()
            summaries[folder.name] = list(csv.DictReader(lines))
    return summaries


def sound_backups(copy):
    """The backups, once `holocyte verify` has passed each."""
    folders = sorted(copy.glob("*-backup*"))
    for folder in folders:
        subprocess.run([sys.executable, "-m", "device", "verify", "--data", folder], check=True)
    return folders
