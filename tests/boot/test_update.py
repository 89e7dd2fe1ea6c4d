"""One instrument's life: the first release, the installer, updates by touch, and a spare.

Each test goes on from the one before. The machine has a root of its own: see released/install.
"""

import json
import subprocess

import pytest

from device import __version__
from tests.boot.bundles import BROKEN, CHANGE, EXTRA_UNIT, NEXT, PROJECT, RELEASED, Workstation
from tests.boot.image import SUITE, WORK, build_image
from tests.boot.machine import until
from tests.boot.nurse import NAME, PIN, Nurse
from tests.boot.sticks import Stick

OLD_ID = "OLD-4711"
UPDATE_S = 900
DATA = "/var/lib/holocyte"
# As a library or an uncaught error could, the first release prints an ID when it stops.
LEAK = f"""mkdir -p /run/systemd/system/holocyte.service.d
printf '[Service]\\nExecStop=/bin/echo KeyError: {OLD_ID} and NEVER-STORED-9\\n' \\
  >/run/systemd/system/holocyte.service.d/leak.conf
logger --tag sudo -- holocyte results --search NEVER-STORED-9"""


@pytest.fixture(scope="module")
def workstation():
    if subprocess.run(["git", "cat-file", "-e", RELEASED], cwd=PROJECT).returncode:
        pytest.skip(f"the history lacks {RELEASED}")
    return Workstation(WORK / "update/workstation", SUITE)


@pytest.fixture(scope="module")
def image(workstation):
    workstation.stock_root(WORK / "update/own")
    build_image([], WORK / "update")
    return WORK / "update"


@pytest.fixture(scope="module")
def machine(new_machine):
    (machine := new_machine()).switch_on()
    return machine


@pytest.fixture(scope="module")
def nurse(machine):
    return Nurse(machine)


@pytest.fixture(scope="module")
def broken(workstation):
    return workstation.broken_bundle()


def put_in(machine, *files, size_mb=64):
    if machine.stick:
        machine.pull()
        until(lambda: not machine.mounted, lambda: "the stick to go", every_s=1)
    stick = Stick(machine.folder / "stick.img", size_mb=size_mb)
    if files:
        stick.put(*files)
    machine.plug(stick)
    machine.wait_until_mounted()
    return stick


def version(machine):
    """That of the one version on the card, once an update has tidied up."""
    until(lambda: not machine.shell("readlink /opt/holocyte/fallback", False), lambda: "the end")
    (folder,) = machine.shell("ls -d /opt/holocyte/venv-*").split()
    assert machine.shell("readlink /opt/holocyte/current") == folder
    assert machine.shell("ls -d /var/lib/holocyte*") == DATA
    named = machine.shell(f"basename {folder}/lib/*/site-packages/holocyte-* .dist-info")
    return named.removeprefix("holocyte-")


def records(machine):
    """The stored tests, and every frame, calibration and PIN."""
    files = f"cd {DATA} && find files calibrations secrets -type f -exec md5sum {{}} + | sort"
    return machine.shell("holocyte results --json"), machine.shell(files)


def install(nurse, offered):
    """From Home, with the stick in."""
    nurse.tap("More", "Supervisor", "Update", "Look for an update")
    nurse.reads(f"Version {offered}")
    nurse.reads(CHANGE)
    nurse.machine.picture("offer")
    nurse.tap("Install", "Install now")
    nurse.reads("Installing the update")
    nurse.machine.picture("installing")


def sign_in_afterwards(nurse):
    """She seldom looks, since each look takes the one processor from the update."""
    until(lambda: nurse.look().get("page") == "SignIn", lambda: "the service", UPDATE_S, 10)
    nurse.sign_in()


def assert_undone(nurse, before, why):
    sign_in_afterwards(nurse)
    nurse.reads("An update was undone")
    nurse.reads(why)
    nurse.machine.picture("undone")
    assert (version(nurse.machine), records(nurse.machine)) == (NEXT, before)
    nurse.machine.shell(f"test ! -e {DATA}/spoilt -a ! -e /etc/systemd/system/{EXTRA_UNIT}")


def test_the_installer_upgrades_a_running_first_release(machine, nurse):
    until(
        lambda: machine.shell("systemctl is-active holocyte", False) == "active",
        lambda: "it",
        every_s=3,
    )
    assert version(machine) == "0.1.0"
    machine.shell(LEAK)
    machine.shell("bash /own/upgrade/install.sh --wheels /own/upgrade --update-key /own/key.pub")
    machine.shell("rm -r /run/systemd/system/holocyte.service.d")
    assert version(machine) == __version__
    nurse.tap("Type a name")
    nurse.enter(NAME)
    nurse.reads("The site's present PIN")
    nurse.enter(PIN)
    nurse.tap("History")
    nurse.reads(OLD_ID)
    nurse.tap("Back", "More", "Supervisor", "Calibration", "Calibrate now", "Measure")
    nurse.reads("step 2 of 2")
    machine.load("beads")
    nurse.tap("Measure")
    nurse.reads("Calibration 2 is in use")
    machine.load("empty")
    nurse.tap("Done")
    nurse.run_controls()
    machine.load("empty")


