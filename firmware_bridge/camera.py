"""What any camera provides, real or simulated."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class RawFrame:
    """The whole sensor's counts, from 0 to `full_scale`, black level included.

    `exposure_us` and `gain` are what the sensor reports having used; `bayer` is None for mono.
    """

    counts: NDArray[np.uint16] = field(repr=False)
    full_scale: int
    black_level: float
    bayer: str | None
    exposure_us: int
    gain: float
    sensor: str


class Camera(Protocol):
    """Each method returns in bounded time or raises `HardwareError`."""

    def prepare(self, exposure_us: int, gain: float) -> None:
        """Open or recover the camera and apply the settings. Called with the light off."""

    def capture(self) -> RawFrame:
        """A frame whose exposure began after this call."""

    def close(self) -> None: ...
