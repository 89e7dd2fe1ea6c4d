"""The instrument's parts together, and the one sequence by which a frame is taken."""

import threading
import time
from dataclasses import dataclass, field

from firmware_bridge.camera import Camera, RawFrame
from firmware_bridge.light import Light
from firmware_bridge.pins import Button, Lid


@dataclass(frozen=True)
class Rig:
    camera: Camera
    light: Light
    button: Button
    lid: Lid | None
    settle_s: float
    _turn: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def prepare(self, exposure_us: int, gain: float) -> None:
        """Start the camera ahead of a capture."""
        with self._turn:
            self.camera.prepare(exposure_us, gain)

    def capture(self, exposure_us: int, gain: float, lit: bool = True) -> RawFrame:
        """Slow work and recovery happen first, so the light is on for one frame only."""
        with self._turn:
            self.camera.prepare(exposure_us, gain)
            with self.light.held(on=lit):
                time.sleep(self.settle_s)
                return self.camera.capture()

    def close(self) -> None:
        for part in (self.light, self.button, self.lid, self.camera):
            if part is not None:
                part.close()
