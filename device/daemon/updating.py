"""The service's part of an update: showing it, asking root for it, and the new version's trial."""

import time
from collections.abc import Callable
from contextlib import suppress

from calibration.errors import CodedError
from device import __version__
from device.daemon import lifecycle, views
from device.daemon.machine import Host
from device.daemon.replies import OfferView, SoftwareView
from device.daemon.state import snapshot
from device.daemon.station import Station
from device.daemon.trace import traced
from device.daemon.update_outcome import fault_of, last_attempt, take_up
from device.records.audit import DAMAGE_FOUND
from device.update.layout import PASSED, PREPARING, TRYING, Attempt
from firmware_bridge.errors import HardwareError

BEGUN = "update_begun"
POLL_S = 0.5
BEGINS_S = 120  # root has only to start Python
ENDS_S = 3700  # systemd ends an update after an hour
DECIDES_S = 300  # root has only to sync the card
FRACTIONS = {"update_copy": 0.2, "update_build": 0.5}


def software(station: Station) -> SoftwareView:
    host, attempt = station.machine.host, last_attempt(station)
    version = host.installation.version if host else __version__
    fault = fault_of(attempt) if attempt and attempt.old == version else None  # or it is past
    return SoftwareView(
        version=version,
        system=host.installation.system if host else "",
        failure=views.fault(fault) if fault else None,
    )


def find_update(station: Station) -> OfferView:
    """The newest update on the stick. Root repeats every check, on a copy of its own."""
    from device.update import bundle, offer  # which a start does not need

    station.require_idle()
    here, stick = _host(station).installation, station.machine.drive.find()
    station.progress("update_check")
    newest = offer.suitable_bundles([stick], here)[0]
    with offer.reading_the_stick():
        bundle.check_archive(
            newest, lambda at: station.progress("update_check", at, stoppable=True)
        )
    offer.require_room(newest, here)
    changes = offer.changes_since(newest, here.version)
    return OfferView(version=newest.manifest.version, changes=changes, digest=newest.digest)


def install_update(station: Station, digest: str) -> None:
    """Root stops the service once the new version is built, so this ends only in a fault."""
    station.require_idle()
    host, before = _host(station), last_attempt(station)
    station.store.audit.log(station.actor, BEGUN, digest[:12])
    host.root.start_update(digest)
    if _wait(station, lambda attempt: attempt != before, BEGINS_S):
        _wait(station, lambda attempt: not attempt or attempt.phase != PREPARING, ENDS_S)
    take_up(station)
    station.failed_update = None  # it is told at once
    attempt = last_attempt(station)
    raise (attempt and attempt != before and fault_of(attempt)) or CodedError("update_not_built")


def start(station: Station) -> None:
    """A version on trial takes no work until root has kept it, so going back loses nothing."""
    if not _on_trial(last_attempt(station)):
        return lifecycle.start(station)
    report_trial(_host(station), _verdict(station))
    _wait(station, lambda attempt: not _on_trial(attempt), DECIDES_S, "update_trial")
    while not _wait(station, lambda attempt: not _on_trial(attempt), DECIDES_S, "update_stuck"):
        pass
    return take_up(station)


def report_trial(host: Host, verdict: str) -> None:
    """`verdict` is `PASSED` or a fault's code. If root does not hear it, it goes back."""
    if _on_trial(host.installation.attempt()):
        with suppress(HardwareError):
            host.root.report_trial(verdict)


def _verdict(station: Station) -> str:
    """It must pass every check, show its state, and find no new damage in the records."""
    audit = station.store.audit
    try:
        lifecycle.start(station)
        snapshot(station, None)
        if audit.last_seq(DAMAGE_FOUND) > audit.last_seq(BEGUN):
            return "record_altered"
    except Exception as error:
        return traced(station, error).code
    failed = (
        check.code or "software_fault" for check in station.checks if check.status == "failed"
    )
    return next(failed, PASSED)


def _on_trial(attempt: Attempt | None) -> bool:
    return attempt is not None and attempt.phase == TRYING


def _host(station: Station) -> Host:
    if station.machine.host is None:
        raise CodedError("update_no_key")
    return station.machine.host


def _wait(
    station: Station, reached: Callable[[Attempt | None], bool], most_s: float, stage: str = ""
) -> bool:
    """Shows `stage`, or else root's, and feeds the watchdog. It returns False if time ran out."""
    end_s = station.monotonic() + most_s
    while not reached(attempt := last_attempt(station)):
        if station.monotonic() > end_s:
            return False
        preparing = attempt.stage if attempt and attempt.phase == PREPARING else "update_copy"
        station.progress(stage or preparing, FRACTIONS.get(stage or preparing, 1))
        time.sleep(POLL_S)
    return True
