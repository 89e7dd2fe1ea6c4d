"""Starting, checking and stopping the instrument."""

from datetime import timedelta

from calibration.errors import CodedError
from calibration.procedure.calibrated import Calibration
from calibration.procedure.record import active_calibration, active_id
from device.assays.analysis import AnyAssay, Settings
from device.daemon.holder import Occupant
from device.daemon.machine import with_pins
from device.daemon.site_settings import speak_site_language
from device.daemon.station import Station
from device.daemon.trace import note
from device.daemon.update_outcome import take_up
from device.diagnostics.selftest import Check
from device.learning import site_models
from device.records.site_folders import site_damage
from device.records.specimens import open_specimens

EXPECTED_CHECKS = 11
CLOCK_NOTED = timedelta(hours=6)  # four entries on an idle day
WATCHED = ("clock", "power")  # all the time, as is the free space: their faults must not stick


def start(station: Station) -> None:
    audit = station.store.audit
    audit.clock.doubted = True  # and so it stays, should either of the next steps fail
    try:
        if station.machine.clock_trusted():
            audit.clock.doubted = False
        else:
            audit.doubt_clock()
    finally:
        speak_site_language(station)
        station.occupant = Occupant(station.lid.closings if station.lid else 0)
        _choose_last_assay(station)
        self_test(station)


def self_test(station: Station) -> None:
    station.require_idle()
    station.machine = with_pins(station.machine)
    machine, store = station.machine, station.store
    station.checks = (Check("self_test", "failed", "software_fault"),)  # should it break off
    station.progress("check")
    station.open_specimens = {one.number: one for one in open_specimens(store)}
    reload(station)
    checks = []
    for check in station.software.self_test(
        machine.instrument, machine.rig, store.folder, machine.clock_trusted, machine.read_power
    ):
        checks.append(check)
        station.progress("check", min(1, len(checks) / EXPECTED_CHECKS))
    station.checks = tuple(c for c in checks if c.name not in WATCHED and c.code != "no_room")
    faults = " ".join(check.code for check in station.checks if check.code)
    note(station, "self_test", faults or "passed")
    take_up(station)


def retest_if_failed(station: Station) -> None:
    """After something that may have mended a failed self-test."""
    if any(check.status == "failed" for check in station.checks):
        self_test(station)


def reload(station: Station) -> None:
    """Take up the active model and calibration."""
    store = station.store
    try:
        site_models.retire_outdated(store, station.definition.name)
        station.assay = load_assay(station, {})
    except CodedError as error:
        station.assay = error
    try:
        held = station.calibration
        if isinstance(held, CodedError) or held.record.id != active_id(station.store.folder):
            active = active_calibration(station.store.folder, station.machine.instrument)
            station.calibration = active or CodedError("calibration_needed")
    except CodedError as error:
        station.calibration = error
    held = station.calibration
    if isinstance(held, Calibration) and store.uncertainty.calibration_is_foreign(held.record.id):
        station.calibration = CodedError("calibration_foreign")
    for part in (station.assay, station.calibration):
        if isinstance(part, CodedError) and part.code in ("model_damaged", "calibration_damaged"):
            store.audit.noticed.update(site_damage(store.folder))


def load_assay(station: Station, settings: Settings) -> AnyAssay:
    return station.software.load_assay(station.definition.name, station.store.folder, settings)


def watch_power(station: Station) -> None:
    before, station.power = station.power, station.machine.read_power()
    for code in station.power.fault_codes:
        if code not in before.fault_codes:
            note(station, code)


def watch_clock(station: Station) -> None:
    """Let the trail know that time has passed, so that the prompt cannot take an idle day back."""
    audit = station.store.audit
    if audit.clock.now() - audit.clock.last_trusted() > CLOCK_NOTED and not audit.clock_doubt():
        note(station, "clock_read")


def shut_down(station: Station) -> None:
    """A test that waits behind the lock does not prevent it: its specimen stays open."""
    if station.session:
        station.require_idle()
    station.progress("shut_down", 0.5)
    note(station, "shut_down")
    station.machine.power_off()


def _choose_last_assay(station: Station) -> None:
    """A site that runs only one of the instrument's assays need not choose it at every start."""
    offered = {one.name: one for one in station.assays}
    for last in station.store.tests.history(limit=1):
        station.definition = offered.get(last.order.assay, station.definition)
