"""Exports, backups and the USB stick."""

from device.faults.fault import Fault

FAULTS = (
    Fault("usb_missing", "No USB stick was found.", "Insert a FAT32 or exFAT stick and try again."),
    Fault(
        "usb_removed",
        "The stick was removed too early, so the copy is not complete.",
        "Insert it and try again. Nothing was lost on the device.",
    ),
    Fault(
        "drive_full",
        "There is not enough space on the stick or drive.",
        "Use another, or delete files from it on a computer.",
    ),
    Fault(
        "drive_file_limit",
        "A file is larger than this stick's format allows.",
        "Use a stick that is formatted as exFAT.",
    ),
    Fault(
        "drive_read_only",
        "The stick or folder is read-only.",
        "Switch off its write protection, or use another.",
    ),
    Fault(
        "drive_failed",
        "Writing to the stick or folder failed, so the copy is not complete.",
        "Check that it is still there and try again, or use another.",
    ),
    Fault(
        "drive_corrupts",
        "What was read back from the stick differs from what was written.",
        "Do not use this stick again. Try another.",
    ),
    Fault("nothing_to_export", "There are no tests to export.", "Choose a test in the history."),
    Fault(
        "archive_incomplete",
        "The stick filled up before all frames were archived.",
        "Remove it and keep it. Then archive the rest to another stick.",
    ),
    Fault(
        "backup_incomplete",
        "Something on the device is damaged; everything else was copied.",
        "Keep the stick, and repair the records with it. Have the memory card checked.",
    ),
    Fault(
        "backup_lost_files",
        "Frames that were archived to this stick are missing from it, or damaged.",
        "Keep it, but use another stick from now on. The records were copied; no space was freed.",
    ),
    Fault("backup_busy", "Another backup is being written there.", "Wait for it, and try again."),
    Fault(
        "same_drive",
        "That folder is on the same drive as the records, so an archive there frees nothing.",
        "Archive to a stick or another drive.",
    ),
    Fault(
        "export_incomplete",
        "Some tests are damaged, so only what is sound of them was exported.",
        "Repair the records or void those tests, and export them again.",
    ),
    Fault("backup_onto_itself", "The backup and the data folder are the same.", "Choose another."),
    Fault(
        "no_backup",
        "This folder holds no backup, or backups with different histories.",
        "Give the backup's own folder, whose name ends in -backup.",
    ),
    Fault(
        "backup_damaged",
        "The backup is damaged, so nothing was restored.",
        "Use another, or add --salvage to take what is sound of it.",
    ),
    Fault(
        "spare_no_backup",
        "There is no backup on this stick.",
        "Put in the stick that was used for Back up or Archive. An export is not a backup.",
    ),
    Fault(
        "spare_not_blank",
        "This instrument has records of its own.",
        "Have the backup brought in with holocyte restore.",
    ),
    Fault(
        "spare_no_room",
        "The backup does not fit on this instrument's memory card.",
        "Have Holocyte installed on a larger card.",
    ),
    Fault(
        "spare_stick_removed",
        "The stick was removed, so nothing was restored.",
        "Put it in and try again.",
    ),
    Fault(
        "restore_would_replace",
        "The data folder has records that the backup lacks.",
        "Restore into a new folder, or add --replace to set the present records aside.",
    ),
)
