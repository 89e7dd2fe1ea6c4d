"""These tests need an image: `make test-boot` builds one, and `make test` leaves them out."""

import fcntl
import shutil

import pytest

from tests.boot.image import WORK
from tests.boot.machine import Machine
from tests.boot.nurse import STALE_CLOCK, Nurse


@pytest.fixture(scope="session")
def image():
    assert (WORK / "disk.img").exists(), "build it first: python -m tests.boot.image"
    return WORK


@pytest.fixture(scope="module")
def new_machine(image, request):
    """Makes machines that are switched off. Their logs and pictures stay in the image's folder."""
    made = []

    def new_machine(disk=None):
        folder = image / "machines" / f"{request.path.stem}-{len(made) + 1}"
        shutil.rmtree(folder, ignore_errors=True)
        made.append(Machine(image, folder, disk))
        return made[-1]

    yield new_machine
    for machine in made:
        machine.cut_power()


@pytest.fixture(scope="module")
def commissioned(image, new_machine):
    """The disk of an instrument that is ready for specimens. It is kept until the next build."""
    disk = image / "machines/commissioned.qcow2"
    with (image / "commissioned.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not disk.exists():
            nurse = Nurse(machine := new_machine())
            machine.switch_on(clock=STALE_CLOCK)
            nurse.set_up()
            nurse.run_controls()
            machine.shut_down()
            machine.disk.rename(disk)
    return disk
