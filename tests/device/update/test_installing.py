"""Root's part: whatever happens and whenever the power goes, one whole version has its own data."""

import errno
import itertools
import os
import shutil

import pytest

from calibration.errors import CodedError
from device.update import installing
from device.update.installing import finish, install
from device.update.offer import suitable_bundles
from tests.device.daemon.bench import raising
from tests.device.power_cuts import cut_at
from tests.device.update.pi import FakeSystem, content_of, installed, with_free_bytes

DATA = {"holocyte.sqlite": "records", "secrets": "PINs", "files/ab/frame.tif": "a frame"}


def stocked(folder, maker):
    """Returns the installation, and the digest of the bundle on its stick."""
    here = installed(folder, maker)
    for name, content in DATA.items():
        (here.data / name).parent.mkdir(parents=True, exist_ok=True)
        (here.data / name).write_text(content)
    maker.bundle(here.media / "sda1")
    return here, suitable_bundles([here.media / "sda1"], here)[0].digest


@pytest.fixture
def pi(tmp_path, maker):
    return stocked(tmp_path, maker)


def migrate(here):
    (here.data / "holocyte.sqlite").write_text("migrated")
    (here.data / "files/ab/frame.tif").rename(here.data / "moved.tif")


def wreck(here):
    migrate(here)
    (here.data / "moved.tif").unlink()
    (here.data / "secrets").unlink()
    raise CodedError("update_failed_self_test", "wrong_answer")


def files_of(here):
    return {name: text.decode() for name, text in content_of(here.data).items() if text is not None}


def assert_tidy(here):
    left = {path.name for path in here.prefix.iterdir()} - {"update.json"}
    assert left == {"current", here.current.resolve().name}
    assert not here.data_copy.exists()


def test_a_version_that_passes_is_kept_with_what_it_made_of_the_data(pi):
    here, digest = pi
    install(here, system := FakeSystem(here, lambda: migrate(here)), digest)
    assert (system.version, files_of(here)["holocyte.sqlite"]) == ("new", "migrated")
    assert (here.attempt().phase, here.attempt().new, system.running) == (
        "installed",
        "0.3.0",
        True,
    )
    assert_tidy(here)


@pytest.mark.parametrize("own_drive", [False, True])
def test_a_version_that_fails_goes_back_with_the_data(pi, monkeypatch, own_drive):
    here, digest = pi
    if own_drive:
        monkeypatch.setattr(os, "link", raising(OSError(errno.EXDEV, "")))
    inode = here.data.stat().st_ino  # by which the records know that they are no copy
    install(here, system := FakeSystem(here, lambda: wreck(here)), digest)
    assert (system.version, files_of(here), system.running) == ("old", DATA, True)
    assert (here.attempt().phase, here.attempt().detail) == ("undone", "wrong_answer")
    assert here.data.stat().st_ino == inode
    assert_tidy(here)


def test_going_back_needs_no_room_for_the_data_and_follows_no_link(pi, tmp_path, monkeypatch):
    here, digest = pi

    def trial():
        (here.data / "elsewhere").symlink_to(here.media)
        monkeypatch.setattr(shutil, "copy2", raising(OSError(errno.ENOSPC, "")))
        wreck(here)

    install(here, FakeSystem(here, trial), digest)
    assert files_of(here) == DATA
    assert list(here.media.glob("sda1/*.update"))


@pytest.mark.parametrize(
    ("broken", "error", "code"),
    [
        ("prepare", CodedError("update_needs_packages"), "update_needs_packages"),
        ("prepare", OSError(errno.ENOSPC, ""), "update_no_room"),
        ("copy2", OSError(errno.ENOSPC, ""), "update_no_room"),
        ("copy2", OSError(errno.EIO, ""), "update_backup_failed"),
        ("copy2", None, "update_backup_failed"),
    ],
)
def test_a_failure_before_the_switch_changes_nothing(pi, monkeypatch, broken, error, code):
    here, digest = pi
    system = FakeSystem(here, pytest.fail)
    wrong = raising(error) if error else lambda _, target: target.write_text("the card lies")
    monkeypatch.setattr(system if broken == "prepare" else shutil, broken, wrong)
    install(here, system, digest)
    assert (system.version, files_of(here), system.running) == ("old", DATA, True)
    assert (here.attempt().phase, here.attempt().code) == ("abandoned", code)
    assert_tidy(here)


