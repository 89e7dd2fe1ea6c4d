"""Labels, retraining and the site's models."""

from device.faults.fault import Fault

FAULTS = (
    Fault(
        "labels_unreadable",
        "The table of labels cannot be read.",
        "Save it as CSV UTF-8, with the columns file, x_px, y_px and label.",
    ),
)
