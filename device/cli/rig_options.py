"""Which instrument `calibrate` and `selftest` work on: the real one, or the demo's."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from calibration.instrument.file import load_instrument
from calibration.instrument.settings import Instrument
from calibration.procedure.record import list_calibrations
from device.assays.catalogue import ASSAYS
from device.cli.data_option import default_folder
from device.diagnostics.wiring import open_rig
from device.records.database import DATABASE
from device.records.store import Store
from device.simulated.instrument import Simulator, simulated_instrument
from firmware_bridge.light import off_on_signals
from firmware_bridge.rig import Rig

INSTALLED = Path("/etc/holocyte/instrument.yaml")


def add_rig_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--instrument", type=Path, metavar="FILE.yaml", help=f"default: {INSTALLED}"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="the data folder")
    parser.add_argument(
        "--simulated",
        action="store_true",
        help="use the demo's instrument; implied by a data folder that the demo made",
    )


def settle_options(args: argparse.Namespace) -> None:
    """`--data` and `--simulated` each supply the other's default."""
    args.data = args.data or default_folder(args.simulated)
    if os.path.isfile(args.data / DATABASE):  # noqa: PTH113 - pathlib raises where access is denied
        with Store(args.data, simulated=args.simulated or None) as store:
            args.simulated = store.simulated


def chosen_instrument(args: argparse.Namespace) -> Instrument:
    if args.instrument or not args.simulated:
        return load_instrument(args.instrument or INSTALLED)
    earlier = list_calibrations(args.data)
    return simulated_instrument(earlier[-1].assay if earlier else ASSAYS[0])


@contextmanager
def chosen_rig(
    args: argparse.Namespace, instrument: Instrument
) -> Iterator[tuple[Rig, Callable[[str], None] | None]]:
    """The rig and, if it is simulated, the function that puts a named slide in."""
    if args.simulated:
        simulator = Simulator(instrument)
        with closing(simulator.rig) as rig:
            yield rig, lambda slide: setattr(simulator.camera, "slide", slide)
    else:
        with closing(open_rig(instrument)) as rig:
            off_on_signals(rig.light.close, then=lambda: sys.exit(1))
            yield rig, None
