import pytest

from device.daemon.actions import ACTIONS, FOR_ANYONE, FOR_SUPERVISORS
from device.simulated.script import PIN
from tests.device.daemon.bench import NURSE_PIN

BADGE = "STAFF-004217"


def trail(bench, since=0):
    entries = reversed(bench.store.audit.entries(-1))
    return [(entry.actor, entry.action) for entry in entries if entry.seq > since]


def test_behind_the_lock_nothing_can_be_read_changed_or_copied(bench):
    bench.script.run_test("specimen", "SECRET-1")
    bench.begin("SECRET-2")
    bench.do("sign_out")
    open_to_all = {"press", "touch", "lock", "repair", "shut_down", "sign_out"}
    open_to_all |= {"can_restore", "find_backups", "restore_backup", "export_support"}  # guarded
    assert set(FOR_ANYONE) == open_to_all | {"name_supervisor", "sign_in", "sign_in_badge"}
    assert {bench.refusal(action) for action in ACTIONS.keys() - FOR_ANYONE} == {"sign_in_needed"}
    assert bench.refusal("name_supervisor", "Mallory", "0000") == "supervisor_needed"
    assert "SECRET" not in repr(bench.state)
    assert bench.daemon.viewfinder.latest is None


def test_an_operator_has_no_supervisors_rights_until_they_are_lent_and_they_lapse(bench):
    bench.as_nurse()
    assert {"archive", "back_up", "add_person", "audit", "void"} <= FOR_SUPERVISORS.keys()
    assert {bench.refusal(action) for action in FOR_SUPERVISORS} == {"supervisor_needed"}
    assert bench.refusal("unlock", "Ama", NURSE_PIN) == "supervisor_needed"
    assert bench.refusal("unlock", "Demo", NURSE_PIN) == "pin_wrong"
    bench.do("unlock", "Demo", PIN)
    bench.do("add_marker", "CD45")
    assert trail(bench)[-1] == ("Demo", "markers_changed")
    for _ in range(2):
        bench.seconds += 200
        bench.do("touch")
    assert (bench.state["person"]["name"], bench.state["supervisor"]) == ("Ama", False)
    bench.do("unlock", "Demo", PIN)
    bench.do("lock")
    assert bench.refusal("audit", None, 5) == "supervisor_needed"


def test_a_badge_signs_in_but_gives_no_supervisors_rights(bench):
    assert bench.refusal("set_badge", "Demo", "123") == "badge_unsuitable"
    bench.do("set_badge", "Demo", BADGE)
    bench.do("add_person", "Ama", NURSE_PIN, False)
    assert bench.refusal("set_badge", "Ama", BADGE) == "badge_taken"
    bench.do("sign_out")
    bench.do("sign_in_badge", f"{BADGE}\n")
    assert (bench.state["person"]["name"], bench.state["supervisor"]) == ("Demo", False)
    bench.supervise("set_badge", "Demo", None)
    assert bench.refusal("sign_in_badge", BADGE) == "badge_unknown"


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (("sign_in", "Demo", "0000"), ("sign_in", "Demo", PIN)),
        (("sign_in_badge", "STAFF-000000"), ("sign_in_badge", BADGE)),
    ],
)
def test_guesses_are_slowed_even_across_a_restart_and_lock_out_nobody_else(bench, wrong, right):
    bench.do("set_badge", "Demo", BADGE)
    bench.do("add_person", "Ama", NURSE_PIN, False)
    assert "pin_locked" not in [bench.refusal(*wrong) for _ in range(3)]
    bench.seconds += 29
    bench.stop()
    bench.start(sign_in=False)
    bench.seconds += 29
    assert bench.refusal(*right) == "pin_locked"
    bench.do("sign_in", "Ama", NURSE_PIN)
    bench.seconds += 1
    bench.do(*right)


def test_a_right_pin_is_audited_as_that_and_as_nothing_else(bench):
    bench.do("sign_out")
    before = bench.store.audit.entries(1)[0].seq
    bench.do("sign_in", "Demo", PIN)
    assert trail(bench, before) == [("Demo", "pin_accepted"), ("Demo", "signed_in")]


def test_no_hash_of_a_pin_or_a_badge_reaches_a_stick(bench):
    bench.do("set_badge", "Demo", BADGE)
    bench.script.run_test("specimen", "S-1")
    bench.do("back_up")
    kept = bench.store.secrets
    hashes = [kept.get("Demo's pin")["hash"], kept.get("badges")["Demo"], BADGE]
    files = [path.read_bytes() for path in (bench.data / "usb").rglob("*") if path.is_file()]
    assert files
    assert not any(secret.encode() in content for secret in hashes for content in files)


def test_an_idle_screen_locks_and_the_test_waits_for_its_operator(bench):
    bench.do("set_site", "idle_minutes", "2")
    bench.begin()
    bench.press()
    bench.seconds += 119
    assert bench.state["person"]
    bench.seconds += 1
    assert bench.press() is None
    assert (bench.state["held_by"], len(bench.store.fields.of_test(3))) == ("Demo", 1)
    bench.do("sign_in", "Demo", PIN)
    assert (bench.press()["id"], bench.state["test"]["step"]) == (3, "swap")


def test_another_operator_resumes_a_specimen_under_her_own_name(bench):
    bench.do("add_person", "Ama", NURSE_PIN, False)
    bench.begin()
    bench.count_slide()
    bench.do("slide_swapped")
    bench.press()
    bench.do("sign_in", "Ama", NURSE_PIN)
    assert bench.state["test"] is None
    bench.do("run_marker", 3, "HER2")
    assert bench.count_slide()["record"]["operator"] == "Ama"
    assert bench.store.tests.get(3).result.reason.code == "operator_changed"


def test_the_list_of_people_keeps_a_supervisor_and_unique_names(bench):
    assert bench.refusal("remove_person", "Demo") == "last_supervisor"
    assert bench.refusal("set_role", "Demo", False) == "last_supervisor"
    assert bench.refusal("add_person", " demo", "5555", False) == "name_taken"
    assert bench.refusal("add_person", "Kofi", "55", False) == "pin_unsuitable"
    bench.do("add_person", "Kofi", "5555", True)
    bench.do("remove_person", "Demo")
    assert (bench.state["person"], [one["name"] for one in bench.state["people"]]) == (
        None,
        ["Kofi"],
    )
    assert bench.refusal("sign_in", "Demo", PIN) == "no_such_person"
    bench.do("sign_in", "Kofi", "5555")
    assert bench.refusal("change_pin", "0000", "6666") == "pin_wrong"
    bench.do("change_pin", "5555", "6666")
    bench.do("sign_in", "Kofi", "6666")


def test_after_reset_pin_a_supervisor_is_named_anew_and_operators_keep_their_pins(bench, holocyte):
    bench.as_nurse()
    assert holocyte("reset-pin", "--data", bench.data) == (0, [{"status": "ok"}])
    assert (bench.state["pin_set"], bench.refusal("begin", "specimen")) == (False, "pin_unset")
    bench.do("name_supervisor", "Demo", "8642")
    assert bench.state["supervisor"]
    bench.do("sign_in", "Ama", NURSE_PIN)
