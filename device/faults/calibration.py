"""The instrument file, calibration and drift."""

from device.faults.fault import Fault

FAULTS = (
    Fault(
        "instrument_missing",
        "The instrument file cannot be opened.",
        "Give its path, or one of the shipped names: imx219, imx477, ov9281, off-axis.",
    ),
    Fault("bad_instrument", "The instrument file has a mistake.", "Correct it and start again."),
)
