"""`holocyte demo`: the same daemon on a simulated instrument."""

import argparse
import itertools
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from calibration.errors import BadSetting
from calibration.instrument.settings import ScreenSettings
from device.assays.catalogue import ASSAYS
from device.cli.commands.results import emit_record
from device.cli.data_option import add_data_option
from device.cli.options import whole
from device.daemon.announcing import on_result
from device.daemon.machine import LOOK_EVERY_S
from device.daemon.worker import Daemon
from device.records.errors import StoreError
from device.records.store import Store
from device.screen.display import has_display
from device.simulated.instrument import STICK, Simulator, simulated_instrument
from device.simulated.script import OPERATOR, PIN, Script
from device.simulated.slides import specimens
from device.simulated.tray import Tray
from firmware_bridge.light import off_on_signals
from firmware_bridge.watchdog import Watchdog

SIZES = ("800x480", "480x320", "720x1280")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    slides = "; ".join(f"{assay}: {', '.join(specimens(assay))}" for assay in ASSAYS)
    parser.add_argument("--assay", choices=ASSAYS, default=ASSAYS[0])
    parser.add_argument("--headless", action="store_true", help="run tests by script, then exit")
    parser.add_argument("--tests", type=whole(0, 100_000), metavar="N", help="default 1")
    parser.add_argument("--screenshots", type=Path, metavar="DIR", help="save each screen as PNG")
    parser.add_argument("--slide", help=f"the specimens; default: each in turn ({slides})")
    parser.add_argument("--size", choices=SIZES, default=SIZES[0], help="of the screen")
    parser.add_argument("--rotate", type=int, choices=(0, 90, 180, 270), default=0)
    parser.add_argument(
        "--by-hand", action="store_true", help="leave PIN, calibration, lot and controls to you"
    )
    add_data_option(parser, simulated=True)


def run(args: argparse.Namespace) -> int:
    if args.slide not in (None, *specimens(args.assay)):
        raise BadSetting("no_such_slide", ", ".join(specimens(args.assay)))
    scripted = args.headless or args.tests is not None or args.screenshots or not has_display()
    with ExitStack() as opened:
        simulator = Simulator(simulated_instrument(args.assay))
        opened.callback(simulator.rig.close)
        store = opened.enter_context(
            Store(args.data, simulated=True, daemon=True, now=simulator.now)
        )
        simulator.camera.reseed(store.tests.count())  # repeatable, yet never the same cells twice
        machine = simulator.machine(store.folder, None if scripted else LOOK_EVERY_S)
        daemon = Daemon(machine, store, Watchdog({}))
        opened.callback(daemon.close)
        tray = Tray(simulator.camera)
        daemon.listen(tray.follow)
        script = Script(daemon, simulator, tray, lambda n: emit_record(args, store.tests.get(n)))
        if args.screenshots:
            script = replace(script, look=_photographer(args, daemon, opened))
        off_on_signals(simulator.rig.light.close, lambda: sys.exit(143))
        daemon.start().result()
        if scripted or not args.by_hand:
            _prepare(args.assay, script, store, markers=1 if scripted else None)
        if scripted:
            _run_tests(args, script, store)
        else:
            _show(args, script)
    return 0


def _prepare(assay: str, script: Script, store: Store, markers: int | None) -> None:
    print("Preparing the simulated instrument.", file=sys.stderr)
    try:
        signed_in = script.sign_in()["supervisor"]
    except StoreError as error:
        if error.code not in ("pin_wrong", "pin_locked", "no_pin_yet", "no_such_person"):
            raise
        signed_in = False
    if not signed_in:  # people were changed in the window, and this folder is only simulated
        store.people.forget_supervisor_pins("demo")
        script.sign_in()
    script.daemon.ask("choose_assay", assay).result()
    script.commission()
    script.run_due_controls(markers)


def _run_tests(args: argparse.Namespace, script: Script, store: Store) -> None:
    slides = itertools.cycle([args.slide] if args.slide else specimens(args.assay))
    for slide in itertools.islice(slides, 1 if args.tests is None else args.tests):
        script.tray.specimen = slide
        script.run_due_controls()
        script.run_test("specimen", f"DEMO-{store.tests.count() + 1:04}")


def _screen(args: argparse.Namespace) -> ScreenSettings:
    width_px, height_px = map(int, args.size.split("x"))
    return ScreenSettings(width_px=width_px, height_px=height_px, rotation_deg=args.rotate)


def _photographer(
    args: argparse.Namespace, daemon: Daemon, opened: ExitStack
) -> Callable[[str], None]:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from device.screen.window import Window  # without pictures, the demo runs where Qt cannot

    window = opened.enter_context(closing(Window(daemon, _screen(args), args.data)))
    opened.callback(daemon.close)  # before its window
    numbers = itertools.count(1)

    def look(name: str) -> None:
        try:
            args.screenshots.mkdir(parents=True, exist_ok=True)
            window.save_picture(args.screenshots / f"{next(numbers):03}-{name}.png")
        except OSError as error:
            raise BadSetting("screenshots_unwritable", str(error)) from error

    return look


def _show(args: argparse.Namespace, script: Script) -> None:
    from device.screen.tray import TrayPanel
    from device.screen.window import Window

    daemon, simulator = script.daemon, script.simulator
    script.tray.specimen = args.slide
    daemon.listen(on_result(lambda record: script.announce(record["id"])))
    print(f"The PIN of {OPERATOR} is {PIN}. The USB drive is {args.data / STICK}.", file=sys.stderr)
    window = Window(daemon, _screen(args), args.data, {"tray": TrayPanel(simulator)})
    with closing(window), closing(daemon):
        simulator.on_power_off = window.quit
        off_on_signals(simulator.rig.light.close, window.quit)
        window.run(Watchdog({}))
