"""The whole state of the station as plain JSON: all that the screen, or a script, may know."""

from dataclasses import asdict
from typing import cast

from calibration.errors import CodedError
from device.assays.definition import AnyDefinition
from device.assays.procedure import Question
from device.daemon import readiness, views
from device.daemon.contract import (
    AssayView,
    CalibratingView,
    CheckView,
    ChoiceView,
    ControlView,
    FaultView,
    GuidedView,
    LotView,
    MarkerView,
    OpenSpecimenView,
    PanelStepView,
    PersonView,
    QuestionView,
    State,
    StepView,
)
from device.daemon.guided_test import markers_left
from device.daemon.readiness import Statuses
from device.daemon.site_settings import site
from device.daemon.station import Calibrating, Running, Station
from device.faults import Coded
from device.language import tr
from device.learning.site_models import offers_retraining
from device.records.room import tests_that_fit
from device.records.specimens import Specimen, specimen_of
from device.workflow.controls import ControlId
from device.workflow.guided import cell_count


def snapshot(station: Station, alarm: FaultView | None) -> State:
    """Behind the lock it holds nothing of any specimen."""
    damaged = station.store.uncertainty.needs_repair()  # first, as it may write
    with station.store.database.reading():  # or each small query would lock the file anew
        return _snapshot(station, alarm, damaged)


def _snapshot(station: Station, alarm: FaultView | None, damaged: bool) -> State:
    store, calibration, session = station.store, station.calibration, station.session
    lid_open = station.lid is not None and not station.lid.shut
    warnings = [*station.power.fault_codes, *(["lid_open"] if lid_open else [])]
    if damaged:
        warnings.append("repair_needed")
    people = [cast(PersonView, asdict(person)) for person in store.people.all()]
    statuses, obstacles = readiness.control_statuses(station), readiness.obstacles(station)
    running, calibrating = (station.running, station.calibrating) if session else (None, None)
    held = not session and (station.running or station.calibrating)
    settings = site(station)
    return State(
        starting=False,
        dimmed=station.dimmed,
        simulated=store.simulated,
        failure=None,
        alarm=alarm,
        busy=None,
        name=settings["name"] or station.machine.instrument.name,
        site=settings,
        now=views.minute(station.machine.now()),
        has_lid=station.lid is not None,
        assay=_assay(station.definition),
        assays=list(map(_assay, station.assays)),
        pin_set=any(person["supervisor"] and person["has_pin"] for person in people),
        old_pin=store.pin.is_set(),
        people=people,
        person=next((one for one in people if session and one["name"] == session.name), None),
        held_by=station.held_by if held else None,
        supervisor=station.supervisor is not None,
        obstacles=list(map(views.fault, obstacles)),
        locked=_fault(obstacles[0] if obstacles else readiness.specimen_fault(station, statuses)),
        warnings=[views.fault(CodedError(code)) for code in warnings],
        notices=list(map(views.fault, readiness.notices(station, statuses))),
        checks=[
            CheckView(
                name=check.name,
                status=check.status,
                detail=check.detail,
                fault=_fault(CodedError(check.code, check.detail) if check.code else None),
            )
            for check in station.checks
        ],
        controls=_controls(station, statuses),
        model_retired=offers_retraining(store),
        room=tests_that_fit(store),
        lot=_lot(station, None),
        calibration=(
            None if isinstance(calibration, CodedError) else views.calibration(calibration.record)
        ),
        markers=[
            MarkerView(
                name=marker,
                lot=_lot(station, marker),
                fault=_fault(readiness.marker_fault(station, marker, statuses)),
            )
            for marker in station.markers()
        ],
        open_specimens=list(map(_open_specimen, station.open_specimens.values()))
        if session
        else [],
        test=_test(station, running) if running else None,
        calibrating=_calibrating(calibrating) if calibrating else None,
    )


def _fault(error: Coded | None) -> FaultView | None:
    return views.fault(error) if error else None


def _assay(definition: AnyDefinition) -> AssayView:
    procedure = definition.procedure()
    return AssayView(
        name=definition.name,
        title=tr(definition.wording.name),
        has_markers=procedure.has_markers,
        has_lots=procedure.has_lots,
        learns=definition.learning is not None,
    )


def _lot(station: Station, marker: str | None) -> LotView | None:
    if (lot := station.lot(marker)) is None:
        return None
    soon = readiness.expires_soon(station, lot)
    return LotView(name=lot.name, expires=lot.expires.isoformat(), soon=soon)


def _controls(station: Station, statuses: Statuses) -> list[ControlView]:
    failures = {ControlId.of(run): run.id for run in readiness.to_review(station)}
    return [
        ControlView(
            kind=control.kind,
            marker=control.marker,
            title=views.control_title(station.definition.wording, control),
            supervised=station.procedure.calibrator_of(control.kind) is not None,
            lot=_lot(station, control.marker),
            fault=_fault(
                readiness.lot_fault(station, control.marker)
                or (CodedError(status.code) if status.code else None)
            ),
            until=views.minute(status.until) if status.until else None,
            soon=readiness.lapses_soon(station, status),
            to_review=failures.get(control),
        )
        for control, status in statuses.items()
    ]


def _open_specimen(specimen: Specimen) -> OpenSpecimenView:
    return OpenSpecimenView(
        number=specimen.number,
        specimen_id=specimen.specimen_id,
        time=views.minute(specimen.tests[0].started),
        waiting=list(filter(None, specimen.waiting)),
        next=specimen.waiting[0],
    )


def _test(station: Station, running: Running) -> GuidedView:
    test, record = running.test, running.record
    number = record.order.specimen if record else None
    specimen = specimen_of(station.store, record) if record and number else None
    specimen_id = specimen.specimen_id if specimen else test.specimen_id
    control = ControlId(test.kind, test.marker)
    return GuidedView(
        id=record.id if record else None,
        kind=test.kind,
        step=test.step,
        question=_question(test.question) if test.question else None,
        subject=views.control_title(station.definition.wording, control) or specimen_id,
        operator=station.operator,
        specimen=number,
        specimen_id=specimen_id,
        marker=test.marker,
        markers=tuple(record.order.markers) if record else test.markers,
        markers_left=markers_left(running),
        panel=_panel(specimen, running) if specimen else [],
        answers=dict(test.answers),
        slide=test.slide,
        reminder=test.procedure.reminder(test.limits),
        cells=cell_count(test.fields),
        cells_needed=test.limits.cells_per_slide,
        fields=len(test.fields),
        captures=running.captures,
        refusal=_fault(running.refusal),
        record=views.record(station, record.id) if record and record.result else None,
    )


def _panel(specimen: Specimen, running: Running) -> list[PanelStepView]:
    current = running.test.marker if running.test.step != "result" else None
    return [
        PanelStepView(
            marker=row.marker,
            status="current" if row.marker == current else row.status,
            outcome=row.record.outcome if row.record and row.status == "done" else None,
        )
        for row in specimen.rows
        if row.marker
    ]


def _question(question: Question) -> QuestionView:
    return QuestionView(
        name=question.name,
        title=tr(question.title),
        choices=[
            ChoiceView(value=one.value, text=tr(one.text), note=tr(one.note), icon=one.icon)
            for one in question.choices
        ],
        minimum=question.bounds[0],
        maximum=question.bounds[1],
    )


def _calibrating(session: Calibrating) -> CalibratingView:
    step = session.step
    return CalibratingView(
        step=StepView(name=step.name, instruction=step.instruction) if step else None,
        number=session.steps_done + 1,
        steps=len(session.procedure.steps),
        refusal=_fault(session.refusal),
    )
