"""The part of an assay's definition by which a site labels objects and retrains the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from calibration.errors import CodedError
from calibration.frames.frame import Mask, Plane
from device.records.entries import FieldRecord
from device.records.progress import Progress
from models.card import ModelSet

Points = NDArray[np.float64]  # (n, 2): x and y, in pixels of the analysed plane


@dataclass(frozen=True)
class Label:
    """What a person says of the object at a position in its frame's plane."""

    x_px: float
    y_px: float
    label: str
    by: str
    at: str


@dataclass(frozen=True)
class LabelledFrame:
    """Frames of one `specimen` are kept together when some are held out.

    `presumed` is background that nobody labelled, in an imported frame.
    """

    field: FieldRecord
    distance_um: float
    specimen: str
    labels: tuple[Label, ...]
    presumed: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Placement:
    """A table's points, moved onto the objects that analysis finds.

    `listed` tells which of them analysis would list, and `centres_px` holds only those.
    `presumed` are further objects, each as x, y and the label that it probably has.
    """

    distance_um: float
    listed: Mask
    centres_px: Points
    presumed: list[tuple[float, float, str]]


class Importer(Protocol):
    def place(self, plane: Plane, points_px: Points, labels: Sequence[str]) -> Placement:
        """Raises `InvalidFrame` for an unfit frame, or for points that miss its objects."""

    def prepare(self, frame: LabelledFrame, plane: Plane) -> None:
        """Does now whatever part of retraining depends on this frame alone."""


@dataclass(frozen=True)
class TrainingData:
    """A site's labelled frames, a reader of their pixels, and its data folder for caches."""

    frames: Sequence[LabelledFrame]
    plane_of: Callable[[FieldRecord], Plane]
    folder: Path


@dataclass
class Retrained:
    """The new `model_set`, or the `refusal`. `figures` compare it with the active one.

    `left_out` counts labels that could not be used, because they are archived or damaged.
    """

    labels: int
    figures: dict[str, Any] = field(default_factory=dict)
    refusal: CodedError | None = None
    model_set: ModelSet | None = None
    left_out: int = 0


@dataclass(frozen=True)
class Learning:
    labels: tuple[str, ...]
    # The label that a table's text means. It raises ValueError, with the reason, for any other.
    read_label: Callable[[str], str]
    # Whether a stored object of this kind and confidence is worth a person's time.
    is_offered: Callable[[str, float], bool]
    # PNGs by name, of the object at an x and y of a plane with a given distance.
    pictures: Callable[[Plane, float, float, float], dict[str, bytes]]
    # From the set to retrain on, and the data folder.
    open_importer: Callable[[ModelSet, Path], Importer]
    # From the active set and the set to retrain on. `Progress` may raise, to stop.
    retrain: Callable[[TrainingData, ModelSet, ModelSet, Progress], Retrained]
