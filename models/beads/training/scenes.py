"""Small simulated scenes over every instrument and sample that the bead models should know."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from calibration.frames.frame import Frame
from calibration.optics.constants import Optics
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.object_plane import refocus_plane
from calibration.optics.inline.twin_image import rounds_needed
from calibration.simulation.inline.bead_frames import (
    Layout,
    Lit,
    Slide,
    TrueObject,
    draw_slide,
    image_particles,
)
from calibration.simulation.inline.rig import InlineRig
from models.beads.labels import red_cells_absorb
from models.beads.slide import FocusedSlide

# On the card. Scenes are drawn from a little beyond, so that the ends are not the worst learnt.
OPTICS = {"wavelength_nm": (400, 660), "pixel_um": (1.08, 3.55), "distance_um": (360, 2700)}
BEAD_SIZES_UM = {"nominal": (5.4, 6.7), "small": (3.7, 5.0), "large": (7.2, 10.0)}
SIDE_UM = 780.0
RIM_UM = 20.0  # is simulated and then cut off, so that fringes also come from outside a scene
VIOLET_SHARE = 0.6  # of the scenes, since the instrument's own light is 420 nm
FEWER_ROUNDS_SHARE = 0.35  # get fewer rounds against the twin image, as sparser slides do
BLOODY_SHARES = (0.3, 0.7)  # of the scenes in light that red cells pass, and in light they absorb
SCENES_PER_STOCK = 10  # scattering is the dear part, so each particle appears in several scenes
# A square millimetre of this is one stock. A few of its cells are buried in up to 18 beads.
STOCK = Slide(
    cells_per_mm2=190,
    bead_shares=(0.24, 0.18, 0.17, 0.17, 0.12, 0.05, 0.025, 0.015, *(0.003,) * 11),
    free_beads_per_mm2=16,
    clumps_per_mm2=6,
    groups_per_mm2=15,
    debris_per_mm2=9,
    stain="any",
    ragged=0.2,
    red_cells_per_mm2=45,
    specks_per_mm2=16,
    heaps_per_mm2=1.2,
)
COPIED = ("free_bead", "red_cell", "speck")  # a scene may hold one of these many times


@dataclass(frozen=True)
class Scene:
    """`gain` scales the contrast, as an unknown black level or a camera's own processing does."""

    frame: Frame
    optics: Optics
    distance_um: float
    truth: tuple[TrueObject, ...]
    bead_size: str
    blur_um: float
    gain: float

    def focused(self, rng: Generator) -> FocusedSlide:
        """As an analysis sees it: a little out of focus, with its twin image mostly removed."""
        hologram = Hologram(self.frame, self.optics)
        error_um = rng.normal(0, 30 if rng.random() < 0.1 else 6 + 0.004 * self.distance_um)
        rounds = rounds_needed(hologram)
        if rounds and rng.random() < FEWER_ROUNDS_SHARE:
            rounds = int(rng.integers(rounds))
        distance_um = self.distance_um + error_um
        return FocusedSlide(hologram, distance_um, refocus_plane(hologram, distance_um, rounds))

    def cropped(self, left: int, top: int, width: int, height: int) -> "Scene":
        """The truth keeps objects outside the crop, since their fringes reach into it."""
        box = np.s_[top : top + height, left : left + width]
        reference = None if self.frame.reference is None else self.frame.reference[box]
        truth = (
            TrueObject(item.x_px - left, item.y_px - top, item.particle) for item in self.truth
        )
        return replace(self, frame=Frame(self.frame.counts[box], reference), truth=tuple(truth))


