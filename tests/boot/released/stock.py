"""The first release's own code fills its data folder: a PIN, controls and one specimen."""

from contextlib import closing
from pathlib import Path

from calibration.instrument_file import load_instrument
from device.workflow.daemon.worker import Daemon

from device.records.store import Store
from device.simulated.instrument import Simulator
from device.simulated.script import Script
from device.simulated.tray import Tray
from firmware_bridge.watchdog import Watchdog

simulator = Simulator(load_instrument(Path("/etc/holocyte/instrument.yaml")), (512, 640))
with Store(Path("/var/lib/holocyte"), simulated=False, daemon=True) as store:
    daemon = Daemon(simulator.machine(Path("/tmp/simulated")), store, Watchdog({}))
    tray = Tray(simulator.camera)
    daemon.listen(tray.follow)
    with closing(daemon):
        daemon.start().result()
        script = Script(daemon, simulator, tray, lambda _: None)
        script.commission()
        script.run_due_controls()
        script.run_test("specimen", "OLD-4711")
