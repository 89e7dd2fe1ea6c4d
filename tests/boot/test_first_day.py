"""One instrument, from its first start to its rescue console. Each test goes on from the last."""

import time

import numpy as np
import pytest
from pypdf import PdfReader

from tests.boot.exports import finished_exports, sound_backups
from tests.boot.machine import HEIGHT, WIDTH, until
from tests.boot.nurse import NAME, STALE_CLOCK, Nurse
from tests.boot.sticks import Stick

HEADER, ELEVATED = (0x0E, 0x33, 0x40), (0x67, 0x3A, 0x9E)  # from Look.qml
DISPLAY = "0000:00:02.0"
MID_EXPORT_WRITES = 50
SETTLE_S = 3  # for udev to give a new device to the service, and for the service to open it


@pytest.fixture(scope="module")
def machine(new_machine):
    return new_machine()


@pytest.fixture
def nurse(machine, request):
    if request.session.testsfailed:
        pytest.skip("an earlier step failed")
    return Nurse(machine)


def until_shown(machine, colour, name):
    """The display itself must show a patch of this colour."""

    def shown():
        picture = machine.picture(name)
        return picture.shape[:2] == (HEIGHT, WIDTH) and (picture == colour).all(-1).sum() > 500

    until(shown, lambda: f"the {name} picture", every_s=1)


def holds(nurse, text):
    nurse.wait(lambda seen: text in seen["texts"], repr(text))


def rig_has(machine, name):
    return name in machine.shell("ls /dev/shm/rig").split()


def backlight(machine):
    return int(machine.shell("cat /sys/class/backlight/*/actual_brightness"))


def until_idle(machine, nurse):
    """Waits for the screen to dim and the camera to stop, and checks how they have."""
    bright, full = machine.picture("awake"), backlight(machine)
    assert not nurse.look()["dimmed"]
    nurse.wait(lambda seen: seen["dimmed"], "the screen to dim")
    until(lambda: not rig_has(machine, "streaming"), lambda: "the camera to stop", every_s=1)
    assert machine.picture("dimmed").mean() < bright.mean() / 2
    assert 0 < backlight(machine) < full / 4
    assert machine.shell("cat /dev/shm/rig/pin26") == "0"
    return full


def until_awake(machine, nurse, full):
    nurse.wait(lambda seen: seen["settled"] and not seen["dimmed"], "the screen to wake")
    until(lambda: rig_has(machine, "streaming"), lambda: "the camera to start", every_s=1)
    until_shown(machine, HEADER, "woken")
    assert backlight(machine) == full


def test_it_starts_in_its_sandbox_with_no_screen_yet(machine, nurse):
    machine.switch_on(panel=False, clock=STALE_CLOCK, kernel_options="modprobe.blacklist=bochs")
    nurse.reaches("Welcome")
    assert not machine.shell("ls /dev/fb*", check=False)
    process = machine.shell("systemctl show -P MainPID holocyte")
    status = {
        tuple(line.split()[:2])
        for line in machine.shell(f"cat /proc/{process}/status").splitlines()
    }
    user = machine.shell("id -u holocyte")
    assert {
        ("Uid:", user),
        ("Seccomp:", "2"),
        ("NoNewPrivs:", "1"),
        ("CapBnd:", "0" * 16),
    } <= status
    machine.shell(f"nsenter -t {process} -m sh -c '! test -w /etc && test -w /var/lib/holocyte'")
    assert machine.shell("systemctl is-active getty@tty1", check=False) == "inactive"
    assert not machine.shell("systemctl --failed --no-legend")


def test_a_late_display_is_drawn_on_and_a_late_panel_is_read(machine, nurse):
    machine.shell("modprobe bochs")
    until_shown(machine, HEADER, "welcome")
    machine.agent("connect_panel")
    time.sleep(SETTLE_S)
    nurse.tap("Type a name", "Back")
    nurse.reaches("Welcome")


def test_it_is_set_up_calibrated_and_released_by_touch(machine, nurse):
    nurse.set_up()
    assert abs(int(machine.shell("date +%s")) - time.time()) < 120
    nurse.run_controls()
    nurse.tap("More", "Checks")
    nurse.reaches("Checks")
    machine.picture("checks")
    assert not {"Failed", "Needs attention"} & set(nurse.seen["texts"])
    nurse.tap("Back", "Back")


