"""`holocyte analyze`: each frame's result, in input order."""

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from calibration.errors import UnreadableFile
from device.assays.catalogue import ASSAYS, definition_of
from device.cli import batch, frame_results, inputs, options
from device.cli.output import emit_fault, tell_fault
from device.cli.wording import describe_analysis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="hologram files, or folders of them"
    )
    parser.add_argument("--assay", choices=ASSAYS, help="default: the instrument file's")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write overlays and tables")
    frame_results.add_analysis_options(parser)


def run(args: argparse.Namespace) -> int:
    name, optics = options.chosen_assay(args), options.chosen_optics(args)
    settings = frame_results.chosen_settings(args, name)
    files = inputs.expanded(args.files, (args.reference, args.dark), bool(args.phase))
    try:
        analyser = frame_results.Analyser.chosen(args, name, settings, optics, bool(args.out))
    except UnreadableFile as error:
        emit_fault(args, error, (frame_results.blank_record(file, name, optics) for file in files))
        return 1
    out = None
    statuses: set[str] = set()
    with ExitStack() as resources:
        if args.out:
            from device.cli.field_files import OutputFolder  # not at start-up: it is slow to import

            out = OutputFolder(args.out, definition_of(name).analysis())
            resources.callback(_close, args, out.close, statuses)
        for item in batch.each_input(files, args.out):
            record = analyser.result(item, out.add_field if out else None)
            statuses.add(record["status"])
            if out:
                out.add_result(record)
            item.report(args, record, "" if args.json else describe_analysis(record))
    return int(statuses != {"ok"})


def _close(args: argparse.Namespace, close: Callable[[], None], statuses: set[str]) -> None:
    """A fault in the last tables goes to standard error alone, so each input keeps one line."""
    try:
        close()
    except UnreadableFile as error:
        tell_fault(args, error)
        statuses.add("error")
