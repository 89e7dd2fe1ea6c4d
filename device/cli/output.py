"""Results go to standard output, as text or JSON; everything else goes to standard error."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from device import faults


def emit(args: argparse.Namespace, record: Mapping[str, Any], text: str) -> None:
    try:
        print(json.dumps(record, allow_nan=False) if args.json else text, flush=True)
    except OSError:  # a closed pipe or a full disk, which must not fail again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def tell_fault(args: argparse.Namespace, error: faults.Coded) -> None:
    print(f"holocyte {args.command}: {faults.reason(error)['message']}", file=sys.stderr)


def emit_fault(
    args: argparse.Namespace, error: faults.Coded, records: Iterable[Mapping[str, Any]] = ({},)
) -> None:
    """Report a fault that ended the whole command: as JSON, in each record that was due."""
    tell_fault(args, error)
    for record in records if args.json else ():
        emit(args, {**record, **faults.refusal(error)}, "")
