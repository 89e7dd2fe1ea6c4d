"""A whole hologram refocused onto its slide, less its twin image."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import Field
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.refocus import (
    WIDEST_FRINGE_UM,
    Band,
    back_filter,
    filtered,
    nearest_fast_length,
)
from calibration.optics.inline.twin_image import twin_image
from calibration.optics.propagation import phasor

PLANE_UM = 3.0  # half a bead's width
PLANE_BAND = Band(0.5 / PLANE_UM, 0.5, 0.12)
MARGIN_PX = 10  # the plane reaches this far beyond the frame, so that any patch lies within it
FIELD_STEP = 1 / 56  # of contrast; int8 then spans all that an object can reach
TWIN_STEP = 1 / 1024
REGION_PX = 480  # of the plane, at most; such a region's transforms fit in the cache


@dataclass(frozen=True)
class ObjectPlane:
    """The whole frame at about `PLANE_UM`. Its pixel (x, y) is origin + step · (x, y) of the frame.

    `field` is in `FIELD_STEP`s. The `twin` image, in `TWIN_STEP`s, has been subtracted from it.
    """

    field: NDArray[np.int8]
    twin: NDArray[np.int16] | None
    origin_px: NDArray[np.float64]
    step_px: NDArray[np.float64]


def refocus_plane(
    hologram: Hologram, distance_um: float, rounds: int, workers: int = 1
) -> ObjectPlane:
    """Refocuses region by region, with so many `rounds` against the twin image.

    The plane's sides are multiples of four.
    """
    down, across = (_Axis.of(hologram, distance_um, size) for size in hologram.shape)
    shape = (down.regions * down.kept, across.regions * across.kept, 2)
    field, twin = np.empty(shape, np.int8), np.empty(shape, np.int16) if rounds else None
    forward = np.outer(down.back.conj(), across.back.conj())
    twice = forward * forward
    inner = np.s_[down.guard : down.guard + down.kept, across.guard : across.guard + across.kept]

    def refocus_region(place: tuple[int, ...]) -> None:
        (top, rows, back_down), (left, columns, back_across) = (
            axis.region(index) for axis, index in zip((down, across), place, strict=True)
        )
        window = hologram.region(left, top, (down.window, across.window))
        refocused = filtered(window, window.shape, back_down, back_across)
        objects = speckle = refocused[inner]
        if twin is not None:
            speckle = twin_image(refocused, forward, twice, rounds)[inner]
            cv2.addWeighted(speckle, 1 / TWIN_STEP, speckle, 0, 0, twin[rows, columns], cv2.CV_16S)
        gain = 1 / FIELD_STEP  # this call also rounds and clips
        cv2.addWeighted(
            objects, gain, speckle, -gain * bool(rounds), 0, field[rows, columns], cv2.CV_8S
        )

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(refocus_region, np.ndindex(down.regions, across.regions)))
    step_px = np.array([across.step_px, down.step_px])
    return ObjectPlane(field, twin, -MARGIN_PX * step_px, step_px)


@dataclass(frozen=True)
class _Axis:
    """How one axis is split. A `window` of the frame's pixels is refocused by the filter `back`.

    Of the result, the first `guard` pixels lack some of their fringes, and the next are `kept`.
    """

    regions: int
    window: int
    guard: int
    kept: int
    back: Field

    @staticmethod
    def of(hologram: Hologram, distance_um: float, size: int) -> "_Axis":
        pitch_um, wavelength_um = hologram.pitch_um, hologram.optics.wavelength_um
        finest = PLANE_BAND.finest(pitch_um)
        guard = (
            math.ceil(min(wavelength_um * distance_um * finest, WIDEST_FRINGE_UM) / PLANE_UM) + 2
        )
        regions = math.ceil((size * pitch_um / PLANE_UM + 2 * MARGIN_PX) / (REGION_PX - 2 * guard))
        length = 2 * guard + int(size * pitch_um / PLANE_UM / regions)
        while True:  # both lengths must be quick to transform, which moves the pitch a little
            length = 2 * cv2.getOptimalDFTSize(length // 2 + 1)
            window = nearest_fast_length(length * PLANE_UM / pitch_um)
            kept = 4 * math.ceil((size * length / window + 2 * MARGIN_PX) / regions / 4)
            if kept + 2 * guard <= length:
                break
        frequencies = np.fft.fftfreq(length, window * pitch_um / length)
        back = back_filter(frequencies, wavelength_um, distance_um, finest, PLANE_BAND.fade)
        return _Axis(regions, window, guard, kept, back)

    @property
    def step_px(self) -> float:
        return self.window / len(self.back)

    def region(self, index: int) -> tuple[int, slice, Field]:
        """Its window's first pixel, its part of the plane, and a filter that aligns the two."""
        first, fraction = divmod((index * self.kept - self.guard - MARGIN_PX) * self.step_px, 1)
        shift = phasor(2 * np.pi * np.fft.fftfreq(len(self.back), self.step_px) * fraction)
        return int(first), slice(index * self.kept, (index + 1) * self.kept), self.back * shift
