"""The shape of the state that the daemon publishes. A test holds the QML against these types."""

from typing import TypedDict


class FaultView(TypedDict):
    code: str
    cause: str
    action: str
    detail: str


class ReasonView(TypedDict):
    code: str
    cause: str
    action: str


class BusyView(TypedDict):
    stage: str
    fraction: float
    stoppable: bool


class CheckView(TypedDict):
    name: str
    status: str
    detail: str
    fault: FaultView | None


class AssayView(TypedDict):
    name: str
    title: str
    has_markers: bool
    has_lots: bool
    learns: bool


class PersonView(TypedDict):
    name: str
    supervisor: bool
    has_pin: bool
    has_badge: bool


class SiteView(TypedDict):
    name: str
    language: str
    id_pattern: str
    idle_minutes: int
    district_key: str | None


class LotView(TypedDict):
    name: str
    expires: str
    soon: bool


class MarkerView(TypedDict):
    name: str
    lot: LotView | None
    fault: FaultView | None


class ControlView(TypedDict):
    """`to_review` is the number of a failed run on which a supervisor has yet to act."""

    kind: str
    marker: str | None
    title: str
    supervised: bool
    lot: LotView | None
    fault: FaultView | None
    until: str | None
    soon: bool
    to_review: int | None


class CalibrationView(TypedDict):
    id: int
    time: str
    exposure_us: int
    hot_pixels: int
    distance_um: float | None
    resolution_um: float | None
    fringe_visibility: float | None


class StepView(TypedDict):
    name: str
    instruction: str


class CalibratingView(TypedDict):
    step: StepView | None
    number: int
    steps: int
    refusal: FaultView | None


class RowView(TypedDict):
    """A test in the history. `subject` is its specimen's ID, or the name of its control."""

    id: int
    name: str
    kind: str
    outcome: str
    subject: str
    specimen: int | None
    specimen_id: str | None
    marker: str | None
    time: str
    voided: str | None
    flagged: bool  # a figure is Low or High
    doubted: bool
    corrected: bool
    replaced: bool


class FigureView(TypedDict):
    name: str
    value: str
    interval: str
    range: str
    flag: str


class HistogramView(TypedDict):
    axis: str
    bins: tuple[str, ...]
    series: dict[str, list[float]]
    continuous: bool


class ThumbnailView(TypedDict):
    caption: str
    png: str


class ReleaseView(TypedDict):
    """A control that released a result. It is no longer `standing` once it is void."""

    id: int
    name: str
    title: str
    time: str
    standing: bool


class RecordView(RowView):
    """A test without a result, or a void one, has no figure, note, histogram or thumbnail.

    `siblings` counts the specimen's other tests that are not void.
    """

    sentence: str
    doubts: list[str]
    remarks: list[str]
    controls: list[ReleaseView]
    siblings: int
    to_review: bool
    operator: str
    lot: str | None
    lot_expires: str | None
    calibration: int | None
    model: str
    software: str
    reason: ReasonView | None
    figures: list[FigureView]
    notes: list[str]
    histogram: HistogramView | None
    thumbnails: list[ThumbnailView]


class OpenSpecimenView(TypedDict):
    number: int
    specimen_id: str
    time: str
    waiting: list[str]
    next: str | None


class PanelStepView(TypedDict):
    marker: str
    status: str
    outcome: str | None


class ChoiceView(TypedDict):
    value: str
    text: str
    note: str
    icon: str


class QuestionView(TypedDict):
    name: str
    title: str
    choices: list[ChoiceView]
    minimum: float
    maximum: float


class GuidedView(TypedDict):
    id: int | None
    kind: str
    step: str
    question: QuestionView | None
    subject: str
    operator: str
    specimen: int | None
    specimen_id: str
    marker: str | None
    markers: tuple[str, ...]
    markers_left: tuple[str, ...]
    panel: list[PanelStepView]
    answers: dict[str, str | float]
    slide: str
    reminder: str
    cells: int
    cells_needed: int
    fields: int
    captures: int
    refusal: FaultView | None
    record: RecordView | None


class State(TypedDict):
    """`assay` is the one chosen, which `obstacles`, `controls` and `lot` are about.

    `failure` keeps the daemon from working at all; `alarm` is the fault of the last press.
    `locked` is why no specimen can be tested. `person` is who is signed in, and `held_by` whose
    work waits behind the lock. `old_pin` says that the first supervisor must give the site's PIN.
    While `dimmed`, a touch or press only wakes the instrument.
    """

    starting: bool
    dimmed: bool
    simulated: bool
    failure: FaultView | None
    alarm: FaultView | None
    busy: BusyView | None
    name: str
    site: SiteView
    now: str
    has_lid: bool
    assay: AssayView | None
    assays: list[AssayView]
    model_retired: bool
    pin_set: bool
    old_pin: bool
    people: list[PersonView]
    person: PersonView | None
    held_by: str | None
    supervisor: bool
    obstacles: list[FaultView]
    locked: FaultView | None
    warnings: list[FaultView]
    notices: list[FaultView]
    checks: list[CheckView]
    controls: list[ControlView]
    room: int
    lot: LotView | None
    calibration: CalibrationView | None
    markers: list[MarkerView]
    open_specimens: list[OpenSpecimenView]
    test: GuidedView | None
    calibrating: CalibratingView | None


def starting_state(simulated: bool, failure: FaultView | None = None) -> State:
    return State(
        starting=True,
        dimmed=False,
        simulated=simulated,
        failure=failure,
        alarm=None,
        busy=None,
        name="",
        site=SiteView(name="", language="", id_pattern="", idle_minutes=0, district_key=None),
        now="",
        has_lid=False,
        assay=None,
        assays=[],
        model_retired=False,
        pin_set=False,
        old_pin=False,
        people=[],
        person=None,
        held_by=None,
        supervisor=False,
        obstacles=[],
        locked=None,
        warnings=[],
        notices=[],
        checks=[],
        controls=[],
        room=0,
        lot=None,
        calibration=None,
        markers=[],
        open_specimens=[],
        test=None,
        calibrating=None,
    )