def test_a_specimen_is_tested_by_touch(machine, nurse):
    nurse.test("PP-2001")
    nurse.reads("HER2 is elevated", patience_s=0)
    until_shown(machine, ELEVATED, "result")
    nurse.tap("Done")


@pytest.mark.parametrize(
    ("kind", "taps"),
    [("vfat", ["Export with frames"]), ("exfat", ["Export by date", "Last 7 days", "Export"])],
)
def test_the_host_reads_the_export_from_the_ejected_stick(machine, nurse, tmp_path, kind, taps):
    machine.plug(stick := Stick(tmp_path / "stick.img", kind))
    machine.wait_until_mounted()
    assert machine.mounted == [kind]
    nurse.tap("USB", *taps)
    nurse.reads("Safe to remove")
    machine.pull()
    machine.picture("exported")
    assert not stick.damage()
    ((folder, rows),) = finished_exports(copy := stick.copy_to(tmp_path / "copy")).items()
    assert [(row["specimen_id"], row["outcome"]) for row in rows] == [
        ("", "passed"), ("", "passed"), ("PP-2001", "elevated"),
    ]  # fmt: skip
    assert {(row["operator"], row["simulated"]) for row in rows} == {(NAME, "False")}
    assert "PP-2001" in PdfReader(copy / folder / "T000003-specimen.pdf").pages[0].extract_text()
    assert bool(list(copy.rglob("*field*.tif"))) == (kind == "vfat")
    nurse.tap("OK")
    while nurse.reaches("Home", "Usb", "Choose") != "Home":
        nurse.tap("Back")


@pytest.mark.parametrize("kind", ["vfat", "exfat"])
def test_a_stick_pulled_in_mid_export_is_repaired_and_takes_the_next(
    machine, nurse, tmp_path, kind
):
    machine.plug(stick := Stick(tmp_path / "stick.img", kind))
    machine.wait_until_mounted()
    nurse.tap("USB", "Export by date", "Last 7 days")
    place, before = nurse.aim("Export"), machine.writes()
    machine.touch(place)
    machine.await_writes(before + MID_EXPORT_WRITES)
    machine.pull()
    nurse.wait(lambda seen: seen["settled"] and seen["dialog"], "the fault")
    assert not any("Safe" in text for text in nurse.seen["texts"])
    assert stick.damage() or kind == "exfat"  # whose fsck passes a stick that is only marked dirty

    until(lambda: not machine.mounted, lambda: "the mount to go", every_s=1)
    machine.plug(stick)
    machine.wait_until_mounted()
    nurse.tap("OK", "Last 7 days", "Export")
    nurse.reads("Safe to remove")
    machine.pull()
    assert not stick.damage()
    assert len(finished_exports(stick.copy_to(tmp_path / "copy"))) == 1
    nurse.tap("OK", "Back", "Back")


def test_a_write_protected_stick_is_mounted_and_named_as_such(machine, nurse, tmp_path):
    machine.plug(Stick(tmp_path / "stick.img"), protected=True)
    machine.wait_until_mounted()
    nurse.tap("USB", "Back up")
    nurse.reads("read-only")
    machine.pull()
    nurse.tap("OK", "Back")
    until(lambda: not machine.mounted, lambda: "the mount to go", every_s=1)


def test_the_host_verifies_an_archive(machine, nurse, tmp_path):
    machine.plug(stick := Stick(tmp_path / "stick.img", "exfat"))
    machine.wait_until_mounted()
    nurse.tap("USB", "Archive and free space", "Archive")
    nurse.reads("Safe to remove")
    machine.pull()
    assert not stick.damage()
    assert len(sound_backups(stick.copy_to(tmp_path / "copy"))) == 1
    nurse.tap("OK", "Back")


def test_a_half_typed_id_survives_a_reconnected_panel(machine, nurse):
    nurse.tap("More", "Supervisor", "Site", "Lock when idle")
    nurse.enter("2", "Save")  # so it dims after one minute
    nurse.reads("After 2 min")
    nurse.tap("Back", "Back", "Back")
    nurse.tap("New test")
    nurse.type("AB")
    machine.agent("finger", 0.5, 0.2, True)  # it never lifts
    machine.agent("disconnect_panel")
    machine.agent("connect_panel")
    time.sleep(SETTLE_S)
    nurse.look()
    nurse.type("C")
    holds(nurse, "ABC")


