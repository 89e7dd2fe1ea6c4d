"""Whether a test of the chosen assay may start, and if not, why."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta

from calibration.errors import CodedError
from device.assays.procedure import SPECIMEN
from device.daemon.station import Station
from device.faults import Coded
from device.records.entries import Kind, Record
from device.records.room import tests_that_fit
from device.records.site import Lot
from device.records.uncertainty import CLOCK
from device.workflow.controls import (
    WARNING,
    Conditions,
    ControlId,
    ControlStatus,
    control_status,
    controls_of,
    gains_of,
)

CONTROL_VOIDED = "control_voided"
TO_REVIEW = "controls_to_review"
LOT_WARNING = timedelta(days=14)  # time to get another from the district's store

Statuses = Mapping[ControlId, ControlStatus]


def conditions(station: Station, marker: str | None = None) -> Conditions:
    """What a test of this marker, or of none, would be measured under if it started now."""
    assay, calibration, lot = station.assay, station.calibration, station.lot(marker)
    present = Conditions(
        None if isinstance(assay, CodedError) else assay.model["sha256"],
        None if isinstance(calibration, CodedError) else calibration.record.id,
        lot.name if lot else None,
    )
    if calibrator := station.procedure.calibrator:
        status = _status(station, ControlId(calibrator.kind), present)
        return replace(present, gains=gains_of(status))
    return present


def control_statuses(station: Station, markers: Iterable[str] | None = None) -> Statuses:
    """The controls of these markers, or of all."""
    awaited = {ControlId.of(run) for run in to_review(station)}
    wanted = controls_of(station.procedure, station.markers() if markers is None else markers)
    present = {marker: conditions(station, marker) for marker in {one.marker for one in wanted}}
    return {
        one: ControlStatus("control_needs_action")
        if one in awaited
        else _status(station, one, present[one.marker])
        for one in wanted
    }


def to_review(station: Station) -> list[Record]:
    """The chosen assay's failed controls on which no supervisor has acted yet."""
    failed = map(station.store.tests.listed, station.store.site.get(TO_REVIEW, []))
    return [run for run in failed if run.order.assay == station.definition.name]


def runs_of(station: Station, control: ControlId) -> Iterator[Record]:
    return station.store.tests.controls(station.definition.name, *control)


def obstacles(station: Station) -> list[Coded]:
    """What stops every test, controls included, in the order in which to put it right."""
    found: list[Coded] = []
    if not station.store.people.has_supervisor():
        found.append(CodedError("pin_unset"))
    if doubt := station.store.audit.clock_doubt():
        found.append(CodedError(doubt))
    if not tests_that_fit(station.store):
        found.append(CodedError("no_room"))
    for check in station.checks:
        if check.status == "failed" and check.code:
            found.append(CodedError(check.code, check.detail))
    found += [part for part in (station.assay, station.calibration) if isinstance(part, CodedError)]
    if fault := lot_fault(station, None):
        found.append(fault)
    return found


def lot_fault(station: Station, marker: str | None) -> CodedError | None:
    if not station.procedure.has_lots:
        return None
    if (lot := station.lot(marker)) is None:
        return CodedError("lot_missing", marker or "")
    if lot.expires < station.today():
        return CodedError("lot_expired", _dated(marker, lot.expires.isoformat()))
    return None


def marker_fault(station: Station, marker: str | None, statuses: Statuses) -> CodedError | None:
    """Why no specimen can be tested for this marker, or for any, apart from the obstacles."""
    covering = ((one, status) for one, status in statuses.items() if one.covers(marker))
    due = (CodedError(status.code, one.marker or "") for one, status in covering if status.code)
    return lot_fault(station, marker) or next(due, None)


def specimen_fault(station: Station, statuses: Statuses) -> CodedError | None:
    """Why no specimen can be tested at all, apart from the obstacles. One ready marker will do."""
    if not station.procedure.has_markers:
        return marker_fault(station, None, statuses)
    faults = [marker_fault(station, marker, statuses) for marker in station.markers()]
    if not all(faults):
        return None
    in_use = (fault for fault in faults if fault and fault.code != "lot_missing")
    return next(in_use, faults[0] if faults else CodedError("no_markers"))


def require_ready(station: Station, kind: Kind, marker: str | None) -> tuple[int, ...]:
    """Raises what stops this test. Returns the numbers of the controls that release it."""
    for obstacle in obstacles(station):
        raise CodedError(obstacle.code, obstacle.detail)
    procedure = station.procedure
    if procedure.calibrator and kind != procedure.calibrator.kind and not conditions(station).gains:
        raise CodedError("gains_unset")
    statuses: Statuses = {}
    if kind != SPECIMEN:
        fault = lot_fault(station, marker)
    elif marker is None:
        fault = specimen_fault(station, statuses := control_statuses(station))
    else:
        fault = marker_fault(station, marker, statuses := control_statuses(station, [marker]))
    if fault:
        raise fault
    return tuple(status.run.id for status in statuses.values() if status.run)


def lapses_soon(station: Station, status: ControlStatus) -> bool:
    return status.until is not None and status.until - station.machine.now() <= WARNING


def expires_soon(station: Station, lot: Lot) -> bool:
    return lot.expires - station.today() <= LOT_WARNING


def notices(station: Station, statuses: Statuses) -> list[Coded]:
    """A failed update, the first control to lapse and each lot that will soon expire."""
    found: list[Coded] = [station.failed_update] if station.failed_update else []
    soon = [status.until for status in statuses.values() if lapses_soon(station, status)]
    if first := min(filter(None, soon), default=None):
        found.append(CodedError("controls_lapse_soon", f"{first.astimezone():%H:%M}"))
    lots = filter(None, map(station.lot, (None, *station.markers())))
    for lot in dict.fromkeys(lots):
        if station.today() <= lot.expires and expires_soon(station, lot):
            found.append(CodedError("lot_expires_soon", _dated(lot.name, lot.expires.isoformat())))
    return found


def _dated(name: str | None, day: str) -> str:
    return f"{name}, {day}" if name else day


def _status(station: Station, control: ControlId, present: Conditions) -> ControlStatus:
    store, procedure = station.store, station.procedure
    calibrator = procedure.calibrator_of(control.kind)
    # Voiding a failed control must not bring an earlier pass back to life.
    voided = store.site.get(CONTROL_VOIDED, {}).get(control.key, 0)
    runs = (run for run in runs_of(station, control) if run.id > voided)
    limits = station.limits(control.marker)
    found = control_status(runs, procedure, present, limits, station.machine.now())
    if found.run:
        # Nor must going back to a model revive the controls that passed with it.
        if store.site.changed_since("model", found.run.id):
            return ControlStatus("controls_new_model")
        code = store.uncertainty.since(found.run.id)
        if code and not (calibrator and code == CLOCK):
            return ControlStatus(code)
    if found.code == "controls_never_run":
        if calibrator:
            return ControlStatus("gains_unset")
        if voided:
            return ControlStatus("controls_due")
    return found
