"""`holocyte bundle`: build a signed update, which a supervisor installs from a stick."""

import argparse
import shutil
from pathlib import Path

from calibration.errors import CodedError
from device.cli.output import emit
from device.records.destination import size_text
from device.update.building import build_bundle
from device.update.wheels import RELEASES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--os", required=True, choices=RELEASES, help="the Pi's release")
    parser.add_argument("--key", type=Path, required=True, metavar="FILE", help="a private SSH key")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="such as the stick")
    parser.add_argument(
        "--source", type=Path, default=Path(), metavar="DIR", help="the project; default: here"
    )
    parser.add_argument(
        "--machine", default="aarch64", choices=("aarch64", "x86_64"), help="default: a Pi's"
    )


def run(args: argparse.Namespace) -> int:
    if not shutil.which("ssh-keygen"):
        raise CodedError("bundle_not_signed", "OpenSSH's ssh-keygen is not installed")
    path = build_bundle(args.source, args.os, args.machine, args.key, args.out)
    size_bytes = path.stat().st_size
    record = {"status": "ok", "file": str(path), "size_bytes": size_bytes}
    emit(args, record, f"Wrote {path}, {size_text(size_bytes)}.")
    return 0
