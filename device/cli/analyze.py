"""`holocyte analyze`: each file's result, in input order."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from calibration.errors import InvalidFrame, UnreadableFile
from device import faults
from device.assays.assay import ASSAYS, open_assay
from device.cli import options
from device.cli.field_files import FieldFiles
from device.cli.model_option import chosen_set
from device.cli.output import emit
from device.cli.red_cell_options import add_red_cell_options, chosen_settings
from device.cli.wording import describe_analysis

SUFFIXES = {".tif", ".tiff", ".png", ".bmp", ".jpg", ".jpeg", ".npy", ".dng"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="hologram files, or folders of them"
    )
    parser.add_argument("--assay", choices=ASSAYS, help="default: the instrument file's")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write overlays and per-cell CSVs")
    parser.add_argument("--model", type=Path, metavar="DIR", help="another model set")
    parser.add_argument("--data", type=Path, metavar="DIR", help="use this site's active model")
    parser.add_argument(
        "--detector", choices=["gradient"], help="beads: the paper's, in place of the set's own"
    )
    options.add_optics_options(parser)
    options.add_correction_options(parser)
    add_red_cell_options(parser)


def run(args: argparse.Namespace) -> int:
    name = options.chosen_assay(args)
    reader = options.FrameReader.chosen(args, options.chosen_optics(args))
    settings = chosen_settings(args, name)
    assay: Any = open_assay(name, chosen_set(args, name), settings, args.detector)
    names = list(_expanded(args))
    outputs = FieldFiles(args.out, names) if args.out else None
    failed = False
    for file in tqdm(names, unit="file", disable=None if len(names) > 1 else True, leave=False):
        record: dict[str, Any] = {
            "file": file,
            "assay": name,
            "status": "ok",
            "reason": None,
            "distance_um": None,
            "objects": [],
            "summary": None,
            "model": assay.model,
        }
        try:
            frame, optics = reader.read(Path(file))
            if args.phase:
                field = assay.analyse_phase(frame.counts, optics)
            else:
                field = assay.analyse(frame, optics)
            if outputs:
                outputs.write(Path(file), field, frame, optics)
            record["distance_um"] = field.distance_um
            record["objects"] = [vars(item) for item in field.objects]
            record["summary"] = assay.summary([field])
        except (InvalidFrame, UnreadableFile) as error:
            record |= faults.refusal(error)
            failed = True
        with tqdm.external_write_mode(sys.stdout):
            emit(args, record, describe_analysis(record))
    return int(failed)


def _expanded(args: argparse.Namespace) -> Iterator[str]:
    """Files as typed; of a folder, its images by name, but not the reference or dark frame."""
    corrections = {path.resolve() for path in (args.reference, args.dark) if path}
    for name in args.files:
        images = [
            str(path)
            for path in (sorted(Path(name).iterdir()) if Path(name).is_dir() else ())
            if path.suffix.lower() in SUFFIXES
            and not path.name.startswith(".")
            and path.resolve() not in corrections
        ]
        yield from images or [name]
