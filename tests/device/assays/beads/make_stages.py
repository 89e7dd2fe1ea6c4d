"""Draws the manual's picture of each stage: `python -m tests.device.assays.beads.make_stages`."""

from pathlib import Path

import cv2
import numpy as np

from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.object_plane import FIELD_STEP, refocus_plane
from device.assays.beads.pictures import overlay
from device.assays.catalogue import open_assay
from tests.device.assays.beads.specimens import FINE, Specimen

PICTURE = Path(__file__).parents[4] / "docs/images/bead-stages.png"
SIDE_PX, SHOWN_PX, CORNER_PX = 290, 112, 100


def grey(values):
    return cv2.cvtColor(np.clip(170 + 110 * values, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def shown(picture, origin_px=(0, 0), step_px=(1, 1)):
    """The same part of the slide, from a picture with any pitch."""
    scale = SHOWN_PX / SIDE_PX / np.asarray(step_px, float)
    shift = (CORNER_PX - np.asarray(origin_px)) / step_px
    mapping = np.column_stack([np.diag(scale), shift])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, mapping, (SIDE_PX, SIDE_PX), flags=flags)


def titled(title, picture):
    framed = cv2.copyMakeBorder(picture, 24, 4, 4, 4, cv2.BORDER_CONSTANT, value=(255,) * 3)
    return cv2.putText(framed, title, (4, 17), 0, 0.5, (0, 0, 0), 1, cv2.LINE_AA)


def main():
    specimen = Specimen(110, red_per_cell=1, clumped=0.4)
    frame = specimen.frame(np.random.default_rng(4), FINE, 700, 40).frame
    assay, hologram = open_assay("beads"), Hologram(frame, FINE)
    survey, field = assay.survey(hologram, FINE.distance_um), assay.analyse(frame, FINE)
    coarse = survey.overview
    speckled, marked = (
        shown(grey(plane.field[..., 0] * FIELD_STEP), plane.origin_px, plane.step_px)
        for plane in (refocus_plane(hologram, FINE.distance_um, 0), survey.slide.plane)
    )
    for points, radius, colour in (
        (survey.marks.beads, 2, (130, 190, 0)),
        (survey.marks.candidates, 13, (0, 80, 213)),
    ):
        for x, y in np.rint((points - CORNER_PX) * SIDE_PX / SHOWN_PX).astype(int).tolist():
            cv2.circle(marked, (x, y), radius, colour, 2 if radius < 5 else 1, cv2.LINE_AA)
    cells = field.patches[[one.kind == "cell" for one in field.objects[: len(field.patches)]]][:8]
    pairs = [np.hstack([patch[..., 0], patch[..., 1]]) for patch in cells]
    patches = grey(np.vstack([np.hstack(pairs[row : row + 2]) for row in range(0, 8, 2)]))
    panels = [
        titled("1, 2. Contrast, with its rings", shown(grey(2 * hologram.contrast()))),
        titled("3. Overview", shown(grey(coarse.field[..., 0]), coarse.origin_px, coarse.step_px)),
        titled("4. Refocused, with its twin image", speckled),
        titled("4, 5. Without it, and marked", marked),
        titled("6, 7. Patches: real, imaginary", cv2.resize(patches, (SIDE_PX,) * 2)),
        titled("8. The overlay", shown(overlay(field, frame, FINE)[..., ::-1].copy())),
    ]
    cv2.imwrite(str(PICTURE), np.vstack([np.hstack(panels[:3]), np.hstack(panels[3:])]))


if __name__ == "__main__":
    main()