def scenes(rng: Generator, count: int) -> Iterator[Scene]:
    for index in range(count):
        if index % SCENES_PER_STOCK == 0:
            violet = rng.random() < VIOLET_SHARE
            wavelength_nm = rng.uniform(402, 435) if violet else rng.uniform(395, 665)
            size = str(rng.choice(list(BEAD_SIZES_UM), p=[0.84, 0.08, 0.08]))
            slide = replace(
                STOCK,
                bead_diameter_um=rng.uniform(*BEAD_SIZES_UM[size]),
                bead_absorption=0.03 * rng.random() ** 2 * (rng.random() < 0.25),
            )
            stock = draw_slide(rng, slide, 1, Optics(wavelength_nm, 2))
        distance_um = 340 * 8.2 ** rng.random() ** 0.85
        optics = Optics(wavelength_nm, 1.05 + 2.55 * rng.random() ** 0.85, distance_um=distance_um)
        rig = _any_rig(rng)
        side = round((SIDE_UM + 2 * RIM_UM) / optics.pixel_um)
        layout = Layout(0.3 * rng.random() ** 2, 0.4 * rng.random(), 2 + 14 * rng.random() ** 3)
        bloody = rng.random() < BLOODY_SHARES[red_cells_absorb(wavelength_nm)]
        made = image_particles(
            rng, _specimen(rng, stock, bloody), optics, (side, side), rig, layout
        )
        gain = rng.choice([1, rng.uniform(0.6, 1.3), rng.uniform(0.1, 0.6)], p=[0.6, 0.36, 0.04])
        blur_um = math.hypot(
            rig.source_blur_um / 4, rig.crosstalk_um, rig.fill * optics.pixel_um / 12**0.5
        )
        frame = _as_saved(rng, made.frame, gain)
        scene = Scene(frame, optics, distance_um, made.truth, size, blur_um, gain)
        edge = round(RIM_UM / optics.pixel_um)
        yield scene.cropped(edge, edge, side - 2 * edge, side - 2 * edge)


def _specimen(rng: Generator, stock: list[Lit], bloody: bool) -> list[Lit]:
    """Part of the stock, from a clean slide's 40 objects per mm² to a crowded one's 2,000."""
    area_mm2 = (SIDE_UM + 2 * RIM_UM) ** 2 / 1e6
    share = 0.1 + 0.9 * rng.random()
    chosen = [lit for lit in stock if lit[0].kind not in COPIED and rng.random() < share]
    per_mm2 = {
        "red_cell": 30 * 40 ** rng.random() * bloody,
        "free_bead": 15 * 110 ** rng.random(),
        "speck": 5 * 50 ** rng.random() ** 2,
    }
    for kind, density in per_mm2.items():
        copies = [lit for lit in stock if lit[0].kind == kind]
        chosen += [copies[i] for i in rng.integers(len(copies), size=int(density * area_mm2))]
    return chosen


def _any_rig(rng: Generator) -> InlineRig:
    softness = rng.choice([0.7, 2.0, 6.0], p=[0.68, 0.25, 0.07])
    return InlineRig(
        bandwidth_nm=rng.uniform(0, 28),
        source_blur_um=7.5 * rng.random() ** 1.3,
        crosstalk_um=softness * rng.random(),
        fill=rng.choice([0.5, 0.9, 1.0]),
        electrons=20_000 / 80 ** rng.random() ** 1.3,
        level=rng.uniform(0.2, 0.55),
        bits=int(rng.choice([8, 10, 12])),
        vignetting=rng.uniform(0, 0.8),
        dust_per_mm2=rng.choice([0, 0, 0, 8]),
        seed=int(rng.integers(2**31)),
    )


def _as_saved(rng: Generator, frame: Frame, gain: float) -> Frame:
    """With a wrong contrast, a tone curve, hot pixels, and a drifted or missing reference."""
    assert frame.reference is not None
    counts, reference = frame.counts.astype(np.float32), frame.reference.astype(np.float32)
    counts.flat[rng.integers(counts.size, size=rng.poisson(2))] = frame.full_scale
    gamma = np.float32(rng.uniform(0.75, 1.15) if rng.random() < 0.1 else 1)
    counts, reference = counts**gamma, reference**gamma
    pedestal = np.float32(reference.mean() * (gamma / gain - 1))
    if rng.random() < 0.4:
        return Frame(counts + pedestal)
    if rng.random() < 0.3:
        reference[1:, 1:] = reference[:-1, :-1].copy()
    drift = 1 + rng.normal(0, 0.03) * np.linspace(-1, 1, len(counts), dtype=np.float32)
    return Frame(counts + pedestal, (reference + pedestal) * drift)
