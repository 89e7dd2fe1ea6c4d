"""The support export has what finds a fault, and no specimen ID in whatever form it was logged."""

import json
import random
import string

import pytest

from calibration.errors import CodedError
from device.diagnostics.selftest import Check
from device.support.logs import safe_log
from device.support.masking import Mask
from firmware_bridge.errors import HardwareError
from tests.device.daemon.bench import raising
from tests.device.daemon.host import FakeRoot

PLACE = "/opt/holocyte/venv-a1B2c3/lib/python3.11/site-packages/device"
# How this version, the first release, Python or Qt can print an ID.
LEAKS = (
    "{}",
    "KeyError: '{}'",
    "sqlite3.OperationalError: Could not decode to UTF-8 column 'search' with text '{}'",
    "calibration.errors.CodedError: bad_text: {}",
    "ValueError: in two lines\n{}",
    "store_damaged in T000012: {}",
    "Halted by store_damaged: {}",
    "Damaged: {}",
    "holocyte run: The database is damaged ({}).",
    "T000012 specimen {}",
    f'  File "{PLACE}/{{}}", line 3, in run',
    f"file://{PLACE}/screen/qml/Rows.qml:9: TypeError: Cannot read property '{{}}' of null",
    f"file://{PLACE}/screen/qml/Label.qml:4:5: QML Image: Cannot open: {{}}",
    "exception calling callback for <Future returned {}>",
    "[0:00:01.5] [12] ERROR RPI pipeline_base.cpp:1 {}",
    "not_a_code: {}",
)


def entry(message, **fields):
    stamp = {"__REALTIME_TIMESTAMP": "1798761600000000", "_BOOT_ID": "abcdef01"}
    return json.dumps({**stamp, "_SYSTEMD_UNIT": "holocyte.service", "MESSAGE": message, **fields})


def texts(*entries):
    return [text for _, text in safe_log(entries)]


@pytest.mark.parametrize("leak", LEAKS)
def test_the_log_is_the_same_whatever_id_was_printed(leak):
    """So it holds not even one that was never stored, or is too short to search for."""
    rng, letters = random.Random(0), string.printable[:-5] + "éЖ患"
    made = ["".join(rng.choices(letters, k=rng.randint(1, 64))) for _ in range(200)]
    ids = ["7", "20270104", "PP-2001", "camera", "Ama Mensah", "T000012", *made]
    assert len({tuple(texts(entry(leak.format(one)))) for one in ids}) == 1


def test_what_finds_a_fault_is_kept():
    frame = f'  File "{PLACE}/workflow/daemon/worker.py", line 140, in _run'
    assert texts(
        entry(f"KeyError in\n{frame}\n    job(station)\n    ^^^"),
        entry("camera_timeout in T000012: no frame in 2 s"),
        entry("T000012 specimen elevated"),
        entry(list(b"not UTF-8 \xff")),
        '{"torn',
        entry("Undervoltage detected!", _TRANSPORT="kernel"),
        entry("holocyte.service: Watchdog timeout", _PID="1"),
        entry("ERROR: No matching distribution", _SYSTEMD_UNIT="holocyte-update@a.service"),
    ) == [
        "KeyError in",
        frame,
        "(withheld) ×2",
        "camera_timeout in T000012: no frame in 2 s",
        "T000012 specimen",
        "(withheld)",
        "Undervoltage detected!",
        "holocyte.service: Watchdog timeout",
        "ERROR: No matching distribution",
    ]


def test_a_stored_id_is_struck_out_in_any_form():
    mask = Mask(["PP-2001", "Éva 12", "7", "----"])
    assert mask("pp_2001, PP2001/ÉVA-12 at pin 7, PP-20011") == "(ID), (ID)/(ID) at pin 7, PP-20011"


def test_the_export_has_the_logs_and_self_tests_and_no_id_or_name(bench, maker):
    bench.script.run_test("specimen", "PP-2001")
    bench.supervise("correct_id", 3, "QQ-3002", "Mislabelled as PP-2001")
    bench.supervise("void", 3, "It is Ama Mensah's")
    bench.checks.append(Check("camera", "failed", "camera_failed", "near pp-2001"))
    root = FakeRoot(bench, maker)
    root.entries = [
        entry("FAT-fs: QQ-3002 is corrupt", _TRANSPORT="kernel"),
        entry("KeyError: RR-9"),
    ]
    folder = root.stick / bench.do("export_support")["folder"]
    report, log = json.loads((folder / "report.json").read_text()), (folder / "log.txt").read_text()
    assert (report["self_test"][-1]["code"], report["tests"]) == ("camera_failed", 3)
    assert report["events"][-1].endswith("self_test camera_failed")
    assert log.splitlines() == [
        "2027-01-01 00:00:00 abcdef kernel: FAT-fs: (ID) is corrupt",
        "2027-01-01 00:00:00 abcdef service: KeyError",
    ]
    written = "".join(path.read_text() for path in folder.iterdir()).lower()
    private = ("pp-2001", "qq-3002", "mensah", bench.state["people"][0]["name"].lower())
    assert not [one for one in private if one in written]


def test_behind_the_lock_it_is_written_only_when_nobody_can_sign_in(bench, monkeypatch):
    bench.do("sign_out")
    assert bench.refusal("export_support") == "sign_in_needed"
    monkeypatch.setattr(bench.store.people, "all", raising(CodedError("secrets_damaged")))
    assert bench.do("export_support")["folder"] == "holocyte-support-001"


def test_it_is_written_even_without_the_journal_or_the_records(holocyte, tmp_path, monkeypatch):
    unread = raising(HardwareError("journal_unread", "no socket"))
    monkeypatch.setattr("firmware_bridge.privileged.Privileged.journal", unread)
    assert holocyte("support", "--to", tmp_path, "--data", tmp_path / "absent")[0] == 0
    assert "no socket" in (tmp_path / "holocyte-support-001/log.txt").read_text()
    assert "no_store" in (tmp_path / "holocyte-support-001/report.json").read_text()
