"""The `holocyte` command. Only the chosen command's module is imported, so help is instant.

A command's module has `add_arguments(parser)` and `run(args)`, which returns the exit status.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from calibration.errors import BadSetting, CodedError
from device import faults
from device.cli.output import emit_fault
from firmware_bridge.errors import HardwareError

COMMANDS = {
    "run": "run the instrument",
    "demo": "run a simulated instrument",
    "analyze": "count beads or measure red cells in hologram files",
    "reconstruct": "turn a hologram into amplitude and phase",
    "simulate": "write simulated frames with their truth",
    "results": "list stored tests",
    "export": "write the reports of stored tests to a folder",
    "verify": "check the store, its frames and the audit trail",
    "audit": "print the audit trail",
    "backup": "copy the data folder to another drive",
    "archive": "back up, then free the space of the frames copied",
    "restore": "bring a backup into a data folder",
    "reanalyze": "analyse stored tests again; their issued results stand",
    "calibrate": "calibrate the instrument",
    "selftest": "check each part of the instrument",
    "bench": "time both assays on this machine",
    "reset-pin": "forget a lost supervisor PIN",
    "label": "import, export or list the labels of cells",
    "retrain": "learn from the labels; a model is activated only if it is better",
    "model": "list the bead models, roll back, or install one",
    "study": "compare the papers' methods with ours (workstation)",
    "train": "rebuild the model sets (workstation)",
}


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are small: idle BLAS threads would only spin against the networks' own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="holocyte", description="A holographic cytometer. For research use only."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if words[:1] == [name]:
            module = importlib.import_module(f"device.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="one JSON object a line")
    args = parser.parse_args(words)
    try:
        return int(module.run(args))
    except BadSetting as error:
        print(f"holocyte {args.command}: {faults.reason(error)['message']}", file=sys.stderr)
        return 2
    except (CodedError, HardwareError) as error:
        emit_fault(args, error)
        return 1
    except BrokenPipeError:  # the reader left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