def test_a_full_card_is_refused_before_anything_is_copied(pi, monkeypatch):
    here, digest = pi
    with_free_bytes(monkeypatch, 100_000_000)
    install(here, system := FakeSystem(here), digest)
    assert (here.attempt().code, system.ran) == ("update_no_room", [])


@pytest.mark.parametrize("made", [{"version": "0.10.0"}, {"version": "0.1.0"}])
def test_root_installs_only_the_bundle_that_the_supervisor_saw(pi, maker, made):
    here, digest = pi
    (shown,) = here.media.glob("sda1/*")
    maker.bundle(here.media / "sda1", **made).replace(shown)
    install(here, system := FakeSystem(here), digest)
    assert here.attempt().code in ("update_changed", "update_older")
    assert (system.version, system.ran) == ("old", [])


@pytest.mark.parametrize(
    ("before", "ran"), [("check_archive", []), ("read_back", ["the installer\n"])]
)
def test_nothing_runs_that_was_changed_on_the_stick_after_a_check(pi, monkeypatch, before, ran):
    here, digest = pi
    (path,), step = here.media.glob("sda1/*"), getattr(installing, before)

    def tampered(*values, **named):
        path.write_bytes(path.read_bytes().replace(b"the installer", b"something new"))
        return step(*values, **named)

    monkeypatch.setattr(installing, before, tampered)
    install(here, system := FakeSystem(here), digest)
    assert (system.ran, here.attempt().code) == (ran, "" if ran else "update_altered")


def boot(here, sync=lambda: None):
    """What `holocyte-update-undo.service` does before the service starts."""
    system = FakeSystem(here)
    system.sync = sync
    if here.fallback.is_symlink():
        assert (here.fallback / "program").read_text()
        finish(here, system)
    return system


@pytest.mark.parametrize("trial", [migrate, wreck])
def test_the_power_may_fail_at_every_step(tmp_path, maker, trial):
    endings = []
    for step in itertools.count():
        here, digest = stocked(tmp_path / str(step), maker)

        def work(sync, here=here, digest=digest):
            system = FakeSystem(here, lambda: trial(here))
            system.sync = sync
            install(here, system, digest)

        was_cut = cut_at(step, work)
        version, attempt = boot(here).version, here.attempt()
        endings.append(attempt.phase if attempt else None)
        if endings[-1] == "installed":
            assert (version, files_of(here)["holocyte.sqlite"]) == ("new", "migrated"), step
        else:
            assert (version, files_of(here)) == ("old", DATA), step
        if attempt:
            assert_tidy(here)
        if not was_cut:
            break
    kept = ["installed"] if trial is migrate else []
    assert [phase for phase, _ in itertools.groupby(endings)] == [
        None,
        "abandoned",
        "undone",
        *kept,
    ]


def test_the_power_may_fail_again_at_every_step_of_going_back(tmp_path, maker):
    def dies(here):
        migrate(here)
        raise SystemExit

    for step in itertools.count():
        here, digest = stocked(tmp_path / str(step), maker)
        with pytest.raises(SystemExit):
            install(here, FakeSystem(here, lambda here=here: dies(here)), digest)
        was_cut = cut_at(step, lambda sync, here=here: boot(here, sync))
        assert (boot(here).version, files_of(here)) == ("old", DATA), step
        assert (here.attempt().phase, here.attempt().code) == ("undone", "update_interrupted")
        assert_tidy(here)
        if not was_cut:
            break
    assert step > 20
