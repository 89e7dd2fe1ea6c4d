"""The support export on the screen, which is offered even when nothing else works."""

from collections.abc import Mapping
from dataclasses import asdict

from calibration.errors import CodedError
from device.daemon import views
from device.daemon.machine import Host
from device.daemon.replies import WrittenView
from device.daemon.state import snapshot
from device.daemon.station import Station
from device.records.progress import Progress
from device.records.store import Store
from device.reports.stick import writing_to_stick
from firmware_bridge.usb import UsbDrive


def export_support(station: Station) -> WrittenView:
    """It needs a sign-in, unless a failure keeps the screen from offering one."""
    if _shows_its_state(station):
        station.require_idle()
        if station.session is None:
            raise CodedError("sign_in_needed")
    machine, held, assay = station.machine, station.calibration, station.assay
    facts = {
        "self_test": [asdict(check) for check in station.checks],
        "power": asdict(station.power),
        "calibration": held.code
        if isinstance(held, CodedError)
        else views.calibration(held.record),
        "model": assay.code if isinstance(assay, CodedError) else assay.model["sha256"],
        "instrument": machine.instrument.model_dump(mode="json", exclude={"name"}),
    }

    def show(fraction: float) -> None:
        station.progress("write" if fraction < 1 else "eject", fraction)

    return support_to_stick(machine.drive, facts, machine.host, station.store, show)


def _shows_its_state(station: Station) -> bool:
    try:
        snapshot(station, None)
    except Exception:
        return False
    return True


def support_to_stick(
    drive: UsbDrive,
    facts: Mapping[str, object],
    host: Host | None,
    store: Store | None,
    progress: Progress,
) -> WrittenView:
    from device.support import export  # which a start does not need

    progress(0)
    journal, here = (host.root.journal, host.installation) if host else (list[str], None)
    with writing_to_stick(drive, progress) as mount:
        folder = export.export_support(mount, facts, journal, store, here)
    return WrittenView(folder=folder.name, tests=0, freed_bytes=0, damaged=0)