def test_a_late_and_a_reconnected_scanner_are_read_and_the_console_hears_neither(machine, nurse):
    for code in ("PP-2002a", "PP-2003"):
        machine.plug_scanner()
        until(lambda: machine.shell("ls /dev/input/by-id/*kbd", check=False), lambda: "the scanner")
        time.sleep(SETTLE_S)
        machine.scan(code)
        holds(nurse, code)
        machine.pull_scanner()
        until(
            lambda: not machine.shell("ls /dev/input/by-id/*kbd", check=False), lambda: "no scanner"
        )
    assert "PP-200" not in machine.shell("cat /dev/vcs1")


def test_the_first_press_wakes_an_idle_instrument_and_captures_nothing(machine, nurse):
    nurse.tap("Next", "HER2", "Next")
    nurse.put_in("negative")
    before = nurse.seen["texts"]
    full = until_idle(machine, nurse)
    machine.agent("press")
    until_awake(machine, nurse, full)
    assert nurse.look()["settled"]
    assert nurse.seen["texts"][:-1] == before[:-1]
    machine.agent("press")
    nurse.reaches("Swap")


def test_the_first_touch_wakes_an_instrument_that_was_watching_its_holder(machine, nurse):
    cancel = nurse.aim("Cancel")
    assert rig_has(machine, "streaming")
    full = until_idle(machine, nurse)
    nurse.touch(cancel)
    until_awake(machine, nurse, full)
    assert (nurse.look()["page"], nurse.seen["dialog"]) == ("Swap", False)


def test_the_test_goes_on_without_display_or_panel_and_shows_on_the_new_ones(machine, nurse):
    nurse.put_in("positive")
    driver = machine.shell(f"realpath /sys/bus/pci/devices/{DISPLAY}/driver")
    machine.agent("disconnect_panel")
    machine.shell(f"echo {DISPLAY} >{driver}/unbind && ! ls /dev/fb*")
    machine.agent("press")
    nurse.reaches("Result")
    machine.shell(f"echo {DISPLAY} >{driver}/bind")
    machine.agent("connect_panel")
    until_shown(machine, ELEVATED, "replaced")
    nurse.reads("PP-2003")
    machine.load("empty")
    time.sleep(SETTLE_S)
    before = machine.picture()
    nurse.tap("Done")
    nurse.reads("Ready")
    until(lambda: not np.array_equal(machine.picture()[:100], before[:100]), lambda: "a new page")
    assert machine.shell("systemctl show -P NRestarts holocyte") == "0"


def test_it_returns_after_sigkill_and_finds_a_late_chip_at_the_next_self_test(machine, nurse):
    machine.shell("mv /dev/gpiochip15 /run/chip && systemctl kill --signal KILL holocyte")
    nurse.sign_in()
    nurse.reads("The pins for the light and button cannot be used")
    machine.picture("no-pins")
    machine.shell("cp /run/chip /dev/gpiochip7")
    nurse.tap("See the checks", "Check again", "Check")
    nurse.wait(lambda seen: seen["settled"] and "Failed" not in seen["texts"], "the self-test")
    nurse.tap("Back", "Controls", "Negative control")
    nurse.put_in("negative")
    machine.agent("press")
    nurse.reads("control passed")
    nurse.tap("Done")


def test_it_shuts_down_and_the_rescue_console_has_a_prompt(machine, nurse):
    machine.shell("touch /boot/firmware/holocyte-console.txt")
    nurse.tap("More", "Shut down")
    nurse.reads("Shut down?")
    machine.touch(nurse.aim("Shut down"))
    machine.wait_until_off()

    machine.switch_on()
    until(lambda: "login:" in machine.shell("cat /dev/vcs1"), lambda: "a login prompt", every_s=1)
    assert machine.shell("systemctl is-active holocyte", check=False) == "inactive"
    until(lambda: machine.picture("console").any(), lambda: "the prompt to show", every_s=1)


def test_the_journal_outlasts_the_reboot_and_holds_no_specimen_id(machine, nurse):
    log = machine.shell("journalctl --boot -1 --unit holocyte")
    assert "T000003 specimen elevated" in log
    assert "PP-200" not in machine.shell("journalctl")
    assert ".qml" not in log
