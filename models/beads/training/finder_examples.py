"""Training examples for the detector and the finder: refocused tiles, and maps of the truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from calibration.frames.frame import FloatImage
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.object_plane import ObjectPlane
from calibration.optics.inline.refocus import OVERVIEW_UM, Refocused, refocus_overview
from calibration.simulation.inline.scattering import Body
from models.beads import finder
from models.beads.labels import red_cells_absorb
from models.beads.training.scenes import Scene
from models.training.shards import Examples, joined

TILE_PX = 64
PEAK_UM = 0.75 * OVERVIEW_UM  # the standard deviation of an object's peak in the detector's map
OFFSET_STEP_UM = 1 / 16
NO_KIND = -1

# Pixels this near to an object's centre vote for it. No point is over 2.1 µm from a pixel.
VOTING_UM = {finder.FREE_BEAD: 2.4, finder.BOUND_BEAD: 2.4, finder.RED_CELL: 2.7}
CELL_VOTING_UM = (3.0, 4.5)  # for the smallest and for large cells
EDGE_WIDTH_UM = 1.2  # over which the target falls from 1 to 0; details are taught as far again
# Frames beyond these are refused, so the finder need not learn them.
MOST_BLUR_UM, LEAST_GAIN = 3.1, 0.4


def quantised(fields: FloatImage, step: float) -> np.typing.NDArray[np.int8]:
    return np.asarray(np.rint(fields / step).clip(-128, 127), np.int8)


def detector_examples(rng: Generator, scenes: Iterable[Scene]) -> Examples:
    """Tiles of the overview, and heat maps with a Gaussian on each object but the specks."""
    tiles, maps = [], []
    for scene in scenes:
        hologram = Hologram(scene.frame, scene.optics)
        overview = refocus_overview(hologram, scene.distance_um + rng.normal(0, 35))
        height, width = overview.field.shape[:2]
        points = [(item.x_px, item.y_px) for item in scene.truth if item.particle.kind != "speck"]
        x_um, y_um = _pixel_axes_um(overview, scene)
        heat = np.zeros((height, width), np.float32)
        for x, y in np.multiply(points, scene.optics.pixel_um):
            across, down = (np.exp(-0.5 * (apart / PEAK_UM) ** 2) for apart in (x_um - x, y_um - y))
            np.maximum(heat, np.outer(down, across), out=heat)
        for top, left in ((0, 0), (height - TILE_PX, width - TILE_PX)):
            tiles.append(overview.field[top : top + TILE_PX, left : left + TILE_PX])
            maps.append(heat[top : top + TILE_PX, left : left + TILE_PX, None])
    return {"inputs": np.array(tiles, np.float16), "heat": np.array(maps, np.float16)}


def finder_examples(rng: Generator, scenes: Iterable[Scene]) -> Examples:
    """Tiles at the finder's pitch, with each pixel's `presence`, `kinds` and `offsets_xy`."""
    usable = (scene for scene in scenes if scene.blur_um < MOST_BLUR_UM and scene.gain > LEAST_GAIN)
    return joined([_scene_tiles(rng, scene) for scene in usable])


def _scene_tiles(rng: Generator, scene: Scene) -> Examples:
    view = scene.focused(rng).plane
    assert view is not None
    x_um, y_um = _pixel_axes_um(view, scene)
    outside_um = np.full((len(y_um), len(x_um)), EDGE_WIDTH_UM, np.float32)
    kinds = np.full(outside_um.shape, NO_KIND, np.int8)
    offsets_um = np.zeros((*outside_um.shape, 2), np.float32)
    for target in _targets(scene):
        x, y = target.body.centre_um[:2]
        reach = target.body.reach_um + EDGE_WIDTH_UM
        columns = slice(*np.searchsorted(x_um, [x - reach, x + reach]))
        rows = slice(*np.searchsorted(y_um, [y - reach, y + reach]))
        dx, dy = np.meshgrid(x - x_um[columns], y - y_um[rows])
        outside = (target.body.outline_radius(-dx, -dy) - 1) * min(target.body.radii_um[:2])
        nearer = outside < outside_um[rows, columns]
        outside_um[rows, columns][nearer] = outside[nearer]
        kinds[rows, columns][nearer] = target.kind
        if target.kind != finder.DEBRIS:
            offsets_um[rows, columns][nearer] = np.stack([dx[nearer], dy[nearer]], axis=1)
    images: Examples = {
        "inputs": view.field,
        "presence": np.clip(0.5 - outside_um[..., None] / EDGE_WIDTH_UM, 0, 1).astype(np.float16),
        "kinds": kinds[..., None],
        "offsets_xy": quantised(offsets_um, OFFSET_STEP_UM),
    }
    tops, lefts = (
        np.linspace(0, size - TILE_PX, size // TILE_PX, dtype=int) for size in kinds.shape
    )
    boxes = [np.s_[top : top + TILE_PX, left : left + TILE_PX] for top in tops for left in lefts]
    return {name: np.array([image[box] for box in boxes]) for name, image in images.items()}


@dataclass(frozen=True)
class _Target:
    """The pixels within `body`, which is placed in the scene, should vote for this kind."""

    kind: int
    body: Body


def _targets(scene: Scene) -> Iterator[_Target]:
    """Red cells that do not absorb are cells to the finder; the classifier tells them apart."""
    red = finder.RED_CELL if red_cells_absorb(scene.optics.wavelength_nm) else finder.CELL
    for item in scene.truth:
        particle, pitch_um = item.particle, scene.optics.pixel_um
        x, y = item.x_px * pitch_um, item.y_px * pitch_um
        if particle.kind == "red_cell":
            yield _disc(red, x, y, VOTING_UM[finder.RED_CELL])
        elif particle.kind != "speck":
            bead = finder.FREE_BEAD if particle.kind == "free_bead" else finder.BOUND_BEAD
            for index, body in enumerate(particle.solids):
                at = x + body.centre_um[0], y + body.centre_um[1]
                if index >= len(particle.cores):
                    yield _disc(bead, *at, VOTING_UM[bead])
                elif particle.kind == "debris":
                    length, width, depth = body.radii_um
                    radii = (length, max(width, VOTING_UM[bead]), depth)
                    yield _Target(finder.DEBRIS, replace(body, centre_um=(*at, 0), radii_um=radii))
                else:
                    yield _disc(finder.CELL, *at, np.clip(body.radii_um[1] / 2, *CELL_VOTING_UM))


def _disc(kind: int, x_um: float, y_um: float, radius_um: float) -> _Target:
    return _Target(kind, Body((x_um, y_um, 0), (radius_um,) * 3, 0))


def _pixel_axes_um(view: Refocused | ObjectPlane, scene: Scene) -> tuple[FloatImage, FloatImage]:
    """The x of each of the view's columns and the y of each of its rows, in the scene."""
    x_um, y_um = (
        ((origin + step * np.arange(size)) * scene.optics.pixel_um).astype(np.float32)
        for origin, step, size in zip(
            view.origin_px, view.step_px, view.field.shape[1::-1], strict=True
        )
    )
    return x_um, y_um
