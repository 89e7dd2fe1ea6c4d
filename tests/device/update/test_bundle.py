"""What is taken from a stick, and each kind of file that is refused by name."""

import random
import subprocess
import zipfile

import pytest

from calibration.errors import CodedError
from device.update import signature
from device.update.bundle import check_archive
from device.update.offer import changes_since, require_room, suitable_bundles
from tests.device.update.pi import refusal, with_free_bytes


@pytest.fixture
def stick(here):
    return here.media / "sda1"


def offered(here):
    newest = suitable_bundles([here.media / "sda1"], here)[0]
    check_archive(newest)
    return newest


def parts(path):
    head, _, rest = path.read_bytes().partition(signature.BEGIN)
    signed, _, archive = rest.partition(signature.END)
    return head, signature.BEGIN + signed + signature.END, archive


def test_the_newest_is_offered_with_the_changes_of_each_version_since(here, maker, stick):
    for version in ("0.1.0", "0.3.0", "0.10.0"):
        maker.bundle(stick, version)
    maker.bundle(stick, "0.11.0", "bookworm-aarch64")
    (stick / "._holocyte.update").write_bytes(b"a Mac's")
    bundle = offered(here)
    assert bundle.manifest.version == "0.10.0"
    assert changes_since(bundle, here.version) == ["Reads more files", "Counts faster"]
    assert "install.sh" in zipfile.ZipFile(bundle.path).namelist()


@pytest.mark.parametrize(
    ("made", "code"),
    [
        ({"version": "0.1.9"}, "update_older"),
        ({"version": "0.2.0"}, "update_same"),
        ({"version": "0.2"}, "update_same"),
        ({"system": "bookworm-aarch64"}, "update_other_system"),
        ({"system": "trixie-x86_64"}, "update_other_system"),
    ],
)
def test_a_bundle_that_does_not_suit_is_refused_whatever_its_name(here, maker, stick, made, code):
    maker.bundle(stick, **made).rename(stick / "HOLOCYTE-9.0.0-trixie-aarch64 (1).UPDATE")
    with pytest.raises(CodedError, match=rf"{code}: HOLOCYTE-9"):
        offered(here)


def test_another_key_is_refused_and_told_before_an_old_bundle_beside_it(here, maker, stick):
    maker.bundle(stick, "0.1.0")
    maker.bundle(stick, key=maker.other_key)
    assert refusal(offered, here) == "update_other_key"


def test_an_unsigned_bundle_is_refused(here, maker, stick):
    head, _, archive = parts(path := maker.bundle(stick))
    path.write_bytes(head + archive)
    assert refusal(offered, here) == "update_unsigned"


def test_what_the_key_signed_for_another_purpose_is_no_update(here, maker, stick):
    head, _, archive = parts(path := maker.bundle(stick))
    command = ["ssh-keygen", "-q", "-Y", "sign", "-n", "git", "-f", maker.key]
    signed = subprocess.run(command, input=head.partition(b"\n")[2], capture_output=True).stdout
    path.write_bytes(head + signed + archive)
    assert refusal(offered, here) == "update_altered"


def test_a_changed_or_added_byte_is_refused_wherever_it_is(here, maker, stick):
    head, signed, archive = parts(path := maker.bundle(stick))
    whole, rng, start = path.read_bytes(), random.Random(0), 0
    for part in (head, signed, archive):
        for place in [
            start,
            start + len(part) - 1,
            *(start + n for n in rng.sample(range(len(part)), 10)),
        ]:
            path.write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
            named = "update_unknown_file" if place <= head.index(b"\n") else "update_altered"
            assert refusal(offered, here) == named, place
        start += len(part)
    path.write_bytes(whole + b"more")
    assert refusal(offered, here) == "update_altered"


@pytest.mark.parametrize("filled", [False, True])
def test_a_copy_that_stopped_anywhere_is_called_incomplete(here, maker, stick, filled):
    head, signed, _ = parts(path := maker.bundle(stick))
    whole, begun = path.read_bytes(), len(head + signed)
    for size in (0, 5, 100, len(head), begun - 9, begun, begun + 999, len(whole) - 30):
        path.write_bytes(whole[:size].ljust(len(whole) * filled, b"\0"))
        assert refusal(offered, here) == "update_incomplete", size


def test_an_empty_stick_another_file_and_a_missing_key_each_have_their_name(here, stick):
    assert refusal(offered, here) == "update_missing"
    (stick / "notes.update").write_text("something else")
    assert refusal(offered, here) == "update_unknown_file"
    here.keys.unlink()
    assert refusal(offered, here) == "update_no_key"


def test_room_is_needed_for_the_database_but_not_for_the_frames(here, maker, stick, monkeypatch):
    maker.bundle(stick)
    with_free_bytes(monkeypatch, 300_000_000)
    (here.data / "files").mkdir()
    with (here.data / "files" / "frame.tif").open("wb") as large:
        large.truncate(50_000_000)
    require_room(offered(here), here)
    (here.data / "files" / "frame.tif").rename(here.data / "holocyte.sqlite")
    assert refusal(require_room, offered(here), here) == "update_no_room"
