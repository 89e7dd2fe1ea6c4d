"""The three things that need root, asked of `systemd/holocyte-root` over a local socket."""

import socket
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from firmware_bridge.errors import HardwareError

USB_MOUNTS = Path("/media/holocyte")


@dataclass(frozen=True)
class Privileged:
    address: Path = Path("/run/holocyte-root.socket")
    timeout_s: float = 120

    def eject(self, mount: Path) -> None:
        """Returns once the drive at `mount`, a folder in `USB_MOUNTS`, is safe to remove."""
        self._ask(f"eject {mount.name}", "eject_failed")

    def set_clock(self, moment: datetime) -> None:
        self._ask(f"set-clock {int(moment.timestamp())}", "clock_not_set")

    def power_off(self) -> None:
        self._ask("power-off", "shutdown_failed")

    def _ask(self, request: str, fault_code: str) -> None:
        try:
            with socket.socket(socket.AF_UNIX) as link:
                link.settimeout(self.timeout_s)
                link.connect(str(self.address))
                link.sendall(f"{request}\n".encode())
                with link.makefile(encoding="utf-8", errors="replace") as replies:
                    reply = replies.readline().strip()
        except OSError as error:
            raise HardwareError(fault_code, str(error)) from error
        if reply != "ok":
            raise HardwareError(fault_code, reply)
