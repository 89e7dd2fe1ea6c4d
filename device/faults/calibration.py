"""The instrument file, calibration and drift."""

from device.faults.fault import Fault

FAULTS = (
    Fault(
        "instrument_missing",
        "The instrument file cannot be opened.",
        "Give its path, or one of the shipped names: imx219, imx477, ov9281, off-axis.",
    ),
    Fault("bad_instrument", "The instrument file has a mistake.", "Correct it and start again."),
    Fault(
        "no_instrument",
        "No instrument is installed on this machine.",
        "Give --instrument, or --simulated for the demo's.",
    ),
    Fault(
        "light_dead",
        "The camera does not see the light.",
        "Check that nothing blocks it, then the light's wires and its pin in the instrument file.",
    ),
    Fault(
        "light_dim",
        "The light is too dim.",
        "Centre it on the pinhole or raise its current, and calibrate again.",
    ),
    Fault("light_bright", "The light is too bright.", "Lower its current and calibrate again."),
    Fault(
        "light_changed",
        "The light has changed since the calibration.",
        "Close the instrument and try again with a clean slide. If it repeats, calibrate again.",
    ),
    Fault(
        "light_unsteady",
        "The light varies from one picture to the next.",
        "Check its wires, and use a constant-current driver without a dimmer.",
    ),
    Fault(
        "stray_light",
        "Light reaches the sensor while the instrument's own light is off.",
        "Close the instrument, cover any gap, and check that its light does switch off.",
    ),
    Fault(
        "sensor_faulty",
        "Too many of the sensor's pixels are hot or dead.",
        "Let the instrument cool and calibrate again. If it repeats, replace the camera.",
    ),
    Fault(
        "calibration_beads_few",
        "The slide shows too few beads.",
        "Use a slide with more plain 6 µm beads. If it was in for the first step, start again.",
    ),
    Fault(
        "blurred",
        "The beads look blurred.",
        "Use plain 6 µm beads and seat the slide flat. If it repeats, move the light further away "
        "or fit a smaller pinhole.",
    ),
    Fault(
        "flat_not_empty",
        "Something was in the light's path during the first step.",
        "Start the calibration again with the slide taken out.",
    ),
    Fault(
        "dust",
        "Something new is in the light's path.",
        "If a sample is in, take it out and check again. Otherwise clean the sensor and calibrate.",
    ),
    Fault(
        "fringes_changed",
        "The two beams have moved since the calibration.",
        "Keep the bench still. If it repeats, realign the beams and calibrate again.",
    ),
    Fault("camera_changed", "The camera is not the one that was calibrated.", "Calibrate again."),
    Fault(
        "calibration_outdated",
        "The instrument file has changed since the calibration.",
        "Calibrate again, or undo the change.",
    ),
    Fault(
        "calibration_damaged",
        "A stored calibration cannot be read.",
        "Calibrate again, or roll back to an earlier one.",
    ),
    Fault(
        "calibration_unfinished",
        "A step of the calibration has not been done.",
        "Start the calibration again.",
    ),
    Fault(
        "calibration_not_saved",
        "The calibration could not be saved.",
        "Free some space and try again. The earlier calibration stays in use.",
    ),
    Fault("no_such_calibration", "There is no such calibration.", "Choose one from the list."),
)
