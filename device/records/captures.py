"""The fields of a test: each frame is stored before its analysis, and the findings after."""

import functools
import itertools
import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import Counts, Frame, Plane, select_plane
from calibration.optics.constants import Optics
from device.records import codecs
from device.records.audit import DEVICE, Audit
from device.records.database import Database, as_json, decoding
from device.records.entries import FieldRecord, Reason, Slide, Thumbnail
from device.records.errors import StoreError
from device.records.files import Files, StoredFile
from device.records.findings import Findings, in_turn

MAX_POSITION_PX = 1e5
_FRAMES = ("frame", "reference", "dark")


class Captures:
    def __init__(self, database: Database, audit: Audit, files: Files) -> None:
        self._database = database
        self._audit = audit
        self._files = files
        self._corrections: dict[str, tuple[Counts, tuple[int, ...], StoredFile]] = {}
        # Neighbouring fields share their reference and dark frames.
        self._recent_correction = functools.lru_cache(2)(self._counts)

    def save_frame(
        self,
        test_id: int,
        slide: Slide,
        frame: Frame,
        optics: Optics,
        conditions: Mapping[str, Any] | None = None,
    ) -> int:
        """Store the plane that will be analysed; returns the new field's id.

        `conditions` is any JSON: exposure, gain, under-voltage.
        """
        files, geometry = self.write_plane(frame, optics)
        details = {"conditions": conditions or {}, **geometry}
        with self._database.transaction():
            return self._audit.insert_sealed(
                DEVICE,
                "field_captured",
                test_id=test_id,
                slide=slide,
                captured=self._audit.timestamp(),
                details=as_json(details),
                **{role: self._files.register(file) for role, file in files.items()},
            )

    def write_plane(
        self, frame: Frame, optics: Optics
    ) -> tuple[dict[str, StoredFile], dict[str, Any]]:
        """The analysed plane's files by role, not yet registered, and its geometry as JSON."""
        plane = select_plane(Frame(frame.counts), optics)
        files = {"frame": self._files.write("frame", codecs.encode_frame(plane.frame.counts))}
        for role, counts in (("reference", frame.reference), ("dark", frame.dark)):
            if counts is not None:
                files[role] = self._correction(role, counts, plane)
        return files, {
            "optics": asdict(plane.optics),
            "x0": plane.x0,
            "y0": plane.y0,
            "step": plane.step,
            "full_scale": frame.full_scale and float(frame.full_scale),
        }

    def count(self, field_id: int, findings: Findings) -> None:
        """The field is part of its slide's pool."""
        with self._database.transaction():
            self._audit.insert_sealed(
                DEVICE,
                "field_analysed",
                id=field_id,
                findings=codecs.encode_facts(findings.facts),
            )
            for index, caption, png in findings.thumbnails:
                self._keep(Thumbnail(field_id, index, caption, png))

    def remember_slide(self, owner: str, positions_px: Sequence[NDArray[np.float64]]) -> None:
        """Keep each field's cells of the slide in the instrument, in place of the last slide's."""
        with self._database.transaction():
            self._database.rows("DELETE FROM last_slide")
            for points in positions_px:
                packed = points.astype("<f4").tobytes()
                self._database.insert("last_slide", owner=owner, positions=packed)

    def last_slide(self, unless_of: str) -> tuple[NDArray[np.float64], ...]:
        """Each field's cells of the slide that was counted last, unless it had that owner."""
        rows = self._database.rows("SELECT positions FROM last_slide WHERE owner != ?", unless_of)
        with decoding():
            fields = [np.frombuffer(packed, "<f4").reshape(-1, 2) for (packed,) in rows]
        # These rows have no seal, and a damaged position must not stop the comparison.
        return tuple(one[(abs(one) < MAX_POSITION_PX).all(1)].astype(float) for one in fields)

    def reject(self, field_id: int, reason: Reason) -> None:
        """The field was bad, a repeat or cancelled. Its frame is kept."""
        self._audit.insert_sealed(
            DEVICE, "field_analysed", id=field_id, reason=as_json(asdict(reason))
        )

    def share(self, from_test: int, to_test: int, slide: Slide) -> None:
        """Give another test a slide's counted fields. The frames are not copied."""
        with self._database.transaction():
            for row, analysis in self._rows(from_test):
                if row["slide"] != slide or not analysis or analysis["findings"] is None:
                    continue
                field_id = self._audit.insert_sealed(
                    DEVICE,
                    "field_captured",
                    test_id=to_test,
                    details=as_json({"shared_from": from_test} | json.loads(row["details"])),
                    **{key: row[key] for key in ("slide", "captured", *_FRAMES)},
                )
                found = {key: analysis[key] for key in ("patches", "findings")}
                self._audit.insert_sealed(DEVICE, "field_analysed", id=field_id, **found)
                for thumbnail in self._thumbnails("field_id = ?", row["id"]):
                    self._keep(replace(thumbnail, field_id=field_id))

    def label(self, field_id: int, index: int, label: str | None, by: str) -> None:
        """Say what an object really is, or take that back. A label keeps its frame on the card."""
        row = {"field_id": field_id, "object": index, "label": label, "actor": by}
        with self._database.transaction():  # so that no archive comes between the check and the row
            frames = self._audit.select_sealed("field_captured", [field_id])
            if label is not None and any(self._files.get(one["frame"]).pruned for one in frames):
                raise StoreError("label_too_late")
            self._audit.insert_sealed(by, "cell_labelled", **row, at=self._audit.timestamp())

    def of_test(self, test_id: int) -> list[FieldRecord]:
        rows = self._rows(test_id)
        with decoding():
            return list(itertools.starmap(_field, rows))

    def facts(self, field_id: int) -> dict[str, Any]:
        """`Findings.facts` of a counted field."""
        rows = self._audit.select_sealed("field_analysed", [field_id])
        with decoding():
            return codecs.decode_facts(rows[0]["findings"])

    def object_columns(self, field_id: int, *names: str) -> list[list[Any]]:
        """For each name, that value of every object of a counted field."""
        rows = self._audit.select_sealed("field_analysed", [field_id])
        with decoding():
            return codecs.decode_columns(rows[0]["findings"], names)

    def thumbnails(self, test_id: int, slide: Slide, limit: int = 10) -> list[Thumbnail]:
        """Some of a slide's cells, every caption in turn. They outlive the frames."""
        of_slide = "field_id IN (SELECT id FROM fields WHERE test_id = ? AND slide = ?)"
        by_caption: dict[str, list[Thumbnail]] = {}
        for thumbnail in self._thumbnails(of_slide, test_id, slide):
            by_caption.setdefault(thumbnail.caption, []).append(thumbnail)
        chosen = in_turn(by_caption.values(), limit)
        return sorted(chosen, key=lambda one: (len(one.caption), one.caption))

    def plane(self, field: FieldRecord, archives: Sequence[Path] = ()) -> Plane:
        """Exactly what was analysed."""
        reference, dark = (
            self._recent_correction(sha256, *archives) if sha256 else None
            for sha256 in (field.reference, field.dark)
        )
        frame = Frame(self._counts(field.frame, *archives), reference, dark, field.full_scale)
        return Plane(frame, field.optics, field.x0, field.y0, field.step)

    def _rows(self, test_id: int) -> list[tuple[sqlite3.Row, sqlite3.Row | None]]:
        """Each field with its analysis. The trail is asked too, since an index can lose a row."""
        with self._database.reading():
            began = self._audit.last_seq("test_started", str(test_id))
            ended = self._audit.last_seq("result_issued", str(test_id)) or 2**62
            listed = self._database.rows(
                "SELECT id FROM fields WHERE test_id = ? UNION SELECT CAST(subject AS INTEGER)"
                " FROM audit NOT INDEXED WHERE seq BETWEEN ? AND ? AND action = 'field_captured'",
                test_id,
                began or ended,
                ended,
            )
            fields = self._audit.select_sealed("field_captured", [row[0] for row in listed])
            own = {row["id"]: row for row in fields if row["test_id"] == test_id}
            analyses = {row["id"]: row for row in self._audit.select_sealed("field_analysed", own)}
        return [(row, analyses.get(field_id)) for field_id, row in own.items()]

    def _keep(self, one: Thumbnail) -> None:
        columns = {"field_id": one.field_id, "object": one.index, "caption": one.caption}
        self._database.insert("thumbnails", **columns, png=one.png, crc=_crc(one))

    def _thumbnails(self, condition: str, *values: Any) -> Iterator[Thumbnail]:
        """A damaged picture is left out: it must not cost the report."""
        columns = "field_id, object, caption, png, crc"
        sql = f"SELECT {columns} FROM thumbnails WHERE {condition} ORDER BY id"
        for *row, crc in self._database.rows(sql, *values):
            thumbnail = Thumbnail(*row)
            captioned = isinstance(thumbnail.caption, str) and crc in (None, _crc(thumbnail))
            if captioned and codecs.is_sound_png(thumbnail.png):
                yield thumbnail

    def _counts(self, sha256: str, *archives: Path) -> Counts:
        return codecs.decode_frame(self._files.read(sha256, archives))

    def _correction(self, role: str, counts: Counts, plane: Plane) -> StoredFile:
        """A calibration hands the same arrays to every frame, so they are encoded only once."""
        sites = (plane.x0, plane.y0, plane.step)
        last = self._corrections.get(role)
        if last is None or last[0] is not counts or last[1] != sites:
            content = codecs.encode_frame(counts[plane.y0 :: plane.step, plane.x0 :: plane.step])
            self._corrections[role] = (counts, sites, self._files.write("correction", content))
        return self._corrections[role][2]


def _crc(thumbnail: Thumbnail) -> int:
    return zlib.crc32(f"{thumbnail.field_id} {thumbnail.index} {thumbnail.caption}".encode())


def _field(row: sqlite3.Row, analysis: sqlite3.Row | None) -> FieldRecord:
    reason = analysis["reason"] if analysis else None
    details = json.loads(row["details"])
    return FieldRecord(
        **{name: row[name] for name in ("id", "test_id", "slide", *_FRAMES)},
        **details | {"optics": Optics(**details["optics"])},
        captured=datetime.fromisoformat(row["captured"]),
        patches=analysis["patches"] if analysis else None,
        counted=bool(analysis and analysis["findings"] is not None),
        reason=Reason(**json.loads(reason)) if reason else None,
    )
