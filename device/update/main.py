"""`holocyte-updater`, which systemd runs as root. People use the screen or the installer."""

import argparse
import fcntl
import logging
import os
from pathlib import Path

from device.update.installing import finish, install
from device.update.layout import Installation
from device.update.system import System

LOCK = Path("/run/holocyte-install.lock")  # the installer's


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("install").add_argument("digest")
    steps.add_parser("finish")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    os.umask(0o022)
    here = Installation()
    with LOCK.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            parser.exit(message="The installer or another update is running.\n")
        if args.step == "install":
            install(here, System(), args.digest)
        elif here.fallback.is_symlink():
            finish(here, System())
