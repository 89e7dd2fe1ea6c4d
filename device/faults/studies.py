"""The papers' comparisons, and the VGG that they need."""

from device.faults.fault import Fault

FAULTS = (
    Fault(
        "backbone_unavailable",
        "The pretrained VGG is neither a folder nor a model that could be downloaded.",
        "Check the name and the network, or give --backbone a folder with model.safetensors.",
    ),
    Fault(
        "backbone_unsuitable",
        "The weights are not those of a VGG16 or VGG19 without batch normalisation.",
        "Use model.safetensors from timm/vgg19.tv_in1k or timm/vgg16.tv_in1k.",
    ),
    Fault(
        "study_too_small",
        "There is too little labelled data to split for training and testing.",
        "Label more frames.",
    ),
    Fault("study_data", "The study's data cannot be used.", "Correct it, and run the study again."),
    Fault("study_options", "These options do not go together.", "See the command's --help."),
)