def test_the_support_export_has_both_releases_logs_and_no_id(machine, nurse, tmp_path):
    assert "NEVER-STORED-9" in machine.shell("journalctl --unit holocyte --output cat")
    stick = put_in(machine)
    nurse.tap("USB", "Support export")
    nurse.reads("Safe to remove")
    nurse.tap("OK", "Back")
    folder = stick.copy_to(tmp_path / "stick") / "holocyte-support-001"
    log, report = (folder / "log.txt").read_text(), json.loads((folder / "report.json").read_text())
    (machine.folder / "support-log.txt").write_text(log)
    assert all(words in log for words in ("service: KeyError", "systemd: Started", "_control"))
    assert {"camera", "inference"} <= {check["name"] for check in report["self_test"]}
    assert not [one for one in (OLD_ID, "NEVER-STORED") if one.encode() in stick.image.read_bytes()]


def test_each_wrong_bundle_is_refused_by_name(machine, nurse, workstation):
    nurse.tap("More", "Supervisor", "Update")
    for words, bundle in workstation.refused_bundles().items():
        put_in(machine, bundle)
        nurse.tap("Look for an update")
        nurse.reads(words)
        nurse.reads(bundle.name)
        nurse.tap("OK")
    nurse.tap("Back", "Back", "Back")


def test_root_refuses_by_itself_and_the_service_cannot_change_the_keys(machine, workstation):
    altered = workstation.folder / "spoilt-1.update"
    put_in(machine, altered)
    digest = machine.shell("sed -n 2p /media/holocyte/*/*.update | sha256sum | cut -c-64")
    machine.shell(f"systemctl start --wait holocyte-update@{digest}")
    attempt = json.loads(machine.shell("cat /opt/holocyte/update.json"))
    assert (attempt["phase"], attempt["code"]) == ("abandoned", "update_altered")
    writable = "find /etc/holocyte /opt/holocyte -maxdepth 2 -writable"
    assert not machine.shell(f"test ! -e /ran && runuser -u holocyte -- {writable}")


def test_the_next_bundle_is_installed_by_touch(machine, nurse, workstation):
    before = records(machine)
    put_in(machine, workstation.next_bundle(), size_mb=400)
    install(nurse, NEXT)
    sign_in_afterwards(nurse)
    nurse.reads("The software was updated")
    machine.picture("updated")
    assert (version(machine), records(machine)) == (NEXT, before)


def test_a_version_that_fails_its_self_test_is_undone_with_the_data(machine, nurse, broken):
    before = records(machine)
    put_in(machine, broken)
    install(nurse, BROKEN)
    assert_undone(nurse, before, "failed its self-test")


def test_so_is_one_whose_trial_is_cut_off_by_the_power(machine, nurse):
    before = records(machine)
    machine.shell("touch /dev/shm/rig/hold")
    install(nurse, BROKEN)
    spoilt = f"ls {DATA}/spoilt && ls /etc/systemd/system/{EXTRA_UNIT} && sync"
    until(lambda: EXTRA_UNIT in machine.shell(spoilt, False), lambda: "the trial", UPDATE_S, 3)
    machine.cut_power()
    machine.switch_on()
    assert_undone(nurse, before, "The update was cut off")


def test_a_spare_takes_the_backup_at_its_first_start(machine, nurse):
    tests, stick = records(machine)[0], put_in(machine)
    nurse.tap("USB", "Back up")
    if nurse.reaches("Pin", "Usb") == "Pin":
        nurse.enter(PIN, "Unlock")
    nurse.reads("Safe to remove")
    machine.pull()
    # A blank card in another board.
    machine.shell(f"""systemctl stop holocyte && rm -r {DATA} /opt/holocyte/update.json
        echo {"5" * 32} >/etc/machine-id && systemctl start holocyte""")
    machine.plug(stick)
    machine.wait_until_mounted()
    nurse.tap("Restore", "Look for backups", "-backup", "Restore now")
    nurse.reads(f"Tests restored: {len(tests.splitlines())}")
    machine.picture("restored")
    nurse.tap("Done", NAME)
    nurse.enter(PIN)
    nurse.enter(PIN)
    nurse.reads("The calibration may be that of another instrument")
    assert records(machine)[0] == tests
    machine.shell("holocyte verify")
