"""Where an installed Holocyte lives, and the record of its last update.

Root writes the record and the service reads it. They may be of different versions, so its fields
and phases can be added to but never changed.
"""

import json
import platform
import sys
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from device import __version__
from device.records.durable import write_durably

PREPARING = "preparing"  # neither the version in use nor the data has been touched
TRYING = "trying"  # the data has a whole copy, and the new version may have been started
INSTALLED, UNDONE, ABANDONED = "installed", "undone", "abandoned"
PASSED = "passed"  # the verdict of a version on trial, unless it is a fault's code


def this_system() -> str:
    """The release and processor for which wheels must be built, such as `trixie-aarch64`."""
    release = platform.freedesktop_os_release() if sys.platform == "linux" else {}
    return f"{release.get('VERSION_CODENAME', sys.platform)}-{platform.machine()}"


@dataclass(frozen=True)
class Attempt:
    """`token` tells it from every other. `code` and `detail` are the fault that ended it."""

    token: str
    old: str
    new: str
    phase: str = PREPARING
    stage: str = "update_copy"
    code: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Installation:
    """Only `data` and the sticks in `media` can be changed by the service."""

    prefix: Path = Path("/opt/holocyte")
    keys: Path = Path("/etc/holocyte/update-keys")
    data: Path = Path("/var/lib/holocyte")
    data_copy: Path = Path("/var/lib/holocyte-before-update")
    media: Path = Path("/media/holocyte")
    version: str = __version__
    system: str = field(default_factory=this_system)

    @property
    def current(self) -> Path:
        """A link to the version in use."""
        return self.prefix / "current"

    @property
    def fallback(self) -> Path:
        """While an update has anything left to do, a link to a version that is known to work."""
        return self.prefix / "fallback"

    @property
    def incoming(self) -> Path:
        return self.prefix / "incoming"

    def attempt(self) -> Attempt | None:
        try:
            stored = json.loads((self.prefix / "update.json").read_bytes())
            return Attempt(**{one.name: stored[one.name] for one in fields(Attempt)})
        except (FileNotFoundError, ValueError, KeyError):
            return None

    def record(self, attempt: Attempt) -> Attempt:
        write_durably(self.prefix / "update.json", json.dumps(asdict(attempt)).encode())
        return attempt
