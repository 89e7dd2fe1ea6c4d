"""The distance from sample to sensor of an in-line hologram.

The rings in the spectrum give it in a millisecond, where they are clear. Otherwise each plane is
tried by phase retrieval, which also holds for lone cells, strong lenses and very wide fringes.
"""

import math

import numpy as np

from calibration.errors import InvalidFrame
from calibration.optics.constants import PLAUSIBLE, Optics
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.focus_misfit import (
    DEEP,
    MANY_CELLS,
    ONE_CELL,
    Valley,
    misfit_valley,
)
from calibration.optics.inline.focus_rings import RingPeak, RingProfile, ring_profile
from calibration.optics.inline.focus_tiles import busiest_tiles

NEAR_SEARCH = (0.7, 1.3)  # times the stated distance, which is good to 15%
WIDE_STEP = 1.35  # between the middles of the ranges that a wide search tries; they overlap by half
MOST_TILES = 4  # where the busiest one leaves a doubt
LEAST_STRUCTURE = 1.5  # the power of coarse detail over that of fine; white noise has 1

# A sample this near a bare sensor is of cells and beads, whose bright spots lie too close to them
# to mislead a clear peak. A narrow peak, which only fine detail makes, is trusted at any distance.
LENS_FREE_UM, NARROW_PEAK = 3000.0, 0.04
# A clear peak is strong and sharp, and has little beyond it.
CLEAR_STRENGTH, CLEAR_SHARPNESS, CLEAR_RIVAL, CLEAR_BEYOND = 12.0, 120.0, 0.55, 0.15
# A weaker peak still marks the sample if the rings end there: a dense sample has no other mark.
EDGE_SHARPNESS, EDGE_BEYOND = 50.0, 0.4
MOST_PULL = 1.4  # the most by which a lens shortens the distance of a valley
VALLEY_ERROR = 0.97  # and the least share of it at which the sample may still lie
SHALLOWEST = 1.1  # of the valleys of misfit that count; noise makes 1.05
RIVAL_DEPTH = 0.6  # a second valley with this share of the best one's rise leaves the choice open
PERIODIC_SHARE = 0.2  # of the power, in a few spots of the spectrum; cells put under 0.1 there


def find_focus(hologram: Hologram) -> float:
    """Gives the air-equivalent distance in µm: near the optics' own, or anywhere if they have none.

    Raises `InvalidFrame`, naming the distances searched, where it cannot tell.
    """
    starts_um = _starts_um(hologram.optics)
    profile = ring_profile(hologram)
    curve = profile.curve()
    peak = curve.peak()
    spans_um = [(NEAR_SEARCH[0] * start, NEAR_SEARCH[1] * start) for start in starts_um]
    spans_um = spans_um or [(float(curve.distances_um[0]), _farthest_um(hologram))]
    if peak and _is_clear(peak, hologram):
        if not starts_um or any(low <= peak.distance_um <= high for low, high in spans_um):
            return peak.distance_um
        detail = f"the fringes come from {peak.distance_um:.0f} µm, not {starts_um[0]:.0f} µm"
        raise InvalidFrame("out_of_focus", detail)
    if peak is None and not _has_structure(hologram):
        raise InvalidFrame("no_fringes")

    searched = " or ".join(f"{low:.0f} to {high:.0f} µm" for low, high in spans_um)
    unsure = f"no single plane from {searched} is sharp"
    if profile.spot_share > PERIODIC_SHARE:  # its self-images (Talbot's) fit as well as it does
        valleys, unsure = [], f"{unsure}: the sample is a periodic pattern"
        spans_um = spans_um if starts_um else []
    elif starts_um:
        valleys = [_search_near(hologram, start_um, peak) for start_um in starts_um]
    else:
        valleys = _search_widely(hologram, peak, *spans_um[0])
    if valleys := [valley for valley in valleys if valley.depth >= SHALLOWEST]:
        best = max(valleys, key=lambda valley: valley.depth)
        if any(_is_rival(valley, best) for valley in valleys):
            raise InvalidFrame("out_of_focus", unsure)
        return _checked_against_rings(best, profile)
    for span_um in spans_um:
        peak = profile.curve(whole_band=True).peak(*span_um)
        if peak and peak.beyond <= EDGE_BEYOND and peak.sharpness >= EDGE_SHARPNESS:
            return peak.distance_um
    raise InvalidFrame("out_of_focus", unsure)


