"""`holocyte train`: rebuild the model sets from a seed, on a workstation."""

import argparse
import importlib.util
from dataclasses import replace
from pathlib import Path

from calibration.errors import BadSetting
from device.assays.assay import ASSAYS
from device.assays.bead_trial import run_trial, trial_frames
from device.assays.beads import BeadAssay
from device.cli import options
from device.cli.output import emit
from models.card import ModelSet, write_set

TRIAL_FRAMES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--assay", choices=ASSAYS, help="default: both")
    parser.add_argument("--out", type=Path, default=Path("trained"), metavar="DIR")
    parser.add_argument("--seed", type=options.whole(0, 2**32 - 1), default=0, metavar="N")
    parser.add_argument("--quick", action="store_true", help="a poor model, to check the tools")


def run(args: argparse.Namespace) -> int:
    if importlib.util.find_spec("tensorflow") is None:
        raise BadSetting("no_tensorflow")
    for assay in [args.assay] if args.assay else ASSAYS:
        work = args.out / "work" / f"{assay}-{args.seed}{'-quick' * args.quick}"
        model_set = _beads(args, work)
        write_set(model_set, args.out / assay)
        record = {"assay": assay, "folder": str(args.out / assay), "model": model_set.identity}
        emit(args, {**record, "accuracy": model_set.card["accuracy"]}, f"Wrote {args.out / assay}")
    return 0


def _beads(args: argparse.Namespace, work: Path) -> ModelSet:
    from models.training.beads import FULL, QUICK, train_networks

    model_set = train_networks(args.seed, QUICK if args.quick else FULL, work)
    frames = trial_frames(args.seed, 2 if args.quick else TRIAL_FRAMES)
    accuracy = {"measured_on": "simulation", **run_trial(BeadAssay(model_set), frames)}
    return replace(model_set, card={**model_set.card, "accuracy": accuracy})
