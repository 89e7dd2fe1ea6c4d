"""Stands in for picamera2: a mono sensor that sees the light's pin and the slide in `RIG`.

The file `streaming` exists while it streams. `make test` holds the driver against the real library.
"""

import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np

RIG, SLIDES = Path("/dev/shm/rig"), Path("/slides")
BITS, BLACK, NOMINAL_EXPOSURE_US = 12, 64, 15_000
NOISE_DIVISOR_IN_THE_DARK = 16


def SensorFormat(name):
    return SimpleNamespace(unpacked=name, bit_depth=BITS)


class Picamera2:
    sensor_format = f"R{BITS}"

    @staticmethod
    def global_camera_info():
        return [{"Model": "ov9281", "Id": "/base/i2c"}]

    def __init__(self, _):
        self.sensor_resolution = np.load(SLIDES / "empty-0.npy").shape[::-1]
        self.camera_controls = {"ExposureTime": (40, 10**7, 0), "AnalogueGain": (1, 16, 1)}
        self.started = False
        self._noise = np.load(SLIDES / "noise.npy")

    def create_still_configuration(self, **configuration):
        return configuration

    def configure(self, configuration):
        self.camera_configuration = lambda: configuration

    def set_controls(self, controls):
        self._controls = controls

    def start(self):
        self.started = True
        (RIG / "streaming").touch()

    def stop(self):
        self.started = False
        (RIG / "streaming").unlink(missing_ok=True)

    def capture_request(self, wait, flush):
        assert self.started
        metadata = {**self._controls, "SensorBlackLevels": (BLACK << (16 - BITS),) * 4}
        return SimpleNamespace(
            get_metadata=lambda: metadata, make_array=self._expose, release=lambda: None
        )

    def _expose(self, _):
        """In integers, which an emulator is quick at."""
        slide = (RIG / "slide").read_text() if (RIG / "slide").exists() else "empty-0"
        light = np.load(SLIDES / f"{slide}.npy").astype(np.int32)
        start = random.randrange(self._noise.size - light.size)
        noise = self._noise[start : start + light.size].reshape(light.shape)
        if (RIG / "pin26").read_text() == "1":
            counts = light * self._controls["ExposureTime"] // NOMINAL_EXPOSURE_US + noise
        else:
            counts = noise // NOISE_DIVISOR_IN_THE_DARK
        return (counts + BLACK).clip(0, 2**BITS - 1).astype("<u2").view(np.uint8)

    def cancel_all_and_flush(self):
        pass

    close = stop
