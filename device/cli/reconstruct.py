"""`holocyte reconstruct`: amplitude and phase of any sample, with no model."""

import argparse
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile

from calibration.errors import BadSetting, InvalidFrame, UnreadableFile
from calibration.flat_field import Hologram
from calibration.focus import find_focus
from calibration.frame import Frame, Image, select_plane
from calibration.off_axis.recovery import full_size, recover
from calibration.optics import Optics
from calibration.phase_retrieval import retrieve_object
from device import faults
from device.assays.quality import check_exposure
from device.cli import options
from device.cli.output import emit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the hologram")
    parser.add_argument("--geometry", choices=("inline", "off-axis"), required=True)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.tif", help="an OME-TIFF")
    options.add_optics_options(parser)
    options.add_correction_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.out.resolve() in {
        Path(n).resolve() for n in (args.file, args.reference, args.dark) if n
    }:
        raise BadSetting("cannot_write", "--out is one of the input files")
    reader = options.FrameReader.chosen(args, options.chosen_optics(args))
    record: dict[str, Any] = {
        "file": args.file,
        "status": "ok",
        "reason": None,
        "distance_um": None,
    }
    try:
        frame, optics = reader.read(Path(args.file))
        planes, distance_um = (_inline if args.geometry == "inline" else _off_axis)(frame, optics)
        _write(args.out, planes, optics.sample_pitch_um)
    except (InvalidFrame, UnreadableFile) as error:
        record |= faults.refusal(error)
        emit(args, record, f"{record['status']}: {record['reason']['message']}")
        return 1
    record["distance_um"] = round(distance_um, 1)
    emit(args, record, f"Amplitude and phase written, in focus at {distance_um:.0f} µm.")
    return 0


def _inline(frame: Frame, optics: Optics) -> tuple[Image, float]:
    plane = select_plane(frame, optics)
    check_exposure(plane.frame, most_clipped=0.25)  # a picture survives more than a count does
    hologram = Hologram(plane.frame, plane.optics)
    distance_um = find_focus(hologram)
    field = retrieve_object(
        hologram.contrast(), hologram.pitch_um, optics.wavelength_um, distance_um, workers=-1
    )
    to_file = np.array([[plane.step, 0, plane.x0], [0, plane.step, plane.y0]], np.float32)
    parts = cv2.warpAffine(
        field[..., None].view(np.float32),
        to_file,
        frame.counts.shape[::-1],
        borderMode=cv2.BORDER_REPLICATE,
    )
    field = parts.view(np.complex64)[..., 0]
    return np.stack([np.abs(field), np.angle(field)]), distance_um


def _off_axis(frame: Frame, optics: Optics) -> tuple[Image, float]:
    check_exposure(select_plane(frame, optics).frame, most_clipped=0.25)
    phase_map = recover(frame, optics)
    return np.stack(full_size(phase_map, frame.counts.shape)), phase_map.distance_um


def _write(path: Path, planes: Image, pitch_um: float) -> None:
    metadata = {
        "axes": "CYX",
        "PhysicalSizeX": pitch_um,
        "PhysicalSizeY": pitch_um,
        "Channel": {"Name": ["amplitude", "phase (rad)"]},
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, planes, ome=True, photometric="minisblack", metadata=metadata)
    except OSError as error:
        raise UnreadableFile("cannot_write", str(error)) from error
