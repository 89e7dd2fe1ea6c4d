from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.errors import InvalidFrame
from calibration.frames.frame import Frame
from calibration.frames.reading import read_counts
from calibration.optics.constants import Optics
from calibration.optics.off_axis.recovery import from_phase, recover
from calibration.simulation.off_axis.fields import Blood
from calibration.simulation.off_axis.frames import PAPER_OPTICS, Microscope, simulate_red_cell_frame

Y, X = np.indices((301, 377))
SPOTS = ((90, 80), (250, 120), (170, 220))
BUMPS = sum(4 * np.exp(-(((X - x) ** 2 + (Y - y) ** 2) / 22**2)) for x, y in SPOTS)


def fringes(carrier, curvature_rad=0.0, sample=BUMPS):
    """Two beams, written out here so that the truth does not come from our simulator."""
    bowl = curvature_rad * ((X - 170) ** 2 + (Y - 160) ** 2) / 240**2
    return 120 + 90 * np.cos(2 * np.pi * (carrier[0] * X + carrier[1] * Y) + bowl + sample)


def phase_of(counts, optics=PAPER_OPTICS, **corrections):
    return recover(Frame(counts, **corrections), optics).full_size()[1]


def rms(error):
    return np.sqrt(np.mean(error[10:-10, 10:-10] ** 2))


@pytest.mark.parametrize(
    "carrier",
    [
        (0.25, 0.2),
        (-0.25, 0.2),
        (0.2, -0.3),
        (-0.2, -0.2),
        (0, 0.3),
        (0.3, 0),
        (0.42, 0.41),
        (0.1, 0.08),
    ],
)
def test_objects_come_out_positive_wherever_the_carrier_is(carrier):
    assert rms(phase_of(fringes(carrier)) - BUMPS) < 0.07


@pytest.mark.parametrize("curvature_rad", [1.5, -80, 80])
def test_curvature_is_removed_without_a_reference(curvature_rad):
    assert rms(phase_of(fringes((0.27, 0.24), curvature_rad)) - BUMPS) < 0.07


def test_a_stronger_pixel_pattern_at_nyquist_is_not_taken_for_the_carrier():
    assert rms(phase_of(fringes((0.2, 0.17)) + 110 * ((X + Y) % 2)) - BUMPS) < 0.07


@pytest.mark.parametrize("carrier", [(0.45, 0), (0.48, 0.01), (0.5, 0), (0.02, 0.47), (0.48, 0.48)])
def test_fringes_that_overlap_their_alias_are_refused_as_too_fine(carrier):
    with pytest.raises(InvalidFrame, match="carrier_too_fine"):
        phase_of(np.random.default_rng(0).normal(fringes(carrier), 2))


def test_the_stronger_coarse_fringes_of_a_stray_reflection_are_not_taken_for_the_carrier():
    stray = 130 * np.cos(2 * np.pi * (0.05 * X + 0.03 * Y))
    assert rms(phase_of(fringes((0.25, 0.2)) + stray) - BUMPS) < 0.07


def test_uneven_light_does_not_leak_from_the_edges_into_faint_fringes():
    counts = 200 + X + (fringes((0.2, 0.2)) - 120) / 30
    assert np.abs(phase_of(counts) - BUMPS)[8:-8, 8:-8].max() < 0.2


def test_noise_beyond_the_objectives_band_is_left_out():
    counts = np.random.default_rng(0).normal(fringes((0.25, 0.25), sample=0), 30)
    assert phase_of(counts, replace(PAPER_OPTICS, pixel_um=1.5))[20:-20, 20:-20].std() < 0.05


def test_amplitude_is_relative_to_the_local_light():
    counts = fringes((0.25, 0.2), sample=0) * (1 + X / 200)
    amplitude, _ = recover(Frame(counts), PAPER_OPTICS).full_size()
    assert np.abs(amplitude[40:-40, 80:-80] - 1).max() < 0.05


def test_a_dark_frame_takes_the_sensors_own_pattern_out():
    pattern = 40 * np.cos(2 * np.pi * (0.27 * X + 0.2 * Y)) + 50
    assert rms(phase_of(fringes((0.25, 0.2)) + pattern, dark=pattern) - BUMPS) < 0.07


def test_too_few_fringes_are_refused():
    with pytest.raises(InvalidFrame, match="too few fringes"):
        phase_of(fringes((0.1, 0.08), sample=0)[:64, :64])


def test_a_band_of_speckle_is_no_carrier():
    rng, (fy, fx) = (
        np.random.default_rng(0),
        np.meshgrid(*map(np.fft.fftfreq, X.shape), indexing="ij"),
    )
    band = np.hypot(fx - 0.25, fy - 0.25) < 0.16
    speckle = np.fft.ifft2(band * np.fft.fft2(rng.normal(0, 80, X.shape))).real
    with pytest.raises(InvalidFrame, match="no_carrier"):
        phase_of(rng.normal(120 + speckle, 1))


def test_a_fine_phase_map_loses_its_noise_as_it_shrinks():
    noisy = np.random.default_rng(0).normal(BUMPS, 0.3)
    assert rms(from_phase(Frame(noisy), (72, 96)).full_size()[1] - BUMPS) < 0.1


def test_a_reference_removes_ripples_that_levelling_cannot():
    ripple = 0.5 * np.sin(X / 5)
    counts, empty = fringes((0.25, 0.2), 9, BUMPS + ripple), fringes((0.25, 0.2), 9, ripple)
    assert rms(phase_of(counts, reference=empty) - BUMPS) < 0.07 < rms(phase_of(counts) - BUMPS)


