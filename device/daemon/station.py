"""What the daemon holds between actions. Only its worker thread touches this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Protocol

from calibration.errors import CodedError
from calibration.instrument.limits import Limits
from calibration.procedure.calibrated import Calibration
from calibration.procedure.steps import Procedure, Step
from device.assays.analysis import AnyAssay, Settings
from device.assays.catalogue import definitions, open_assay
from device.assays.definition import AnyDefinition
from device.assays.procedure import AnyProcedure
from device.daemon.holder import Occupant
from device.daemon.machine import Machine
from device.daemon.session import Session
from device.daemon.sighting import Viewfinder
from device.diagnostics.known_answer import require_known_answer
from device.diagnostics.selftest import Check, run_selftest
from device.faults import Coded
from device.records.entries import Reason, Record
from device.records.site import LOTS, Lot
from device.records.specimens import Specimen, specimen_of
from device.records.store import Store
from device.workflow.guided import GuidedTest, require_step
from device.workflow.limits import limits_in_force, settings_key
from firmware_bridge.errors import HardwareError
from firmware_bridge.pins import Lid
from firmware_bridge.power import Power
from firmware_bridge.rig import Rig
from models.versions import active_set

FAULTS = (CodedError, HardwareError)
DEVICE = "device"


def site_assay(name: str, data: Path, settings: Settings) -> AnyAssay:
    model_set = active_set(data, name)
    require_known_answer(model_set)
    return open_assay(name, model_set, settings)


@dataclass(frozen=True)
class Software:
    """How the daemon loads an assay and tests itself. Its own tests pass quicker ones."""

    load_assay: Callable[[str, Path, Settings], AnyAssay] = site_assay
    self_test: Callable[..., Iterable[Check]] = run_selftest


class Progress(Protocol):
    def __call__(self, stage: str, fraction: float = 0.0, *, stoppable: bool = False) -> None:
        """Show progress and feed the watchdog. If `stoppable`, raises `stopped` when told to."""


@dataclass
class Running:
    """A guided test. It has a `record` from the moment that its questions are answered."""

    test: GuidedTest
    assay: AnyAssay
    record: Record | None = None
    refusal: Coded | None = None  # why the last capture was not counted
    captures: int = 0
    refused: list[Reason] = field(default_factory=list)  # of the present slide
    slide_facts: dict[str, str] = field(default_factory=dict)  # stored with each of its fields


@dataclass
class Calibrating:
    procedure: Procedure
    by: str
    steps_done: int = 0
    refusal: Coded | None = None

    @property
    def step(self) -> Step | None:
        """The next one, if any is left."""
        return next(iter(self.procedure.steps[self.steps_done :]), None)


@dataclass
class Station:
    """`assay` and `calibration` are the fault itself where they could not be loaded."""

    machine: Machine
    store: Store
    progress: Progress
    monotonic: Callable[[], float]
    software: Software
    definition: AnyDefinition  # of the assay that the operator has chosen
    assay: AnyAssay | CodedError = field(default_factory=lambda: CodedError("out_of_turn"))
    calibration: Calibration | CodedError = field(
        default_factory=lambda: CodedError("calibration_needed")
    )
    checks: tuple[Check, ...] = ()
    power: Power = field(default_factory=Power)
    viewfinder: Viewfinder = field(default_factory=Viewfinder)
    running: Running | None = None
    calibrating: Calibrating | None = None
    session: Session | None = None
    held_by: str | None = None  # who was signed in last
    used_s: float = 0.0  # when the last action or press ended
    dimmed: bool = False
    open_specimens: dict[int, Specimen] = field(default_factory=dict)
    occupant: Occupant = field(default_factory=Occupant)
    slide_codes: dict[str, str] = field(default_factory=dict)  # the role of each scanned slide
    failed_update: Coded | None = None  # why the update before this start failed

    @property
    def procedure(self) -> AnyProcedure:
        return self.definition.procedure()

    @property
    def assays(self) -> list[AnyDefinition]:
        """Those that this instrument can run."""
        return definitions(self.machine.instrument.geometry)

    @property
    def lid(self) -> Lid | None:
        return self.machine.rig.lid if isinstance(self.machine.rig, Rig) else None

    @property
    def operator(self) -> str:
        """Who is signed in."""
        if self.session is None:
            raise CodedError("sign_in_needed")
        return self.session.name

    @property
    def supervisor(self) -> str | None:
        """The supervisor whose rights the session has, if any."""
        name = self.session.claimed_supervisor(self.monotonic()) if self.session else None
        return name if name in self.store.people.supervisors() else None

    @property
    def actor(self) -> str:
        """Whom the audit trail names for a change."""
        return self.supervisor or self.operator

    def require_supervisor(self) -> None:
        if self.session is None or self.supervisor is None:
            raise CodedError("supervisor_needed")
        if self.session.lender == self.supervisor:
            self.session.lent_s = self.monotonic()

    def drop_lent_rights(self) -> None:
        if self.session:
            self.session.lender = None

    def today(self) -> date:
        return self.machine.now().astimezone().date()

    def markers(self) -> list[str]:
        return self.store.site.markers() if self.procedure.has_markers else []

    def lot(self, marker: str | None) -> Lot | None:
        """The lot of a marker's beads, or else of the IgG beads or the assay's only reagent."""
        if not self.procedure.has_lots:
            return None
        return self.store.site.lot(marker, settings_key(self.definition, LOTS))

    def limits(self, marker: str | None = None) -> Limits:
        return limits_in_force(self.definition, self.machine.instrument, self.store.site, marker)

    def track_specimen(self, record: Record) -> None:
        """Keep `open_specimens` true after a change to this test's specimen."""
        if number := record.order.specimen:
            self.open_specimens[number] = specimen_of(self.store, record)
            if not self.open_specimens[number].waiting:
                del self.open_specimens[number]

    def rig(self) -> Rig:
        if isinstance(self.machine.rig, HardwareError):
            raise HardwareError(self.machine.rig.code, self.machine.rig.detail)
        return self.machine.rig

    def require_idle(self) -> None:
        if self.running or self.calibrating:
            raise CodedError("out_of_turn")

    def require_between_tests(self) -> None:
        """A result may still be on the screen."""
        if self.calibrating or (self.running and self.running.test.step != "result"):
            raise CodedError("out_of_turn")

    def at(self, *steps: str) -> Running:
        """The running test, which must stand at one of these steps."""
        if self.running is None:
            raise CodedError("out_of_turn")
        require_step(self.running.test, *steps)
        return self.running
