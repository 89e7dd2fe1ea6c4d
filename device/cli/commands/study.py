"""`holocyte study`: rerun a paper's comparison beside our own method, on a workstation."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from calibration.errors import BadSetting, UnreadableFile
from device.assays.catalogue import open_assay
from device.cli import options
from device.cli.actions import add_actions
from device.cli.output import emit
from device.cli.workstation import add_backbone_option, refuse_optics, require_train_extra
from device.studies.cache import Cache
from models.card import load_set

EFFORTS = {
    "quick": "little data and training, to check the tools",
    "thorough": "as many splits, epochs and steps as the paper; hours",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    action = add_actions(parser)
    beads = action("beads", "count beads by the paper's methods and by ours", _beads)
    beads.add_argument("--labels", type=Path, metavar="CSV", help="default: simulated frames")
    beads.add_argument(
        "--splits", type=options.whole(1, 100), metavar="N", help="of the frames; default 5"
    )
    options.add_correction_options(beads)
    cells = action("red-cells", "outline red cells by the paper's methods and by ours", _red_cells)
    cells.add_argument("--phase-maps", type=Path, metavar="DIR", help="default: simulated frames")
    cells.add_argument("--masks", type=Path, metavar="DIR", help="named as the phase maps are")
    for one in (beads, cells):
        one.add_argument("--out", type=Path, default=Path("study"), metavar="DIR")
        efforts = one.add_mutually_exclusive_group()
        for effort, meaning in EFFORTS.items():
            flag = f"--{effort}"
            efforts.add_argument(
                flag, dest="effort", action="store_const", const=effort, help=meaning
            )
        one.add_argument("--seed", type=options.whole(0, 2**32 - 1), default=0, metavar="N")
        one.add_argument("--model", type=Path, metavar="DIR", help="a model set to score as ours")
        add_backbone_option(one)
        options.add_optics_options(one)


def run(args: argparse.Namespace) -> int:
    require_train_extra()
    try:
        args.action(args)
    except (UnreadableFile, BrokenPipeError):
        raise
    except OSError as error:
        raise UnreadableFile("cannot_write", str(error)) from error
    return 0


def _publish(
    args: argparse.Namespace, name: str, results: Sequence[tuple[dict[str, Any], str]], report: str
) -> None:
    path = args.out / (f"{name}-{args.effort}.html" if args.effort else f"{name}.html")
    path.write_text(report, "utf-8", "replace")
    for record, text in results:
        emit(args, {**record, "report": str(path)}, text)
    print(f"Wrote {path}", file=sys.stderr)


def _beads(args: argparse.Namespace) -> None:
    from device.cli.commands.label import frame_opener
    from device.learning.label_csv import read_labels
    from device.studies.beads.samples import simulated_samples
    from device.studies.beads.table import table_samples
    from device.studies.beads.tasks import EFFORTS, checked_splits

    cache = Cache(args.out / "cache")
    effort = EFFORTS[args.effort or "standard"]
    effort = replace(effort, splits=args.splits or effort.splits)
    assay = open_assay("beads", load_set("beads", args.model))
    if args.labels:
        rows, bad_rows = read_labels(args.labels)
        samples = list(table_samples(rows, bad_rows, frame_opener(args, rows)))
    else:
        refuse_optics(args, "--labels")
        samples = list(simulated_samples(cache, args.seed, effort.frames, effort.shape))
    splits = checked_splits([one.labels for one in samples], effort.splits, args.seed)

    from device.studies.beads import report
    from device.studies.beads.study import (
        run_study,  # TensorFlow takes seconds: only for sound data
    )
    from models.baselines.training.vgg import load_vgg

    study = run_study(samples, splits, assay, load_vgg(args.backbone), effort, cache)
    results = [(record, report.describe(record)) for record in report.records(study)]
    _publish(args, "beads", results, report.report(study, str(args.labels or "simulation")))


def _red_cells(args: argparse.Namespace) -> None:
    from device.studies.red_cells import maps as red_cell_maps

    if (args.phase_maps is None) != (args.masks is None):
        raise BadSetting("study_options", "--phase-maps and --masks need each other")
    cache = Cache(args.out / "cache")
    effort = red_cell_maps.EFFORTS[args.effort or "standard"]
    model_set = load_set("red-cells", args.model)
    if args.phase_maps:
        optics = options.chosen_optics(args)
        maps = list(red_cell_maps.folder_maps(args.phase_maps, args.masks, optics))
    else:
        refuse_optics(args, "--phase-maps")
        maps = list(red_cell_maps.simulated_maps(cache, args.seed, effort))
    train, test = red_cell_maps.split_maps(maps, args.seed)

    from device.studies.red_cells import report as red_cell_report
    from device.studies.red_cells import study as red_cells
    from models.baselines.training.vgg import load_vgg

    vgg = load_vgg(args.backbone or "vgg16")
    study = red_cells.run_study(train, test, model_set, vgg, effort, cache)
    results = [(one, red_cell_report.describe(one)) for one in red_cell_report.records(study)]
    source = str(args.phase_maps or "simulation")
    _publish(args, "red-cells", results, red_cell_report.report(study, source))
