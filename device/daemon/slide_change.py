"""No slide is counted until the one before it is known to have left the instrument."""

import contextlib
import functools
from collections.abc import Callable

from calibration.errors import CodedError
from calibration.procedure.calibrated import Calibration
from device.daemon.holder import Occupant
from device.daemon.station import FAULTS, Running, Station
from device.daemon.trace import traced
from device.records.entries import MAX_REASON, require_text
from device.workflow import guided
from device.workflow.slide_codes import require_right_slide
from firmware_bridge.rig import Rig


def follow(station: Station) -> None:
    """Take in what the lid and the holder have shown. Called before and after every action."""
    running, occupant = station.running, station.occupant
    closings = station.lid.closings if station.lid else 0
    if running and running.test.step == "capture":
        occupant.lid_closings = closings  # it is also opened to move to a new field
        return
    if closings != occupant.lid_closings:
        occupant.left_by = occupant.left_by or "lid"
    if running and running.test.step == "swap" and occupant.left_by:
        running.test, running.refusal = guided.slide_swapped(running.test), None
        running.slide_facts |= {"slide_change": occupant.left_by}
        station.occupant = Occupant(closings)


def wanted_look(station: Station) -> Callable[[], None] | None:
    """A look into the holder, while somebody may be taking out a finished slide.

    Behind the lock it looks once, so that a holder that is empty at a start is seen to be.
    An instrument with a lid switch needs none, and so a laser is never lit unasked.
    """
    counting = station.running and station.running.test.step == "capture"
    unattended = station.dimmed or (station.session is None and station.occupant.looked)
    if station.occupant.left_by or station.lid or unattended or counting or station.calibrating:
        return None
    rig, calibration = station.machine.rig, station.calibration
    if isinstance(rig, Rig) and isinstance(calibration, Calibration):
        return functools.partial(station.occupant.look, rig, calibration)
    return None


def look_unasked(station: Station) -> None:
    """As a test begins: if the holder is empty already, it does not wait at `swap`."""
    if look := wanted_look(station):
        with contextlib.suppress(*FAULTS):
            look()


def slide_swapped(station: Station) -> None:
    """The operator says that the slide is out, and the instrument looks."""
    running = station.at("swap", "capture")  # it may have seen so a moment ago
    if running.test.step == "swap":
        assert isinstance(station.calibration, Calibration)
        try:
            station.occupant.look(station.rig(), station.calibration)
            running.refusal = CodedError("slide_still_in")
        except FAULTS as refusal:
            running.refusal = traced(station, refusal)


def scan_slide(station: Station, code: str) -> None:
    """A barcode that no other slide has had shows that the new slide is in the operator's hand."""
    running, code = station.at("swap", "capture"), require_text(code.strip(), MAX_REASON)
    test = running.test
    if test.fields:
        raise CodedError("out_of_turn")
    slide = test.slide_role
    try:
        require_right_slide(code, test.slide_name, station.store.site.markers())
        if code == test.specimen_id or station.slide_codes.setdefault(code, slide) != slide:
            raise CodedError("slide_code_used")
    except CodedError as refusal:
        running.refusal = refusal
        return
    running.refusal = None
    running.slide_facts |= {"slide_code": code}
    _accept(station, running, "barcode")


def vouch_for_slide(station: Station) -> None:
    """The way on when dirt keeps the holder from looking empty."""
    running = station.at("swap")
    assert running.record is not None
    station.store.audit.log(station.actor, "slide_change_vouched", str(running.record.id))
    _accept(station, running, "supervisor")


def _accept(station: Station, running: Running, evidence: str) -> None:
    if running.test.step == "swap":
        station.occupant.left_by = evidence
