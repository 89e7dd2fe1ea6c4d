"""`holocyte compare`: a marker's frames against its IgG slide's, by the guided test's rules."""

import argparse
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from calibration.errors import BadSetting, CodedError
from calibration.instrument.limits import Limits
from calibration.optics.constants import Optics
from device import __version__
from device.assays.catalogue import ASSAYS, definition_of, definitions
from device.assays.definition import AnyDefinition
from device.assays.procedure import SPECIMEN
from device.cli import batch, frame_results, inputs, options
from device.cli.assay_options import given_options
from device.cli.comparison import SLIDE_NAMES, SLIDES, Comparison
from device.cli.data_option import os_user
from device.cli.output import emit
from device.cli.wording import result_lines
from device.cli.writing import writing_to
from device.records.database import DATABASE
from device.records.entries import Order, Result, Slide, require_text
from device.records.store import Store
from device.reports.documents import result_json
from device.reports.wording import OUTCOMES, RESEARCH_USE
from device.workflow.guided import GuidedTest
from device.workflow.limits import limits_from, limits_in_force

REPORT = "comparison.pdf"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for slide in reversed(SLIDES):
        text = f"the {SLIDE_NAMES[slide]} slide's files or folders"
        parser.add_argument(
            f"--{slide}", nargs="+", action="extend", required=True, metavar="PATH", help=text
        )
    parser.add_argument("--assay", choices=ASSAYS, help="default: the one that has markers")
    parser.add_argument(
        "--out", type=Path, metavar="DIR|FILE.pdf", help="write the PDF, and the result as JSON"
    )
    parser.add_argument(
        "--limit",
        action="append",
        default=[],
        metavar="NAME=N",
        help="change one of the guided test's limits, such as margin_points=15",
    )
    for name in ("specimen", "marker-name", "operator"):
        parser.add_argument(f"--{name}", type=_text, metavar="TEXT", help="for the report")
    frame_results.add_analysis_options(parser)


def run(args: argparse.Namespace) -> int:
    definition, optics = _chosen_definition(args), options.chosen_optics(args)
    stated = frame_results.chosen_settings(args, definition.name)
    limits = _chosen_limits(args, definition)
    settings = {**limits.model_dump(), **stated}
    analyser = frame_results.Analyser.chosen(args, definition.name, settings, optics, draws=False)
    assay = analyser.assay
    comparison = Comparison(GuidedTest(definition.procedure(), SPECIMEN, limits))
    for slide in SLIDES:
        _pool(args, analyser, comparison, slide)
    result = comparison.result(assay.summary)
    operator = args.operator or os_user()
    order = Order(
        assay.name, SPECIMEN, operator, assay.model, settings, args.specimen, args.marker_name
    )
    record = _record(comparison, order, result, optics)
    lines = [OUTCOMES[result.outcome], *result_lines(definition.wording, result), RESEARCH_USE]
    if args.out:
        _write(args.out, comparison, order, result, optics)
    emit(args, record, "\n  ".join(lines))
    return int(not result.slides or any(comparison.refused.values()))


def _text(typed: str) -> str:
    try:
        return require_text(typed)
    except CodedError as error:
        raise argparse.ArgumentTypeError(error.detail) from error


def _chosen_definition(args: argparse.Namespace) -> AnyDefinition:
    offered = [definition_of(args.assay)] if args.assay else definitions()
    for definition in offered:
        if definition.procedure().has_markers:
            return definition
    raise BadSetting("option_not_for_assay", f"{args.assay} has no markers to compare")


def _chosen_limits(args: argparse.Namespace, definition: AnyDefinition) -> Limits:
    """The command line overrides the site's limits, and they override the instrument file's."""
    kind, instrument = definition.procedure().limits, options.chosen_instrument(args)
    typed = dict(setting.partition("=")[::2] for setting in args.limit)
    if unknown := typed.keys() - kind.model_fields.keys():
        detail = f"{min(unknown)} is not one of {', '.join(kind.model_fields)}"
        raise BadSetting("rule_out_of_range", detail)
    values = instrument.rules.model_dump() if instrument else {}
    if args.data and (args.data / DATABASE).is_file():
        with Store(args.data) as store:
            values = vars(limits_in_force(definition, instrument, store.site, args.marker_name))
    try:
        limits: Limits = limits_from(
            kind, values | typed | given_options(args, definition.analyze_options)
        )
    except ValidationError as error:
        problem = error.errors()[0]
        detail = ": ".join(map(str, (*problem["loc"], problem["msg"])))
        raise BadSetting("rule_out_of_range", detail) from error
    return limits


def _pool(
    args: argparse.Namespace, analyser: frame_results.Analyser, comparison: Comparison, slide: Slide
) -> None:
    files = inputs.expanded(vars(args)[slide], (args.reference, args.dark))
    for item in batch.each_input(files):
        record = analyser.result(
            item, lambda one, found, *_: comparison.add(slide, one.name, found)
        )
        if reason := record["reason"]:
            comparison.refused[slide].append(reason["code"])
            text = f"not counted: {reason['message']}"
        else:
            text = f"{record['summary']['cells']} cells"
        item.report(args, {"slide": slide, **record}, f"{SLIDE_NAMES[slide]}: {item.name}: {text}")


def _record(
    comparison: Comparison, order: Order, result: Result, optics: Optics
) -> Mapping[str, Any]:
    return {
        **result_json(result),
        "frames": {
            slide: {"counted": len(comparison.fields[slide]), "refused": len(refused)}
            for slide, refused in comparison.refused.items()
        },
        **{name: vars(order)[name] for name in ("assay", "specimen_id", "marker", "settings")},
        "model": order.model,
        "optics": asdict(optics),
        "software": __version__,
    }


def _write(out: Path, comparison: Comparison, order: Order, result: Result, optics: Optics) -> None:
    from device.cli.comparison_report import comparison_pdf  # not at start-up: fpdf2 is slow

    names_file = out.suffix.lower() == ".pdf"
    path = out if names_file else out / REPORT
    with writing_to(path.parent):
        path.write_bytes(comparison_pdf(comparison, order, result, optics))
        if not names_file:
            record = _record(comparison, order, result, optics)
            path.with_suffix(".json").write_text(json.dumps(record, indent=1))
