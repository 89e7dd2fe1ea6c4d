"""The shapes that actions answer with, where the state does not hold the same."""

from typing import TypedDict

from device.daemon.contract import FaultView, RecordView, RowView


class PointView(TypedDict):
    id: int
    time: str
    value: float
    z: float | None
    passed: bool
    rule: str


class ChartView(TypedDict):
    """`low` and `high` are the accepted range. There is no mean while runs are needed."""

    title: str
    unit: str
    lot: str | None
    low: float
    high: float
    mean: float | None
    sd: float | None
    runs_needed: int
    points: list[PointView]


class LimitView(TypedDict):
    name: str
    title: str
    value: float
    minimum: float
    maximum: float
    whole: bool


class PanelRowView(TypedDict):
    marker: str | None
    status: str
    record: RecordView | None
    earlier: list[RowView]


class SpecimenView(TypedDict):
    number: int
    specimen_id: str
    facility: str
    time: str
    operators: list[str]
    remarks: list[str]
    open: bool
    resumable: bool
    addable: list[str]
    rows: list[PanelRowView]


class ModelView(TypedDict):
    version: int
    about: str
    active: bool
    damaged: bool


class RetrainedView(TypedDict):
    refusal: FaultView | None
    measures: list[tuple[str, str, str]]
    held_out: int | None


class AuditView(TypedDict):
    seq: int
    time: str
    trusted: bool
    actor: str
    action: str
    subject: str


class LabellerView(TypedDict):
    name: str
    labels: int
    last: str


class LabelView(TypedDict):
    id: int
    test_id: int
    field_id: int
    row: int
    label: str
    time: str


class WrittenView(TypedDict):
    """What a job put on the USB drive. `damaged` tests went out with only what is sound."""

    folder: str
    tests: int
    freed_bytes: int
    damaged: int


class RepairedView(TypedDict):
    """`to_check` names the settings that had no sound copy, which the supervisor must look at."""

    mended: int
    remaining: list[FaultView]
    to_check: list[str]
    used_backup: bool


class SoftwareView(TypedDict):
    """`failure` is why the last update failed, if it did."""

    version: str
    system: str
    failure: FaultView | None


class OfferView(TypedDict):
    """An update on the stick. `digest` names exactly this one."""

    version: str
    changes: list[str]
    digest: str


class BackupView(TypedDict):
    """A backup on the stick, with its site's name and the time at which it ends."""

    folder: str
    name: str
    tests: int
    time: str


class RestoredView(TypedDict):
    """`elsewhere` counts the frames that never fitted on this stick."""

    tests: int
    time: str
    damaged: int
    elsewhere: int
