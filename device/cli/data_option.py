"""`--data`, and who is at the keyboard."""

import argparse
import getpass
import os
from pathlib import Path

SERVICE_FOLDER = Path("/var/lib/holocyte")


def default_folder(simulated: bool = False) -> Path:
    """The service's folder where it is installed, else the user's own; the demo's is apart."""
    own = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "holocyte")
    if simulated:
        return own / "demo"
    return SERVICE_FOLDER if SERVICE_FOLDER.is_dir() else own / "data"


def add_data_option(parser: argparse.ArgumentParser, simulated: bool = False) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        default=default_folder(simulated),
        metavar="DIR",
        help="the data folder (default: %(default)s)",
    )


def os_user() -> str:
    """Whom the audit trail credits for a command."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
