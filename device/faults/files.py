"""Files, options and models."""

from device.faults.fault import Fault

FAULTS = (
    Fault("no_assay", "No assay was chosen.", "Give --assay, or --instrument."),
    Fault(
        "no_tensorflow", "TensorFlow is not installed.", "On a workstation: pip install '.[train]'."
    ),
    Fault(
        "cannot_write", "The output cannot be written.", "Choose another place, with free space."
    ),
    Fault(
        "empty_folder",
        "The folder holds no images, or one file is needed here.",
        "Give the frames' own folder, or a file.",
    ),
    Fault("file_missing", "The file does not exist.", "Check its name and folder."),
    Fault(
        "file_refused",
        "The system refused a file or folder.",
        "Check its name, its permissions and the free space.",
    ),
    Fault("file_damaged", "The file could not be decoded.", "Copy or save it again."),
    Fault(
        "not_an_image", "The file is not an image.", "Give a TIFF, PNG, BMP, JPEG, DNG or NPY file."
    ),
    Fault(
        "colours_unsuitable",
        "The image's colours do not stand for brightness.",
        "Save it in greyscale or the camera's own RGB, with no colour map.",
    ),
    Fault("stack", "The file is a stack of frames.", "Save each frame as a file of its own."),
    Fault("too_large", "The frame has more than 100 megapixels.", "Crop it or split it."),
    Fault("not_finite", "The frame holds NaN or infinite values.", "Save the camera's own counts."),
    Fault(
        "size_mismatch",
        "The frames differ in size.",
        "Take the reference and dark frames with the same camera settings as the hologram.",
    ),
    Fault(
        "depth_mismatch",
        "The dark frame does not fit the other frames.",
        "Save all of them at the same bit depth, and check which is --dark and which --reference.",
    ),
    Fault(
        "bad_optics", "The optics are incomplete or impossible.", "Check each value and its unit."
    ),
    Fault(
        "optics_out_of_range",
        "The model was not trained for these optics.",
        "Check the wavelength, pitch and distance, or use a model trained for them.",
    ),
    Fault(
        "model_damaged", "The model set cannot be loaded.", "Reinstall it, or roll back to another."
    ),
    Fault(
        "model_unsuitable", "The model set is not for this assay and version.", "Choose another."
    ),
)
