"""An export: a new folder with each test's reports, a summary and a checksum list."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from calibration.publishing import sync
from device.records.destination import (
    CLUSTER_BYTES,
    drive_faults,
    require_space,
    unused_name,
    write_checked,
)
from device.records.entries import Record
from device.records.errors import StoreError
from device.records.files import StoredFile
from device.records.progress import Progress, portion, reporting, unwatched
from device.records.store import Store
from device.reports.documents import whole
from device.reports.fcs import slide_fcs
from device.reports.pdf import report_pdf
from device.reports.summary_csv import summary_csv

SUMMARY = "summary.csv"
CHECKSUMS = "SHA256SUMS"
INCOMPLETE = "INCOMPLETE.txt"
REPORT_BYTES = 150_000  # a typical test's files; running out later is caught as well


@dataclass(frozen=True)
class Export:
    """`archived_frames` were asked for, but are no longer on the device."""

    folder: Path
    tests: tuple[int, ...]
    files: int
    archived_frames: int = 0


def export(
    store: Store,
    to: Path,
    test_ids: Sequence[int],
    frames: bool = False,
    progress: Progress = unwatched,
) -> Export:
    """Write into a new folder inside `to`, marked as incomplete until all was read back."""
    chosen = reporting(list(dict.fromkeys(test_ids)), portion(progress, 0, 0.01))
    records = [record for record in map(store.tests.get, chosen) if record.result]
    if not records:
        raise StoreError("nothing_to_export")
    raw = {record.id: _frames(store, record) if frames else {} for record in records}
    wanted = {name: file for files in raw.values() for name, file in files.items()}
    images = {name: file for name, file in wanted.items() if store.files.at_hand(file)}
    frame_bytes = sum(file.size_bytes for file in images.values())
    with drive_faults():
        require_space(to, len(records) * REPORT_BYTES + frame_bytes + CLUSTER_BYTES)
        folder = unused_name(to, store.name + "-export-{:03d}")
        folder.mkdir()
        try:
            # Not a folder that is renamed when whole: one FAT driver loses its files that way.
            write_checked(folder / INCOMPLETE, b"This export did not finish. Export again.\r\n")
            sums = {}
            for record in reporting(records, portion(progress, 0.01, 1)):
                own = {name: images[name].sha256 for name in raw[record.id] if name in images}
                for name, content in _reports(store, record, own):
                    sums[name] = write_checked(folder / name, content)
                for name, sha256 in own.items():
                    if name not in sums:
                        sums[name] = write_checked(folder / name, store.files.read(sha256))
            sums[SUMMARY] = write_checked(folder / SUMMARY, summary_csv(records))
            _finish(folder, sums)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    archived = len(wanted) - len(images)
    return Export(folder, tuple(record.id for record in records), len(sums) + 1, archived)


def _finish(folder: Path, sums: dict[str, str]) -> None:
    lines = "".join(f"{sha256}  {name}\n" for name, sha256 in sums.items())
    write_checked(folder / CHECKSUMS, lines.encode())
    (folder / INCOMPLETE).unlink()
    sync(folder)
    sync(folder.parent)


def _stem(record: Record) -> str:
    """Nothing that anyone typed is ever part of a file name."""
    return f"{record.name}-{record.order.kind}{'-VOID' if record.void else ''}"


def _frames(store: Store, record: Record) -> dict[str, StoredFile]:
    """By file name. Tests share their reference and dark frames, which go out once."""
    files = {}
    for number, field in enumerate(store.fields.of_test(record.id), 1):
        files[f"{_stem(record)}-field{number:02d}-{field.slide}.tif"] = field.frame
        for role, sha256 in (("reference", field.reference), ("dark", field.dark)):
            if sha256:
                files[f"{role}-{sha256[:12]}.tif"] = sha256
    return {name: store.files.get(sha256) for name, sha256 in files.items()}


def _reports(store: Store, record: Record, frames: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    document = whole(store, record) | {"frame_files": frames}
    yield f"{_stem(record)}.pdf", report_pdf(store, record)
    yield f"{_stem(record)}.json", json.dumps(document, ensure_ascii=False, indent=1).encode()
    for slide in record.result.slides if record.result else ():
        if content := slide_fcs(record, document, slide):
            yield f"{_stem(record)}-{slide}.fcs", content
