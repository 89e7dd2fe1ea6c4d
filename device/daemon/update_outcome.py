"""How the last update ended. Root records that outside the data, which an update may put back."""

from calibration.errors import CodedError
from device import faults
from device.daemon.station import DEVICE, Station
from device.diagnostics.selftest import Check
from device.records.errors import StoreError
from device.update.layout import PREPARING, TRYING, Attempt


def last_attempt(station: Station) -> Attempt | None:
    return station.machine.host.installation.attempt() if station.machine.host else None


def fault_of(attempt: Attempt) -> CodedError | None:
    """Why it failed, if it did. Another version may have written a code that this one lacks."""
    known = {fault.code for fault in faults.areas()["updates"]}
    code = attempt.code if attempt.code in known else "update_not_built"
    return CodedError(code, attempt.detail) if attempt.code else None


def take_up(station: Station) -> None:
    """Enters it in the audit trail, once, which makes the controls due. No test runs before."""
    attempt, audit = last_attempt(station), station.store.audit
    if attempt is None or attempt.phase in (PREPARING, TRYING):
        return
    action = f"update_{attempt.phase}"
    subject = f"{attempt.old} → {attempt.new or '?'} {attempt.code} #{attempt.token}"
    try:
        if not audit.last_seq(action, subject := " ".join(subject.split())):
            audit.log(DEVICE, action, subject)
            station.failed_update = fault_of(attempt)
    except StoreError as error:
        station.checks += (Check("storage", "failed", error.code),)
