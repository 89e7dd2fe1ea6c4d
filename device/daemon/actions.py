"""Everything that the screen can ask for, and who may ask. Each action takes the station, then
named JSON values.
"""

from collections.abc import Callable, Mapping

from calibration.errors import CodedError
from device.daemon import (
    calibrating,
    clock,
    guided_test,
    label_review,
    learning,
    lifecycle,
    people,
    quality_control,
    repairing,
    site_settings,
    slide_change,
    spare,
    specimens,
    support,
    updating,
    usb,
    views,
)
from device.daemon.station import Station

Actions = Mapping[str, Callable[..., object]]


def press(station: Station) -> None:
    """The button does what the screen offers it for, and nothing anywhere else."""
    step = station.running.test.step if station.running else None
    if station.session is None:
        return
    if step == "capture":
        guided_test.capture(station)
    elif step == "swap":
        slide_change.slide_swapped(station)
    elif (session := station.calibrating) and session.step:
        calibrating.measure(station, session, session.step)


def touch(_: Station) -> None:
    """Somebody is using the screen. Like every action, this puts off the lock."""


FOR_ANYONE: Actions = {
    "press": press,
    "touch": touch,
    "name_supervisor": people.name_supervisor,
    "sign_in": people.sign_in,
    "sign_in_badge": people.sign_in_badge,
    "sign_out": people.sign_out,
    "lock": Station.drop_lent_rights,
    "repair": repairing.repair,
    "can_restore": spare.can_restore,
    "find_backups": spare.find_backups,
    "restore_backup": spare.restore_backup,
    "export_support": support.export_support,
    "shut_down": lifecycle.shut_down,
}
FOR_SIGNED_IN: Actions = {
    "unlock": people.unlock,
    "change_pin": people.change_pin,
    "choose_assay": guided_test.choose_assay,
    "begin": guided_test.begin,
    "answer": guided_test.answer,
    "back": guided_test.back,
    "slide_swapped": slide_change.slide_swapped,
    "scan_slide": slide_change.scan_slide,
    "no_more_fields": guided_test.no_more_fields,
    "cancel": guided_test.cancel,
    "finish": guided_test.finish,
    "known_id": specimens.known_id,
    "specimen": specimens.specimen,
    "next_marker": specimens.next_marker,
    "run_marker": specimens.run_marker,
    "redo_slide": specimens.redo_slide,
    "skip_markers": specimens.skip_markers,
    "history": views.history,
    "record": views.record,
    "limits": views.limits,
    "control_charts": quality_control.control_charts,
    "set_time": clock.set_time,
    "self_test": lifecycle.self_test,
    "calibrations": calibrating.calibrations,
    "end_calibration": calibrating.end_calibration,
    "label_queue": learning.label_queue,
    "label_pictures": learning.label_pictures,
    "label_cell": learning.label_cell,
    "models": learning.models,
    "unexported": usb.unexported,
    "export": usb.export,
    "tests_between": usb.tests_between,
    "export_between": usb.export_between,
    "check_records": repairing.check_records,
}
FOR_SUPERVISORS: Actions = {
    "vouch_for_slide": slide_change.vouch_for_slide,
    "void": specimens.void,
    "correct_id": specimens.correct_id,
    "use_lot": quality_control.use_lot,
    "review_control": quality_control.review_control,
    "add_person": people.add_person,
    "remove_person": people.remove_person,
    "set_pin": people.set_pin,
    "set_badge": people.set_badge,
    "set_role": people.set_role,
    "set_site": site_settings.set_site,
    "set_limit": site_settings.set_limit,
    "add_marker": site_settings.add_marker,
    "remove_marker": site_settings.remove_marker,
    "find_district_key": site_settings.find_district_key,
    "set_district_key": site_settings.set_district_key,
    "audit": site_settings.audit,
    "labellers": label_review.labellers,
    "labels_of": label_review.labels_of,
    "withdraw_labels": label_review.withdraw_labels,
    "begin_calibration": calibrating.begin_calibration,
    "use_calibration": calibrating.use_calibration,
    "retrain": learning.retrain,
    "use_model": learning.use_model,
    "accept_loss": repairing.accept_loss,
    "archive": usb.archive,
    "back_up": usb.back_up,
    "software": updating.software,
    "find_update": updating.find_update,
    "install_update": updating.install_update,
}
ACTIONS: Actions = {**FOR_ANYONE, **FOR_SIGNED_IN, **FOR_SUPERVISORS}


def perform(station: Station, action: str, /, *values: object, **named: object) -> object:
    """The one way into an action. No supervisor's action changes anything under a running test."""
    do = ACTIONS[action]
    if do not in (repairing.repair, support.export_support):  # the settings may be what is damaged
        keep_watch(station)
    if action not in FOR_ANYONE and station.session is None:
        raise CodedError("sign_in_needed")
    try:
        if action in FOR_SUPERVISORS:
            station.require_supervisor()
            if do is not slide_change.vouch_for_slide:
                station.require_between_tests()
        return do(station, *values, **named)
    finally:
        if station.session:
            station.session.active_s = station.monotonic()


def keep_watch(station: Station) -> None:
    """What happens with nobody asking: the screen locks, and a slide is seen to have gone."""
    people.lock_if_idle(station)
    slide_change.follow(station)
