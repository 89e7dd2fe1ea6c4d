"""Root's side of a trial, with a stand-in for systemctl, and the installer's exit status."""

import itertools
import os
import pwd

import pytest

from device.update import system
from device.update.system import System
from tests.device.update.pi import refusal


@pytest.fixture
def trial(tmp_path, monkeypatch):
    """Runs one in which the service says `said` after a while, and has restarted so often."""

    def run(said, restarts=0):
        monkeypatch.setattr(system, "_systemctl", lambda *_: str(restarts).encode())
        verdict, seconds = tmp_path / "verdict", itertools.count(0, 100)
        verdict.write_text("passed\n")  # by the version before, which has no say
        System(verdict, seconds.__next__, lambda _: verdict.write_text(said)).try_service()

    return run


def test_only_a_pass_by_the_new_version_keeps_it(trial):
    trial("passed\n", restarts=1)
    assert refusal(trial, "camera_missing\n") == "update_failed_self_test"
    assert refusal(trial, "") == "update_did_not_start"


def test_a_version_that_keeps_crashing_fails_whatever_it_says_in_the_end(trial):
    assert refusal(trial, "passed\n", 3) == "update_did_not_start"


@pytest.mark.parametrize(
    ("status", "code"), [(1, "update_not_built"), (3, "update_needs_packages")]
)
def test_the_installers_failure_is_named(tmp_path, status, code):
    (tmp_path / "install.sh").write_text(f"exit {status}")
    assert refusal(System().prepare, tmp_path, tmp_path / "new") == code


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_root_has_only_the_services_rights_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "USER", "nobody")
    with System().as_service():
        assert os.geteuid() == pwd.getpwnam("nobody").pw_uid
        with pytest.raises(PermissionError):
            (tmp_path / "roots").touch()
    assert (os.geteuid(), os.getegid()) == (0, 0)
