"""What turns a candidate into the features that a head classifies."""

import hashlib
from typing import Protocol

from calibration.frames.frame import FloatImage
from calibration.optics.inline.flat_field import Hologram
from models.beads.classification import classify
from models.beads.files import CLASSIFIER
from models.beads.points import Points
from models.beads.slide import focus_slide
from models.card import ModelSet
from models.runner import Network


class Backbone(Protocol):
    """`views` is how many turned and mirrored copies of a crop are worth their time, 1 to 8."""

    views: int

    def cut(self, hologram: Hologram, centres_px: Points, distance_um: float) -> FloatImage:
        """A square crop round each (x, y), as (n, side, side, ...)."""

    def features(self, crops: FloatImage) -> FloatImage:
        """(n, d), for any n from 0 up."""


class RefocusBackbone:
    """The classifier's own last layer, over refocused patches."""

    views = 8

    def __init__(self, classifier: Network) -> None:
        self.classifier = classifier

    def cut(self, hologram: Hologram, centres_px: Points, distance_um: float) -> FloatImage:
        return focus_slide(hologram, distance_um).patches(centres_px)

    def features(self, crops: FloatImage) -> FloatImage:
        return classify(self.classifier, crops).features


def open_backbone(model_set: ModelSet, classifier: Network) -> Backbone:
    """The card's `backbone` names another than the classifier, with its `kind` and `files`."""
    if "backbone" not in model_set.card:
        return RefocusBackbone(classifier)
    from models.baselines.vgg_backbone import VggBackbone

    return VggBackbone(model_set)


def backbone_sha256(model_set: ModelSet) -> str:
    """Two sets with the same hash give the same features."""
    card = model_set.card
    names = card["backbone"]["files"] if "backbone" in card else [CLASSIFIER]
    return hashlib.sha256("".join(card["files"][name] for name in names).encode()).hexdigest()
