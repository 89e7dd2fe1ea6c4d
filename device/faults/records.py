"""The store, its clock and the supervisor's PIN."""

from device.faults.fault import Fault

_ARCHIVE = "Insert a USB stick and archive to it to free space."
_SET_TIME = "Check the date and time, and set them."

FAULTS = (
    Fault("no_store", "There are no records in this folder.", "Give the data folder with --data."),
    Fault(
        "store_simulated",
        "This data folder holds simulated tests.",
        "Give the real instrument a data folder of its own.",
    ),
    Fault(
        "store_real",
        "This data folder holds real tests.",
        "Give the simulated instrument a data folder of its own.",
    ),
    Fault("store_in_use", "Holocyte is already running on this data folder.", "Stop it first."),
    Fault("store_busy", "Another program is holding the records.", "Let it finish and try again."),
    Fault("store_too_new", "The records were written by a newer Holocyte.", "Upgrade Holocyte."),
    Fault(
        "store_damaged",
        "The database is damaged.",
        "Keep the data folder as it is, and bring back the last backup with holocyte restore.",
    ),
    Fault(
        "store_unwritable",
        "The data folder cannot be read or written.",
        "Check the memory card and the folder's permissions, then restart.",
    ),
    Fault("disk_full", "The device's storage is full, so this was not saved.", _ARCHIVE),
    Fault("no_room", "There is no room for another test.", _ARCHIVE),
    Fault(
        "stored_file_damaged",
        "A stored file is missing or has changed.",
        "Copy it from a backup into the data folder, and have the memory card checked.",
    ),
    Fault(
        "record_altered",
        "A record or the audit trail differs from what was written.",
        "Do not rely on it. Keep the data folder as it is, and compare it with a backup.",
    ),
    Fault(
        "frame_archived",
        "The frame was archived and is no longer on the device.",
        "Insert the stick that holds it, and give its folder with --archive.",
    ),
    Fault(
        "test_interrupted",
        "The device stopped before this test was finished.",
        "There is no result. Run the test again.",
    ),
    Fault("no_such_test", "There is no such test.", "Look its number up in the history."),
    Fault("already_voided", "The test is void already.", "Nothing more is needed."),
    Fault("bad_text", "This text cannot be stored.", "Type or scan it again."),
    Fault("clock_unset", "The clock is not set.", _SET_TIME),
    Fault("clock_backwards", "The clock is behind the last record.", _SET_TIME),
    Fault("clock_unconfirmed", "The clock may be wrong.", _SET_TIME),
    Fault("pin_unsuitable", "A PIN has 4 to 12 digits.", "Choose another."),
    Fault("pin_wrong", "The PIN is wrong.", "Try again, or ask the supervisor."),
    Fault("pin_locked", "There were too many wrong PINs.", "Wait, then try again."),
)
