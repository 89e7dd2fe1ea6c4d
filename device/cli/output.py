"""Results go to standard output, as text or JSON; everything else goes to standard error."""

import argparse
import json
import sys
from collections.abc import Mapping
from typing import Any

from device import faults


def emit(args: argparse.Namespace, record: Mapping[str, Any], text: str) -> None:
    print(json.dumps(record, allow_nan=False) if args.json else text, flush=True)


def emit_fault(args: argparse.Namespace, error: faults.Coded) -> None:
    """Report a fault that ended the whole command."""
    reason = faults.reason(error)
    print(f"holocyte {args.command}: {reason['message']}", file=sys.stderr)
    if args.json:
        emit(args, faults.refusal(error), "")