def test_a_reference_without_fringes_is_refused():
    with pytest.raises(InvalidFrame, match="reference_mismatch"):
        phase_of(fringes((0.25, 0.2)), reference=np.full(X.shape, 120.0))


def test_a_colour_sensor_gives_phase_on_the_pixels_of_the_file():
    counts = fringes((0.12, 0.11))
    counts[::2] = counts[:, ::2] = 5
    assert rms(phase_of(counts, Optics(682, 3.2, 40, bayer="BGGR")) - BUMPS) < 0.07


@pytest.mark.parametrize(
    "scene",
    [
        0 * X + 100,
        80 + X / 10,
        100 + 40 * np.cos(((X - 190) ** 2 + (Y - 150) ** 2) / 400),
        90 + 2 * (X % 2),
    ],
    ids=["flat", "ramp", "in-line rings", "columns"],
)
def test_a_frame_without_a_carrier_is_invalid(scene):
    with pytest.raises(InvalidFrame, match="no_carrier"):
        phase_of(np.random.default_rng(0).normal(scene, 2))


@pytest.mark.parametrize("defocus_um", [-30, 0, 4, 12])
def test_a_frame_is_refocused_only_when_it_needs_it(defocus_um):
    rig = Microscope(defocus_um=defocus_um)
    made = simulate_red_cell_frame(
        np.random.default_rng(1), shape=(320, 320), blood=Blood(14), rig=rig
    )
    found_um = recover(made.frame, PAPER_OPTICS).distance_um
    assert found_um == pytest.approx(-defocus_um, rel=0.15)


@pytest.mark.parametrize(
    "blood",
    [Blood(20, dried=True, dried_path_um=0.42), Blood(80, touching=0.9, spacing=(0.85, 1.05))],
    ids=["steep", "dense"],
)
def test_steep_and_dense_cells_keep_their_height(blood):
    rig = Microscope(numerical_aperture=0.5)
    made = simulate_red_cell_frame(np.random.default_rng(2), shape=(380, 380), blood=blood, rig=rig)
    error = phase_of(made.frame.counts) - made.truth.path_um * 2 * np.pi / 0.682
    assert np.mean(np.abs(error[made.truth.cover == 1]) > 2) < 0.05
    assert abs(np.median(error)) < 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_wrapped_tilted_phase_map_is_unwrapped_and_levelled(sign):
    wrapped = np.angle(np.exp(1j * sign * (BUMPS + X / 30)))
    assert rms(from_phase(Frame(wrapped), (184, 232)).full_size()[1] - BUMPS) < 0.07


def test_an_absorbing_sample_in_focus_stays_there():
    bars = 1 - 0.7 * ((X // 14 % 3 == 0) & (abs(X - 190) < 90) & (abs(Y - 150) < 50))
    wave = cv2.GaussianBlur(bars, (0, 0), 1.5)
    counts = 60 * np.abs(wave + np.exp(2j * np.pi * (0.27 * X + 0.25 * Y))) ** 2
    assert recover(Frame(counts), PAPER_OPTICS).distance_um == 0


def test_phase_agrees_with_the_authors_own_map(holograms):
    counts = read_counts(holograms / "off-axis/red_cells_overlapping.bmp")
    theirs = read_counts(holograms / "off-axis/red_cells_overlapping_authors_phase.tif")
    gap = np.exp(1j * (phase_of(counts, Optics(633, 3.75, 40)) - theirs * (2 * np.pi / 255)))
    real, imaginary = (
        cv2.GaussianBlur(part.astype("f4"), (0, 0), 40) for part in (gap.real, gap.imag)
    )
    assert np.angle(gap / (real + 1j * imaginary)).std() < 0.1


@pytest.mark.parametrize("referenced", [False, True])
@pytest.mark.parametrize("magnification", [1, 40])
def test_a_cell_that_fills_the_frame_keeps_its_peak(holograms, referenced, magnification):
    counts = read_counts(holograms / "off-axis/hl60.npy")
    reference = read_counts(holograms / "off-axis/hl60_reference.npy") if referenced else None
    phase = phase_of(
        counts, replace(PAPER_OPTICS, magnification=magnification), reference=reference
    )
    assert phase.max() == pytest.approx(5.0, abs=0.25)


@pytest.mark.parametrize("bands", [(0.018, 0.01), (0.012, 0.004), (0.02, 0), (0.005, 0.016)])
def test_wide_bands_of_light_are_no_carrier(bands):
    y, x = np.indices((301, 377))
    light = 200 + 40 * np.cos(2 * np.pi * (bands[0] * x + bands[1] * y))
    counts = np.random.default_rng(0).normal(light, 2).astype(np.float32)
    with pytest.raises(InvalidFrame, match="no_carrier"):
        recover(Frame(counts), Optics(682, 6.45, 40))


def test_a_sharp_edge_does_not_ring_far_into_the_background():
    from_middle = np.hypot(X - 188, Y - 150)
    phase = phase_of(fringes((0.251, 0.223), sample=2.5 * (from_middle < 22)))
    assert np.abs(phase[(from_middle > 45) & (from_middle < 75)]).max() < 0.012


def test_an_uneven_background_does_not_climb_onto_dense_cells():
    blood, rig = Blood(50, touching=0.9, spacing=(0.85, 1.05)), Microscope(aberration_rad=1)
    made = simulate_red_cell_frame(np.random.default_rng(0), shape=(320, 320), blood=blood, rig=rig)
    error = phase_of(made.frame.counts) - made.truth.path_um * 2 * np.pi / 0.682
    assert abs(error.mean()) < 0.15
