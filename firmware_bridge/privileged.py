"""The few things that need root, asked of `systemd/holocyte-root` over a local socket."""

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

    def start_update(self, digest: str) -> None:
        """Returns once root has begun. It finds and checks the bundle with this digest itself."""
        self._ask(f"update {digest}", "update_not_built")

    def report_trial(self, verdict: str) -> None:
        self._ask(f"verdict {verdict}", "update_not_built")

    def journal(self) -> list[str]:
        """The newest entries about the instrument, each as one line of JSON."""
        return self._ask("journal", "journal_unread")

    def _ask(self, request: str, fault_code: str) -> list[str]:
        """Returns the lines that follow the answer."""
        try:
            with socket.socket(socket.AF_UNIX) as link:
                link.settimeout(self.timeout_s)
                link.connect(str(self.address))
                link.sendall(f"{request}\n".encode())
                with link.makefile(encoding="utf-8", errors="replace") as replies:
                    reply, rest = replies.readline().strip(), replies.readlines()
        except OSError as error:
            raise HardwareError(fault_code, str(error)) from error
        if reply != "ok":
            raise HardwareError(fault_code, reply)
        return rest
