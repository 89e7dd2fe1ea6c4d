"""Signing in and out, and the supervisor's list of people."""

from calibration.errors import CodedError
from device.daemon import guided_test
from device.daemon.session import IDLE_MINUTES, Session
from device.daemon.station import Station
from device.daemon.trace import note


def name_supervisor(station: Station, name: str, pin: str) -> None:
    station.store.people.name_supervisor(name.strip(), pin)
    _open_session(station, name.strip(), by_pin=True)


def sign_in(station: Station, name: str, pin: str) -> None:
    station.store.people.check_pin(name, pin)
    _open_session(station, name, by_pin=True)


def sign_in_badge(station: Station, code: str) -> None:
    _open_session(station, station.store.people.badge_holder(code.strip()), by_pin=False)


def sign_out(station: Station) -> None:
    _close_session(station, "signed_out")


def lock_after_s(station: Station) -> float:
    return float(60 * station.store.site.get("idle_minutes", IDLE_MINUTES))


def lock_if_idle(station: Station) -> None:
    session = station.session
    if session and station.monotonic() - session.active_s >= lock_after_s(station):
        _close_session(station, "screen_locked")


def unlock(station: Station, name: str, pin: str) -> None:
    """A supervisor lends her rights to whoever is signed in."""
    if name not in station.store.people.supervisors():
        raise CodedError("supervisor_needed")
    station.store.people.check_pin(name, pin)
    assert station.session is not None
    station.session.lender, station.session.lent_s = name, station.monotonic()


def change_pin(station: Station, old: str, new: str) -> None:
    people, name = station.store.people, station.operator
    people.check_pin(name, old)
    people.set_pin(name, new, name)


def add_person(station: Station, name: str, pin: str, supervisor: bool) -> None:
    station.store.people.add(name.strip(), pin, supervisor, station.actor)


def set_pin(station: Station, name: str, pin: str) -> None:
    station.store.people.set_pin(name, pin, station.actor)


def set_badge(station: Station, name: str, code: str | None) -> None:
    station.store.people.set_badge(name, code and code.strip(), station.actor)


def set_role(station: Station, name: str, supervisor: bool) -> None:
    station.store.people.set_role(name, supervisor, station.actor)


def remove_person(station: Station, name: str) -> None:
    station.store.people.remove(name, station.actor)
    if name == station.operator:
        sign_out(station)


def _close_session(station: Station, event: str) -> None:
    """Work under way waits behind the lock for the person who began it."""
    if session := station.session:
        station.session, station.held_by = None, session.name
        station.viewfinder.latest = None
        note(station, event, by=session.name)


def _open_session(station: Station, name: str, *, by_pin: bool) -> None:
    """Nobody goes on with another's slide: its result would bear the wrong name."""
    sign_out(station)
    if name != station.held_by:
        station.calibrating = None
        guided_test.put_aside(station, "operator_changed")
    station.session = Session(name, by_pin, station.monotonic())
    note(station, "signed_in", "pin" if by_pin else "badge", name)
