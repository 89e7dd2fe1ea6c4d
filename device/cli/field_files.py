"""What `analyze --out` writes for each frame."""

import csv
import dataclasses
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.errors import UnreadableFile
from calibration.frame import Frame
from calibration.optics import Optics
from device.assays import bead_pictures
from device.assays.red_cell_results import RedCell, RedCellField
from device.assays.results import BeadField, BeadObject

ENDINGS = (".overlay.png", ".cells.csv", ".labels.tif", ".volumes.png")
LONGEST_STEM_BYTES = 230


class FieldFiles:
    """Names each frame's files after its stem, numbered where that would replace another's."""

    def __init__(self, folder: Path, inputs: Iterable[str]) -> None:
        self._folder = folder
        self._inputs = {Path(name).resolve() for name in inputs}
        self._taken: set[str] = set()

    def write(self, source: Path, field: Any, frame: Frame, optics: Optics) -> None:
        stem = self._claim(source.stem)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if isinstance(field, BeadField):
                _write_table(self._folder / f"{stem}.cells.csv", BeadObject, field.objects)
                picture = bead_pictures.overlay(field, frame, optics)
                _write_picture(self._folder / f"{stem}.overlay.png", picture)
            else:
                self._write_red_cells(stem, field)
        except OSError as error:
            raise UnreadableFile("cannot_write", str(error)) from error

    def _write_red_cells(self, stem: str, field: RedCellField) -> None:
        import tifffile  # not at start-up: most calls write nothing

        from device.assays.red_cell_pictures import label_image, overlay, volume_histogram

        _write_table(self._folder / f"{stem}.cells.csv", RedCell, field.objects)
        _write_picture(self._folder / f"{stem}.overlay.png", overlay(field))
        _write_picture(self._folder / f"{stem}.volumes.png", volume_histogram([field]))
        tifffile.imwrite(
            self._folder / f"{stem}.labels.tif", label_image(field), compression="zlib"
        )

    def _claim(self, stem: str) -> str:
        while len(stem.encode(errors="surrogateescape")) > LONGEST_STEM_BYTES:
            stem = stem[:-1]
        free = next(
            name
            for name in itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
            if name.casefold() not in self._taken  # FAT does not tell A from a
            and self._inputs.isdisjoint((self._folder / (name + end)).resolve() for end in ENDINGS)
        )
        self._taken.add(free.casefold())
        return free


def _write_table(path: Path, row_type: Any, rows: Iterable[Any]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, [column.name for column in dataclasses.fields(row_type)])
        table.writeheader()
        table.writerows(map(vars, rows))


def _write_picture(path: Path, rgb: NDArray[np.uint8]) -> None:
    path.write_bytes(cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes())
