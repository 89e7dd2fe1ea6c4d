"""`holocyte reconstruct`: amplitude and phase of any sample, with no model."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import tifffile

from calibration.errors import BadSetting, InvalidFrame, UnreadableFile
from calibration.frames.frame import select_plane
from calibration.frames.reading import AMPLITUDE_CHANNEL, PHASE_CHANNEL
from calibration.optics.constants import PLAUSIBLE, Optics
from calibration.optics.reconstruction import (
    HIGHEST_ORDERS,
    Background,
    Choices,
    Reconstruction,
    reconstruct_inline,
    reconstruct_off_axis,
)
from device import faults
from device.assays.quality import check_exposure
from device.cli import batch, inputs, options
from device.cli.memory import within_memory
from device.cli.output import emit_fault
from device.cli.writing import writing_to

GEOMETRIES = {"inline": reconstruct_inline, "off-axis": reconstruct_off_axis}
BYTES_PER_PIXEL = {"inline": 70, "off-axis": 40}  # what was measured, and a third more
MOST_CLIPPED = 0.25  # a picture survives more than a count does

Record = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="holograms, or folders of them")
    parser.add_argument("--geometry", choices=GEOMETRIES, required=True)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE.tif|DIR",
        help=f"one OME-TIFF, or a folder for one NAME{inputs.RECONSTRUCTION_ENDING} a frame",
    )
    parser.add_argument(
        "--refocus-um",
        type=float,
        metavar="N",
        help="reconstruct exactly this plane, as `distance_um` counts it; default: find the focus",
    )
    parser.add_argument(
        "--sign",
        type=int,
        choices=(1, -1),
        help="fix the sign of the phase; default: off axis, the one that makes objects positive",
    )
    parser.add_argument(
        "--background",
        choices=get_args(Background),
        help="what is taken out; default: off axis polynomial, or plane with a reference; "
        "in line local",
    )
    options.add_optics_options(parser)
    options.add_correction_options(parser)


def run(args: argparse.Namespace) -> int:
    choices, optics = _choices(args), options.chosen_optics(args)
    files = inputs.expanded(args.files, (args.reference, args.dark))
    folder = _output_folder(args, files)
    try:
        reader = batch.FrameReader.chosen(args, optics, BYTES_PER_PIXEL[args.geometry])
    except UnreadableFile as error:
        emit_fault(args, error, (_blank_record(file, optics) for file in files))
        return 1
    failed = False
    for item in batch.each_input(files, folder, [inputs.RECONSTRUCTION_ENDING]):
        out = folder / (item.stem + inputs.RECONSTRUCTION_ENDING) if folder else args.out
        if item.page and not folder:
            raise BadSetting("cannot_write", f"{item.file} is a stack, so --out must be a folder")
        record: Record = _blank_record(item.file, optics) | {"page": item.page}
        try:
            with within_memory():
                record |= _reconstruct(args.geometry, reader, item, choices, out)
            text = _describe(record, choices)
        except (InvalidFrame, UnreadableFile) as error:
            record |= faults.refusal(error)
            text, failed = f"{record['status']}: {record['reason']['message']}", True
        item.report(args, record, f"{item.name}: {text}" if folder else text)
    return int(failed)


def _choices(args: argparse.Namespace) -> Choices:
    farthest_um = PLAUSIBLE["distance_um"][1]
    if args.refocus_um is not None and not abs(args.refocus_um) <= farthest_um:
        detail = f"--refocus-um is {args.refocus_um:g}, not within ±{farthest_um:g} micrometres"
        raise BadSetting("bad_optics", detail)
    if args.geometry == "inline" and args.background in HIGHEST_ORDERS:
        raise BadSetting("bad_optics", "in line, --background is local or none")
    return Choices(args.refocus_um, args.sign, args.background)


def _output_folder(args: argparse.Namespace, files: Sequence[str]) -> Path | None:
    """None where --out names the one file to write."""
    out: Path = args.out
    is_one = len(files) == 1 and files == args.files
    if out.is_dir():
        return out
    if not is_one and out.suffix.lower() in inputs.SUFFIXES:
        raise BadSetting("cannot_write", "with a folder or several files, --out must be a folder")
    if inputs.real_paths([out]) & inputs.real_paths([*files, args.reference, args.dark]):
        raise BadSetting("cannot_write", "--out is one of the input files")
    return None if is_one else out


def _blank_record(file: str, optics: Optics) -> Record:
    results = dict.fromkeys(("reason", "distance_um", "sign", "out"))
    return {"file": file, "page": None, "status": "ok", **results, **batch.provenance(optics)}


def _reconstruct(
    geometry: str, reader: batch.FrameReader, item: batch.Input, choices: Choices, out: Path
) -> Record:
    frame, optics = reader.read(item)
    check_exposure(select_plane(frame, optics).frame, MOST_CLIPPED)
    made = GEOMETRIES[geometry](frame, optics, choices)
    _write(out, made, optics.sample_pitch_um)
    found = {"distance_um": round(made.distance_um, 1), "sign": made.sign, "out": str(out)}
    return found | batch.provenance(optics, frame)


def _describe(record: Record, choices: Choices) -> str:
    plane = "in focus at" if choices.distance_um is None else "refocused to"
    distance_um, sign = record["distance_um"], record["sign"]
    return f"Amplitude and phase written, {plane} {distance_um:.0f} µm, with sign {sign:+}."


def _write(path: Path, made: Reconstruction, pitch_um: float) -> None:
    metadata = {
        "axes": "CYX",
        "PhysicalSizeX": pitch_um,
        "PhysicalSizeY": pitch_um,
        "Channel": {"Name": [AMPLITUDE_CHANNEL, PHASE_CHANNEL]},
    }
    with writing_to(path.parent):
        tifffile.imwrite(
            path,
            iter((made.amplitude, made.phase)),
            shape=(2, *made.phase.shape),
            dtype="float32",
            ome=True,
            photometric="minisblack",
            metadata=metadata,
        )
