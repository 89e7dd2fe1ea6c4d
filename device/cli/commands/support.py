"""`holocyte support`: write the logs and the self-tests' history, without any specimen ID."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from device.cli.data_option import add_data_option
from device.cli.output import emit
from device.records.destination import make_destination
from device.records.errors import StoreError
from device.records.store import Store
from device.support.export import export_support
from device.update.layout import Installation
from firmware_bridge.privileged import Privileged


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", type=Path, required=True, metavar="DIR")
    add_data_option(parser)


def run(args: argparse.Namespace) -> int:
    with ExitStack() as opened:
        try:
            store, facts = opened.enter_context(Store(args.data, read_only=True)), {}
        except StoreError as error:
            store, facts = None, {"failure": error.code}
        to = make_destination(args.to)
        folder = export_support(to, facts, Privileged().journal, store, Installation())
    emit(args, {"status": "ok", "folder": str(folder)}, f"Wrote {folder}.")
    return 0
