"""`holocyte run`: the daemon and its screen, on real hardware."""

import argparse
import functools
import os
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from calibration.errors import CodedError
from calibration.instrument.file import load_instrument
from calibration.instrument.settings import ScreenSettings
from device.cli.data_option import add_data_option
from device.cli.output import emit
from device.daemon.announcing import on_result
from device.daemon.contract import RecordView
from device.daemon.halted import Halted
from device.daemon.machine import Host, real_machine
from device.daemon.repairing import repair_with
from device.daemon.replies import RepairedView
from device.daemon.support import support_to_stick
from device.daemon.updating import report_trial
from device.daemon.worker import Daemon
from device.records.lock import holding
from device.records.progress import Progress
from device.records.store import Store
from device.screen.display import has_display
from device.update.layout import Installation
from firmware_bridge.light import off_on_signals
from firmware_bridge.privileged import Privileged
from firmware_bridge.usb import UsbDrive
from firmware_bridge.watchdog import Watchdog


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--instrument", type=Path, required=True, metavar="FILE.yaml")
    add_data_option(parser)


def run(args: argparse.Namespace) -> int:
    screen, watchdog = ScreenSettings(), Watchdog()
    with ExitStack() as opened:
        try:
            instrument = load_instrument(args.instrument)
            screen = instrument.screen
            store = opened.enter_context(Store(args.data, simulated=False, daemon=True))
        except CodedError as error:
            if "NOTIFY_SOCKET" not in os.environ:
                raise
            # Under systemd nobody reads the message, and an exit would only bring a restart.
            halted = _halted(error, args.data)
            window = opened.enter_context(closing(_window(halted, screen, args.data)))
            halted.restart = window.quit
            window.run(watchdog)
            return 0
        daemon = Daemon(real_machine(instrument), store, watchdog)
        with closing(daemon):
            window = opened.enter_context(closing(_window(daemon, screen, args.data)))
            off_on_signals(daemon.close_light, window.quit)
            daemon.listen(on_result(lambda record: _log(args, record)))
            daemon.start()
            window.run(watchdog)
    return 0


def _halted(error: CodedError, data: Path) -> Halted:
    host = Host(Installation(), Privileged())
    report_trial(host, error.code)
    drive, facts = UsbDrive(host.root.eject), {"failure": error.code}
    export_support = functools.partial(support_to_stick, drive, facts, host, None)
    return Halted(error, host.root.power_off, functools.partial(_repair, data), export_support)


def _repair(data: Path, progress: Progress) -> RepairedView:
    with holding(data):
        return repair_with(UsbDrive(Privileged().eject), data, progress, lambda: datetime.now(UTC))


def _window(backend: Daemon | Halted, screen: ScreenSettings, data: Path) -> Any:
    if not has_display(unseen_counts=True):
        raise CodedError("no_display")
    from device.screen.window import Window  # Qt needs libraries that only a screen brings

    return Window(backend, screen, data)


def _log(args: argparse.Namespace, record: RecordView) -> None:
    """This goes to the journal, so it holds no specimen ID."""
    line = {"id": record["id"], "kind": record["kind"], "outcome": record["outcome"]}
    emit(args, line, f"{record['name']} {record['kind']} {record['outcome']}")
