"""Free space by removing frames that a backup is known to hold."""

from dataclasses import replace

from device.records.backup import Backup
from device.records.database import coded_faults
from device.records.destination import size_text
from device.records.errors import StoreError
from device.records.store import Store

_PRUNABLE = """
    NOT pruned AND kind IN ('frame', 'patches') AND sha256 NOT IN (
        WITH kept AS (
            SELECT frame, patches FROM fields LEFT JOIN analyses USING (id)
            WHERE id IN (SELECT field_id FROM current_labels)
            OR test_id NOT IN (SELECT id FROM results)
            UNION SELECT frame, patches FROM imports
        )
        SELECT frame FROM kept UNION SELECT patches FROM kept WHERE patches IS NOT NULL
    )
"""


def prune(store: Store, backup: Backup, by: str) -> Backup:
    """Frames with labelled cells and those of a running test stay, as does every record."""
    with store.database.transaction():
        files = [file for file in store.files.select(_PRUNABLE) if file.sha256 in backup.held]
        store.files.mark_pruned(file.sha256 for file in files)
        store.audit.log(by, "frames_pruned", f"{backup.folder.name}: {len(files)} files")
    # Going by what is on the card also removes what an interrupted run had only marked.
    with coded_faults():
        for path in store.files.on_card():
            if store.files.select("sha256 = ? AND pruned", path.stem):
                path.unlink(missing_ok=True)
        store.database.lay_ballast()
    return replace(backup, freed_bytes=sum(file.size_bytes for file in files))


def require_whole(backup: Backup) -> Backup:
    """A copy that lacks something is never reported as a success."""
    if backup.left_bytes:
        freed, left = size_text(backup.freed_bytes), size_text(backup.left_bytes)
        raise StoreError("archive_incomplete", f"{freed} freed, {left} did not fit")
    if backup.damaged:
        raise StoreError("backup_incomplete", f"{backup.damaged} left out")
    return backup
