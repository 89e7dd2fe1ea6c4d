"""Updates from a stick, and building them."""

from device.faults.fault import Fault

_ASK_AGAIN = (
    "Nothing was changed. Ask for the update again from whoever looks after the instrument."
)
_TRY_ONCE_MORE = "Try once more. If it repeats, send a support export."

FAULTS = (
    Fault(
        "update_missing",
        "There is no update on this stick.",
        "Copy the file whose name ends in .update to the stick, outside any folder.",
    ),
    Fault(
        "update_no_key",
        "This instrument has no key by which to check an update.",
        "Have the installer run with --update-key.",
    ),
    Fault("update_unknown_file", "This file is not a Holocyte update.", _ASK_AGAIN),
    Fault("update_unsigned", "This update is not signed.", _ASK_AGAIN),
    Fault("update_other_key", "This update was signed with a key that is not ours.", _ASK_AGAIN),
    Fault("update_altered", "This update was altered or damaged after it was signed.", _ASK_AGAIN),
    Fault(
        "update_incomplete",
        "Only part of this update was copied.",
        "Copy it to the stick again, and eject the stick before pulling it out.",
    ),
    Fault(
        "update_other_system",
        "This update is for another operating system or processor.",
        "Ask for the one that is made for this instrument's system.",
    ),
    Fault("update_older", "This update is older than the version in use.", "Ask for a newer one."),
    Fault("update_same", "This version is installed already.", "Nothing more is needed."),
    Fault(
        "update_unreadable",
        "The stick could not be read.",
        "Put it in again, or copy the update to another.",
    ),
    Fault(
        "update_changed",
        "The update on the stick is not the one that was shown.",
        "Look for the update again.",
    ),
    Fault(
        "update_no_room",
        "There is no room for the update.",
        "Insert a USB stick and archive to it to free space.",
    ),
    Fault(
        "update_needs_packages",
        "This update needs system packages that a stick cannot bring.",
        "Nothing was changed. Have it put on with the installer.",
    ),
    Fault(
        "update_not_built",
        "The new version could not be installed, so the old one is in use.",
        _TRY_ONCE_MORE,
    ),
    Fault(
        "update_backup_failed",
        "The records could not be copied, so the update was not made.",
        "Check the records, and try again.",
    ),
    Fault(
        "update_interrupted",
        "The update was cut off, so the old version is in use.",
        "No record was lost. Start the update again when the power is steady.",
    ),
    Fault(
        "update_did_not_start",
        "The new version did not start, so the old one is back.",
        _TRY_ONCE_MORE,
    ),
    Fault(
        "update_failed_self_test",
        "The new version failed its self-test, so the old one is back.",
        "Put right whatever fails under Checks and try again, or send a support export.",
    ),
    Fault("controls_updated", "The software was updated.", "Run the controls."),
    Fault("controls_update_undone", "An update was undone.", "Run the controls."),
    Fault(
        "bundle_no_source",
        "This folder does not hold the project.",
        "Give the project's folder with --source.",
    ),
    Fault(
        "bundle_no_changes",
        "CHANGELOG.md has no section for this version, or its name is not numbers and dots.",
        "The supervisor must see what changes: add the section.",
    ),
    Fault(
        "bundle_not_built",
        "pip could not build or fetch the wheels.",
        "Read its message, and check the network.",
    ),
    Fault(
        "bundle_not_signed",
        "The update could not be signed.",
        "Give a private key that was made by ssh-keygen.",
    ),
)
