"""The last step of a restore onto a spare, which the daemon completes after a power cut."""

import shutil
from pathlib import Path

from calibration.publishing import sync
from device.records.database import DATABASE, JOURNAL
from device.records.durable import PARTIAL
from device.records.files import FILES
from device.records.secret_file import SECRETS
from device.records.site_folders import SITE_FOLDERS

STAGE = "restore"
READY = "restore.ready"  # a whole data folder, checked and synced


def move_in(folder: Path) -> None:
    """Call with the folder locked. It puts a whole restore in place, and removes half of one."""
    shutil.rmtree(folder / (STAGE + PARTIAL), ignore_errors=True)
    ready = folder / READY
    if (ready / DATABASE).exists():
        for name in (FILES, SECRETS, *SITE_FOLDERS):
            if (ready / name).exists():
                (ready / name).replace(folder / name)
        (folder / JOURNAL).unlink(missing_ok=True)  # the blank database's
        sync(folder)
        (ready / DATABASE).replace(folder / DATABASE)
        sync(folder)
    shutil.rmtree(ready, ignore_errors=True)
