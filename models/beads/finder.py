"""The finder: a fully convolutional int8 network that marks every bead, red cell and cell.

It sees the frame refocused to 3 µm pixels. Each pixel on an object's middle casts a vote: what
the object is, and where exactly its centre lies. Votes that agree become one mark, so two beads
that touch give two marks.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import FloatImage, Mask
from calibration.optics.inline.object_plane import FIELD_STEP, ObjectPlane
from models.beads.head import softmax
from models.beads.points import Points, strongest
from models.beads.slide import TILE, FocusedSlide, Tiles
from models.runner import Network, Workers

KINDS = ("free_bead", "bound_bead", "red_cell", "cell", "debris")
FREE_BEAD, BOUND_BEAD, RED_CELL, CELL, DEBRIS = range(len(KINDS))

# Nearer to the edge of its input, the network sees too little to vote. Little lies beyond a tile.
HALO_PX, TILE_HALO_PX = 6, 4
TILES_AT_ONCE = 32
STRIP_PX = 140  # rows of a plane in one job

SURE = 0.5  # the probability from which a vote marks a bead
POSSIBLE = 0.15  # the same for a candidate; it is generous, since the classifier decides
# A red cell's weight in that probability is the frame's ratio of red cells to beads, within these
# limits. Many beads look a little like red cells, but in blood the doubtful ones mostly are.
RED_WEIGHTS = (0.3, 3.0)
SAME_BEAD_UM, SAME_CELL_UM, SAME_DEBRIS_UM = 3.3, 4.5, 12.0  # closer votes are one object
SCORE_PER_UM = 0.03  # a vote from further away counts for less


@dataclass(frozen=True)
class Marks:
    """`beads` come with their `confidences`, and with whether each seems `bound` to a cell.

    `candidates` may be cells, red cells, or debris as large as a cell. Positions are pixels of the
    frame.
    """

    beads: Points
    bound: Mask
    confidences: FloatImage
    candidates: Points

    @staticmethod
    def of_candidates(candidates: Points) -> "Marks":
        """What a detector gives that cannot tell one kind of object from another."""
        no_beads = np.empty((0, 2)), np.empty(0, bool), np.empty(0, np.float32)
        return Marks(*no_beads, candidates)


class Finder:
    def __init__(self, content: bytes) -> None:
        self._workers = Workers(content)

    def find(self, slide: FocusedSlide) -> Marks:
        """Marks the slide's plane, or else its tiles."""
        pitch_um, votes = slide.hologram.pitch_um, []
        if slide.plane:
            tops = range(0, len(slide.plane.field) - 2 * HALO_PX, STRIP_PX - 2 * HALO_PX)
            votes = self._workers.map(partial(_strip_votes, slide.plane), tops)
        elif slide.tiles:
            starts = range(0, len(slide.tiles.fields), TILES_AT_ONCE)
            votes = self._workers.map(partial(_tile_votes, slide.tiles, pitch_um), starts)
        return _marks(np.concatenate([np.empty((0, 3 + len(KINDS))), *votes]), pitch_um)


def _strip_votes(plane: ObjectPlane, network: Network, top: int) -> NDArray[np.float64]:
    """The last strip is moved up, since a new input size costs the runtime more than a run does."""
    start = max(min(top, len(plane.field) - STRIP_PX), 0)
    strip = plane.field[None, start : start + STRIP_PX]
    _, voters, votes = _votes(network, network.quantise(strip, FIELD_STEP))
    rows = voters[:, 1] + (start - top)
    votes = votes[(rows >= HALO_PX) & (rows < STRIP_PX - HALO_PX)]
    votes[:, :2] = plane.origin_px + (votes[:, :2] + (0, start)) * plane.step_px
    return np.asarray(votes)


def _tile_votes(tiles: Tiles, pitch_um: float, network: Network, start: int) -> NDArray[np.float64]:
    batch = tiles.fields[start : start + TILES_AT_ONCE]
    steps = np.zeros((TILES_AT_ONCE, *batch.shape[1:]), np.int8)
    steps[: len(batch)] = network.quantise(batch)
    rows, voters, votes = _votes(network, steps)
    middle = (TILE.side_px - 1) / 2
    kept = (rows < len(batch)) & (np.abs(voters - middle).max(axis=1) < middle - TILE_HALO_PX)
    votes = votes[kept]
    votes[:, :2] = (votes[:, :2] - middle) * (TILE.pitch_um / pitch_um)
    votes[:, :2] += tiles.centres_px[start + rows[kept]]
    return np.asarray(votes)


def _votes(
    network: Network, steps: NDArray[np.int8]
) -> tuple[NDArray[np.intp], Points, NDArray[np.float64]]:
    """Each voting pixel's field and (x, y), and its vote.

    A vote is a row of x, y, its length in µm, and the probability of each of `KINDS`. The network
    folds each 2×2 block of pixels into its channels.
    """
    presence, details = network.run_quantised(steps)
    voting = np.flatnonzero(
        presence.steps > presence.step_under(math.log(POSSIBLE / (1 - POSSIBLE)))
    )
    field, row, column, corner = np.unravel_index(voting, presence.steps.shape)
    voters = np.stack([2 * column + corner % 2, 2 * row + corner // 2], axis=1).astype(float)
    values = details.real(details.steps.reshape(presence.steps.size, -1)[voting])
    present = 1 / (1 + np.exp(-presence.real(presence.steps.ravel()[voting])))
    offsets_um = values[:, -2:]
    columns = (
        voters + offsets_um / TILE.pitch_um,
        np.hypot(*offsets_um.T),
        present[:, None] * softmax(values[:, :-2]),
    )
    return field, voters, np.column_stack(columns)


def _marks(votes: NDArray[np.float64], pitch_um: float) -> Marks:
    points_px, lengths_um = votes[:, :2], votes[:, 2]
    free, bound, red, cell, debris = votes[:, 3:].T

    def best(
        score: NDArray[np.float64], least: float, radii_um: NDArray[np.float64]
    ) -> NDArray[np.intp]:
        rows = np.flatnonzero(score > least)
        ranks = score[rows] - SCORE_PER_UM * lengths_um[rows]
        return rows[strongest(points_px[rows] * pitch_um, ranks, radii_um[rows])]

    bead, round_body = free + bound, cell + red
    beads = best(bead, SURE, np.full(len(bead), SAME_BEAD_UM))
    radii_um = np.where(round_body > debris, SAME_CELL_UM, SAME_DEBRIS_UM)
    red_weight = np.clip(red.sum() / max(bead.sum(), 1), *RED_WEIGHTS)
    candidates = best(cell + debris + red_weight * red, POSSIBLE, radii_um)
    confidences = bead[beads].astype(np.float32)
    return Marks(points_px[beads], (bound > free)[beads], confidences, points_px[candidates])
