"""What the bead assay finds in one frame. Positions are pixels of the frame as it was given."""

from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray


@dataclass(unsafe_hash=True)  # never changed; but frozen, a field's 13,000 take 10 ms more to make
class BeadObject:
    """`kind` is `cell`, or which kind of background; `beads` counts those on or in the object.

    A cell has a diameter. That of `several_cells` is of one disc with the area of them all.
    """

    x_px: float
    y_px: float
    label: str
    confidence: float
    kind: str
    beads: int
    diameter_um: float | None = None


@dataclass(frozen=True)
class BeadField:
    """`patches[i]` is the refocused field round `objects[i]`, with real and imaginary parts last.

    Free beads come last, and have no patch.
    `distance_um` is None where an empty frame had nothing to focus on. `stray_red_cells` is how
    many of the cells are expected to be red cells after all.
    """

    distance_um: float | None
    area_mm2: float
    objects: tuple[BeadObject, ...]
    patches: NDArray[np.float32] = field(repr=False, compare=False)
    stray_red_cells: float = 0.0


class Profile(TypedDict):
    """Cells by number of bound beads. Without cells there is no fraction."""

    cells: int
    histogram: dict[str, int]
    positive_fraction: float | None
    positive_interval: list[float] | None


class BeadSummary(Profile):
    free_beads: int
    red_cells: int
    small_cells: int
