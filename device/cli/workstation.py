"""What the commands that train networks share."""

import argparse
import importlib.util

from calibration.errors import BadSetting
from device.cli.options import OPTICS


def require_train_extra() -> None:
    needed = ("tensorflow", "huggingface_hub", "matplotlib", "safetensors", "sklearn")
    if not all(map(importlib.util.find_spec, needed)):
        raise BadSetting("no_tensorflow")


def refuse_optics(args: argparse.Namespace, needed: str) -> None:
    """Where optics would be ignored, someone who gives them must not think that they were used."""
    names = ("instrument", *OPTICS, "bayer", "reference", "dark")
    if any(vars(args).get(name) is not None for name in names):
        raise BadSetting("study_options", f"optics apply only with {needed}")


def add_backbone_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backbone",
        metavar="NAME|DIR",
        help="the pretrained VGG: vgg19, vgg16, a hub's name or a folder; default: the paper's",
    )
