"""The `holocyte` command. Only the chosen command's module is imported, so help is instant.

A command's module has `add_arguments(parser)` and `run(args)`, which returns the exit status.
"""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from calibration.errors import BadSetting, CodedError
from device import __version__
from device.cli.output import emit_fault, tell_fault
from firmware_bridge.errors import HardwareError

COMMANDS = {
    "run": "run the instrument",
    "demo": "run a simulated instrument",
    "analyze": "count beads or measure red cells in hologram files",
    "compare": "compare a marker's frames with its IgG slide's, as a guided test does",
    "reconstruct": "turn a hologram into amplitude and phase",
    "simulate": "write simulated frames with their truth",
    "results": "list stored tests",
    "export": "write the reports of stored tests to a folder",
    "summarize": "merge many clinics' exports into one table and one page",
    "district-key": "show, install or remove the key to which exports are encrypted",
    "verify": "check the store, its frames and the audit trail",
    "audit": "print the audit trail",
    "backup": "copy the data folder to another drive",
    "archive": "back up, then free the space of the frames copied",
    "restore": "bring a backup into a data folder",
    "repair": "mend a damaged data folder, from its backups if given",
    "support": "write the logs and self-tests for support, without specimen IDs",
    "reanalyze": "analyse stored tests again; their issued results stand",
    "calibrate": "calibrate the instrument",
    "selftest": "check each part of the instrument",
    "bench": "time each assay on this machine",
    "reset-pin": "forget a lost supervisor PIN",
    "label": "import, export or list the labels of cells",
    "retrain": "learn from the labels; a model is activated only if it is better",
    "model": "list a site's models, roll back, or install one",
    "bundle": "build a signed update for a stick (workstation)",
    "study": "compare the papers' methods with ours (workstation)",
    "train": "rebuild the model sets (workstation)",
}


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are small: idle BLAS threads would only spin against the networks' own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if argv is None:  # on its way out, Python would search every library for cycles: 60 ms
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file name or a µ may not fit its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(_parsed(list(sys.argv[1:] if argv is None else argv)))
    except BrokenPipeError:  # the reader left, as `head` does
        return 1
    except KeyboardInterrupt:
        return 130


def _parsed(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="holocyte", description="A holographic cytometer. For research use only."
    )
    parser.add_argument("--version", action="version", version=f"holocyte {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if words[:1] == [name]:
            _module(name).add_arguments(command)
            command.add_argument("--json", action="store_true", help="one JSON object a line")
    return parser.parse_args(words)


def _run(args: argparse.Namespace) -> int:
    try:
        return int(_module(args.command).run(args))
    except BadSetting as error:
        tell_fault(args, error)
        return 2
    except (CodedError, HardwareError) as error:
        emit_fault(args, error)
    except BrokenPipeError:
        raise
    except OSError as error:
        emit_fault(args, CodedError("file_refused", str(error)))
    return 1


def _module(command: str) -> ModuleType:
    return importlib.import_module(f"device.cli.commands.{command.replace('-', '_')}")
