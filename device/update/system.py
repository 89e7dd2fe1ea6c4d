"""What an update does to the machine, as root: systemd, the installer and the service's user."""

import os
import pwd
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from calibration.errors import CodedError
from device.update.layout import PASSED

SERVICE, USER = "holocyte.service", "holocyte"
PACKAGES_MISSING = 3  # an exit status of install.sh
TRIAL_S = 900  # for a migration of a large database, then the self-test
MOST_RESTARTS = 2  # one crash may be bad luck
POLL_S = 2


@dataclass(frozen=True)
class System:
    """The version on trial writes its `verdict` through `systemd/holocyte-root`."""

    verdict: Path = Path("/run/holocyte-update/verdict")
    monotonic: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep

    def prepare(self, wheels: Path, version: Path) -> None:
        """The new version's own installer builds it, and runs its self-test of the software."""
        command = ["bash", wheels / "install.sh", "--wheels", wheels, "--prepare", version]
        if status := subprocess.run([*map(str, command)]).returncode:
            missing = status == PACKAGES_MISSING
            raise CodedError("update_needs_packages" if missing else "update_not_built")

    def configure(self, version: Path) -> None:
        subprocess.run(["bash", version / "systemd" / "install.sh", "--configure"], check=True)

    def stop_service(self) -> None:
        _systemctl("stop")

    def start_service(self) -> None:
        _systemctl("start", "--no-block")

    def try_service(self) -> None:
        """Starts the service, and raises unless it says that it has passed its self-test."""
        self.verdict.unlink(missing_ok=True)
        self.start_service()
        end_s = self.monotonic() + TRIAL_S
        while not (said := self.verdict.read_text().strip() if self.verdict.exists() else ""):
            self.sleep(POLL_S)
            if self.monotonic() > end_s or self._restarts() > MOST_RESTARTS:
                raise CodedError("update_did_not_start")
        if said != PASSED:
            raise CodedError("update_failed_self_test", said)

    def sync(self) -> None:
        os.sync()

    def hand_to_service(self, folder: Path) -> None:
        user = pwd.getpwnam(USER)
        os.chown(folder, user.pw_uid, user.pw_gid)

    @contextmanager
    def as_service(self) -> Iterator[None]:
        """The service chose every name in its folder, so root's rights are never used there."""
        user = pwd.getpwnam(USER)
        os.setgroups([])
        os.setegid(user.pw_gid)
        os.seteuid(user.pw_uid)
        try:
            yield
        finally:
            os.seteuid(0)
            os.setegid(0)

    def _restarts(self) -> int:
        """systemd counts them from the last start that was asked for."""
        return int(_systemctl("show", "--value", "--property=NRestarts"))


def _systemctl(*words: str) -> bytes:
    return subprocess.run(["systemctl", *words, SERVICE], check=True, stdout=subprocess.PIPE).stdout
