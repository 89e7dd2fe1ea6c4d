"""The object image of an in-line hologram, by iterating between the sample and the sensor."""

import cv2
import numpy as np
from scipy import fft

from calibration.frame import Field, Image
from calibration.propagation import transfer

ITERATIONS = 30
GUARD_UM = 60.0


def retrieve_object(
    contrast: Image, pitch_um: float, wavelength_um: float, distance_um: float, workers: int = 1
) -> Field:
    """The field just behind the sample, 1 where it is clear, with the twin image suppressed.

    At the sensor the amplitude is the measured one. At the sample the field is drawn towards 1
    by soft thresholding: objects are compact and strong, their twins spread out and weak.
    """
    height, width = contrast.shape
    guard = round(GUARD_UM / pitch_um)
    shape = (fft.next_fast_len(height + guard), fft.next_fast_len(width + guard))
    forward = transfer(shape, pitch_um, wavelength_um, distance_um)
    backward = forward.conj()
    measured = np.sqrt(np.maximum(1 + contrast, 0))

    def carried(field: Field, kernel: Field) -> Field:
        spectrum = fft.fft2(field, overwrite_x=True, workers=workers)
        spectrum *= kernel
        return np.asarray(fft.ifft2(spectrum, overwrite_x=True, workers=workers))

    scattered = np.zeros(shape, np.complex64)
    scattered[:height, :width] = measured - 1
    scattered = carried(scattered, backward)
    crowded, sparse = np.percentile(np.abs(scattered[:height:2, :width:2]), [99.5, 99.99])
    strongest = float(max(crowded, 0.6 * sparse))
    previous = scattered
    for index, threshold in enumerate(np.geomspace(0.5, 0.06, ITERATIONS).tolist()):
        # Judging strength over a neighbourhood keeps an object's weak pixels with its strong ones.
        strength = cv2.GaussianBlur(np.abs(scattered), (0, 0), max(0.6, 1.5 / pitch_um))
        scattered *= np.maximum(1 - (threshold * strongest / (strength + 1e-12)) ** 2, 0)
        ahead = scattered + (0.7 if index else 0.0) * (scattered - previous)
        previous = scattered
        at_sensor = carried(ahead, forward)
        seen = at_sensor[:height, :width]  # beyond the frame nothing was measured, so it is free
        seen += 1
        seen *= measured / (np.abs(seen) + 1e-6)
        seen -= 1
        scattered = carried(at_sensor, backward)
    return np.asarray(scattered[:height, :width] + 1)
