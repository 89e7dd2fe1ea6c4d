"""Camera, light, pins, power and clock."""

from device.faults.fault import Fault

FAULTS = (
    Fault(
        "camera_missing",
        "No camera was found.",
        "Shut down, reseat both ends of the camera's ribbon cable and switch on again.",
    ),
    Fault(
        "camera_software",
        "The camera library cannot be loaded.",
        "On a Raspberry Pi, run the installer again. Elsewhere, use holocyte demo.",
    ),
    Fault(
        "camera_wrong",
        "The camera is not the one in the instrument file.",
        "Fit that camera, or install the instrument file for this one.",
    ),
    Fault(
        "camera_unsuitable",
        "The camera does not give lossless raw frames at full size.",
        "Use one of the sensors in the parts list.",
    ),
    Fault(
        "camera_settings",
        "The camera did not use the exposure and gain that were asked for.",
        "Try again. If it repeats, set a gain and exposure within the sensor's range.",
    ),
    Fault(
        "camera_timeout",
        "The camera sent no picture.",
        "Try again. If it repeats, shut down and reseat the camera's ribbon cable.",
    ),
    Fault(
        "camera_failed",
        "The camera stopped working.",
        "Close any other program that uses it and try again. If it repeats, restart.",
    ),
    Fault(
        "camera_wedged",
        "The camera is stuck and cannot be restarted.",
        "Shut down, unplug the power for ten seconds and switch on again.",
    ),
    Fault(
        "dng_unsuitable",
        "The DNG file does not hold a sensor's own counts.",
        "Use the file as rpicam-still --raw or picamera2 saved it.",
    ),
    Fault(
        "gpio_unavailable",
        "The pins for the light and button cannot be used.",
        "Stop any other program that uses them, such as the holocyte service, or run the "
        "installer again. Without a Raspberry Pi, use holocyte demo.",
    ),
    Fault("lid_open", "The lid is open, or was opened.", "Shut the lid and try again."),
    Fault(
        "light_timeout",
        "The light was cut because the picture took too long.",
        "Try again. If it repeats, shut down and reseat the camera's ribbon cable.",
    ),
    Fault("stopping", "The instrument is stopping.", "Repeat the step when it has started again."),
    Fault(
        "under_voltage",
        "The supply voltage is too low.",
        "Use the official power supply and a short cable, and unplug other USB devices.",
    ),
    Fault(
        "overheating",
        "The instrument is too hot.",
        "Move it out of the sun, clear its vents and let it cool.",
    ),
    Fault(
        "eject_failed",
        "The USB drive could not be released.",
        "Do not pull it out. Try again, or shut down first.",
    ),
    Fault("journal_unread", "The log could not be read.", "Restart, and try again."),
    Fault("clock_not_set", "The clock could not be set.", "Check the date and try again."),
    Fault(
        "shutdown_failed",
        "The instrument could not shut itself down.",
        "Wait one minute without touching it, then unplug the power.",
    ),
    Fault(
        "clock_untrusted",
        "The clock has not been set since the instrument was switched on.",
        "Set the date and time on the screen.",
    ),
    Fault(
        "storage_failed",
        "The data folder cannot be written to.",
        "Restart. If it repeats, check the folder's owner, or replace the SD card.",
    ),
    Fault(
        "wrong_answer",
        "The analysis got a known sample wrong.",
        "Go back to an earlier model. If it is the factory's, run the installer again.",
    ),
    Fault(
        "not_accelerated",
        "The networks run without XNNPACK, so analysis is slow and rounds differently.",
        "Run the installer again, which restores the runtime and the service's settings.",
    ),
)
