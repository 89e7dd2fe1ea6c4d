"""The pages for an update, a spare and support, in each language and at every size."""

import shutil
from pathlib import Path

import pytest

from calibration.errors import CodedError
from device import language
from device.daemon.contract import BusyView
from device.daemon.halted import Halted
from device.simulated.instrument import STICK
from device.update.changes import changes_in
from tests.device.daemon.bench import running
from tests.device.daemon.host import FakeRoot
from tests.device.screen.fingers import screen_of, showing
from tests.device.screen.inspection import Inspector

SMALLEST = {"width_px": 480, "height_px": 320}
CHANGES = changes_in(Path(__file__).parents[3].joinpath("CHANGELOG.md").read_text("utf-8"))["0.2.0"]


@pytest.fixture(params=language.LANGUAGES)
def code(request, bench):
    bench.store.site.put("language", request.param, "test")
    return request.param


def test_a_supervisor_sees_an_updates_changes_before_she_installs_it(bench, maker, code):
    root = FakeRoot(bench, maker)
    path = maker.bundle(root.stick, key=maker.other_key)
    with screen_of(bench, **SMALLEST) as screen:
        go = Inspector(screen, "update")
        go("More", "Supervisor", "Update")
        assert screen.reads(("Version %1", "0.2.0"))
        go("Look for an update")
        assert screen.reads("This update was signed with a key that is not ours.")
        assert screen.reads(path.name)
        maker.bundle(root.stick, changes={"0.3.0": [max(CHANGES, key=len), "<b>A</b>", *CHANGES]})
        go("OK", "Look for an update")
        assert screen.reads(("Version %1", "0.3.0")) and screen.reads("<b>A</b>")
        go(next(text for text in screen.texts if text.endswith("…")))
        assert max(CHANGES, key=len) in screen.texts
        go("Back", "Install")
        assert not root.digests
        screen.tap("Install now")
        go("OK")
        assert screen.reads("This update needs system packages that a stick cannot bring.")
        go("Back", "Back", "Back", "USB", "Support export")
        assert screen.reads("holocyte-support-001")
    assert not go.flaws, "\n".join(go.flaws)


def test_a_spare_is_restored_by_touch(bench, code, tmp_path, monkeypatch):
    bench.supervise("set_site", "name", "Kpando Health Centre")
    backup = bench.data / STICK / bench.supervise("back_up")["folder"]
    with running(tmp_path / "spare", monkeypatch) as spare:
        spare.store.site.put("language", code, "test")
        spare.daemon.settle()
        shutil.copytree(backup, spare.data / STICK / backup.name)
        (spare.data / STICK / "holocyte-torn-backup").mkdir()
        (spare.data / STICK / "holocyte-torn-backup" / "holocyte.sqlite").write_text("torn")
        next(spare.data.glob("usb/*/*/files/*/*")).unlink()
        with screen_of(spare, **SMALLEST) as screen:
            go = Inspector(screen, "spare")
            go()
            go("Restore")
            go("Look for backups")
            go(backup.name)
            go("Restore now")
            assert screen.reads(("Tests restored: %1", "2"))
            assert screen.reads(("Damaged or missing: %1. Check the records.", "1"))
            go("Done")
            assert screen.page == "Welcome" and not screen.named("Restore")
    assert not go.flaws, "\n".join(go.flaws)


@pytest.mark.parametrize("spoken", language.LANGUAGES)
def test_an_instrument_that_cannot_start_still_exports_for_support(tmp_path, spoken):
    halted = Halted(CodedError("store_damaged"), print, print, lambda _: {"folder": "support-7"})
    with showing(halted, tmp_path, language=spoken, **SMALLEST) as screen:
        screen.settle = lambda: halted.ask("nothing").result()
        go = Inspector(screen, "halted")
        go()
        screen.tap("Support export")
        assert screen.reads("support-7")
        screen.tap("OK")
        for stage in ("update_build", "update_stuck"):
            halted.state = halted.state | {
                "busy": BusyView(stage=stage, fraction=1, stoppable=False)
            }
            screen.settle = lambda: None
            screen.window.view.rootContext().contextProperty("bridge").changed.emit()
            go()
    assert not go.flaws, "\n".join(go.flaws)