def _starts_um(optics: Optics) -> list[float]:
    """A point source that magnifies M times acts as a plane wave does over 1/M of the distance."""
    if optics.distance_um is None:
        return []
    if optics.magnification <= 1:
        return [optics.distance_um]
    return [optics.distance_um, optics.distance_um / optics.magnification]


def _is_clear(peak: RingPeak, hologram: Hologram) -> bool:
    return (
        peak.strength >= CLEAR_STRENGTH
        and peak.sharpness >= CLEAR_SHARPNESS
        and peak.rival <= CLEAR_RIVAL
        and peak.beyond <= CLEAR_BEYOND
        and (peak.width <= NARROW_PEAK or _is_lens_free(hologram, peak.distance_um))
    )


def _is_lens_free(hologram: Hologram, distance_um: float) -> bool:
    return hologram.optics.magnification == 1 and distance_um <= LENS_FREE_UM


def _checked_against_rings(valley: Valley, profile: RingProfile) -> float:
    """Lenses draw a valley towards the sensor, so sharp rings beyond it overrule it.

    Blunt rings beyond a shallow valley are the far side of a deep sample, whose middle is taken.
    """
    span_um = VALLEY_ERROR * valley.distance_um, MOST_PULL * valley.distance_um
    rings = profile.curve(whole_band=True).peak(*span_um)
    if rings is None or rings.beyond > EDGE_BEYOND:
        return valley.distance_um
    if rings.sharpness >= EDGE_SHARPNESS:
        return rings.distance_um
    middle_um = (valley.distance_um + rings.distance_um) / 2
    return middle_um if valley.depth < DEEP else valley.distance_um


def _is_rival(valley: Valley, best: Valley) -> bool:
    apart = not 1 / MOST_PULL < valley.distance_um / best.distance_um < MOST_PULL
    return apart and math.log(valley.depth) > RIVAL_DEPTH * math.log(best.depth)


def _search_near(hologram: Hologram, middle_um: float, peak: RingPeak | None) -> Valley:
    """One tile is enough where its valley is deep, and a lens-free cell fits in a small one."""
    guess_um: float | None = peak.distance_um if peak else middle_um
    tile, guess_um = (
        (ONE_CELL, guess_um) if _is_lens_free(hologram, middle_um) else (MANY_CELLS, None)
    )
    if max(hologram.shape) < MANY_CELLS.side:  # there is no second try, so every plane is tried
        return misfit_valley(hologram, middle_um, tile)
    valley = misfit_valley(hologram, middle_um, tile, guess_um=guess_um)
    if valley.depth >= DEEP:
        return valley
    return misfit_valley(hologram, middle_um, MANY_CELLS, MOST_TILES)


def _search_widely(
    hologram: Hologram, peak: RingPeak | None, low_um: float, high_um: float
) -> list[Valley]:
    """A deep valley at the rings' peak spares the search of the whole range."""
    if peak and (valley := _search_near(hologram, peak.distance_um, peak)).depth >= DEEP:
        return [valley]
    middles_um = low_um * WIDE_STEP ** np.arange(1, max(math.log(high_um / low_um, WIDE_STEP), 2))
    return [misfit_valley(hologram, middle_um, MANY_CELLS) for middle_um in middles_um.tolist()]


def _farthest_um(hologram: Hologram) -> float:
    """The distance at which an object's third bright ring, of radius √(6λz), spans the frame."""
    side_um = min(hologram.shape) * hologram.pitch_um
    return min(side_um**2 / (24 * hologram.optics.wavelength_um), PLAUSIBLE["distance_um"][1])


def _has_structure(hologram: Hologram) -> bool:
    """Whether the busiest tile holds more than noise, which is as strong at every scale."""
    (tile,) = busiest_tiles(hologram, MANY_CELLS.side, 1, 1)
    coarse, fine = (float(np.var(tile[step:] - tile[:-step])) for step in (8, 1))
    return coarse > LEAST_STRUCTURE * fine
