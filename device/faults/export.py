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
        "Some files on the device are damaged; everything else was copied.",
        "Remove the stick and keep it. Then run holocyte verify, and have the memory card checked.",
    ),
    Fault("backup_onto_itself", "The backup and the data folder are the same.", "Choose another."),
    Fault(
        "no_backup",
        "This folder does not hold exactly one backup.",
        "Give the backup's own folder, whose name ends in -backup.",
    ),
    Fault("backup_damaged", "The backup is damaged, so nothing was restored.", "Use another."),
    Fault(
        "restore_would_replace",
        "The data folder has records that the backup lacks.",
        "Restore into a new folder, or add --replace to set the present records aside.",
    ),
)
