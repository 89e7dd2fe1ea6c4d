"""The USB stick that udev has mounted."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from firmware_bridge.errors import HardwareError
from firmware_bridge.privileged import USB_MOUNTS


@dataclass(frozen=True)
class UsbDrive:
    """Each partition is mounted on a folder of its own in `media`.

    `unmount` is `Privileged().eject`: one inside the service's sandbox would not free the stick.
    """

    unmount: Callable[[Path], None]
    media: Path = USB_MOUNTS
    is_mount: Callable[[Path], bool] = os.path.ismount

    def find(self) -> Path:
        """The largest mounted partition. A folder with nothing mounted on it is the SD card."""
        sizes = {}
        for folder in self._mounts():
            try:
                sizes[folder] = shutil.disk_usage(folder).total
            except OSError:  # pulled, and not yet unmounted
                continue
        if not sizes:
            raise HardwareError("usb_missing")
        return max(sizes, key=sizes.__getitem__)

    def eject(self) -> None:
        """Returns only once every partition is unmounted."""
        for folder in self._mounts():
            self.unmount(folder)

    def _mounts(self) -> list[Path]:
        return [folder for folder in sorted(self.media.glob("*")) if self.is_mount(folder)]
