"""How a command is told which stored tests to work on."""

import argparse
import os
from collections.abc import Callable

from calibration.errors import CodedError
from device import faults
from device.cli.output import emit
from device.records.entries import Record
from device.records.store import Store


def add_search_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--search",
        type=lambda text: os.fsencode(text).decode(errors="replace"),  # SQLite takes only UTF-8
        default="",
        metavar="TEXT",
        help="only tests with this in their ID, operator, marker, lot or date",
    )


def report_each(args: argparse.Namespace, store: Store, report: Callable[[Record], None]) -> int:
    """Each of `args.tests`; one that fails does not stop the rest. Returns the exit status."""
    failed = False
    for test_id in args.tests:
        try:
            report(store.tests.get(test_id))
        except CodedError as error:
            refusal = faults.refusal(error)
            emit(args, {"id": test_id, **refusal}, f"{test_id}: {refusal['reason']['message']}")
            failed = True
    return int(failed)
