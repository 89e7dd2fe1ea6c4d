"""The bead study's results, as records and as a report."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from device.reports import page
from device.reports.page import number
from device.studies.beads import figures
from device.studies.beads.scores import FEWEST_PROFILED, find, record
from device.studies.beads.study import BeadStudy
from device.studies.beads.tasks import OURS, PAPER_METHOD, SAME_DATA
from device.studies.significance import fluctuation_test
from models.beads.labels import LABELS
from models.runner import THREADS

SHOWN = (PAPER_METHOD, f"{PAPER_METHOD}-objects", SAME_DATA, OURS)

# The paper's accuracies in per cent, on its own real holograms and with VGG19.
PUBLISHED = {
    "vgg-pca-mlp": {"N/P": 90.2, "N/P+BG": 90.4, "NB": 75.5, "NB+BG": 83.2},
    "vgg-pca-mlp-objects": {"N/P": 93.4, "N/P+BG": 92.3, "NB": 82.0, "NB+BG": 86.2},
    "pca-mlp": {"N/P": 79.5, "N/P+BG": 79.1, "NB": 52.8, "NB+BG": 65.8},
    "pca-mlp-objects": {"N/P": 76.8, "N/P+BG": 76.4, "NB": 53.4, "NB+BG": 64.3},
}

Record = dict[str, Any]


def records(study: BeadStudy) -> list[Record]:
    """One for each task and method. `cpu_ms` is for the frame with most objects, where timed."""
    ours_ms, paper_ms, objects_ms, _ = study.cpu_ms.values()
    times_ms = {OURS: ours_ms, SHOWN[0]: paper_ms, SHOWN[1]: objects_ms}
    tasks = list(dict.fromkeys(score.task for score in study.scores))
    return [
        {
            **record(score, study.scores),
            "cpu_ms": times_ms.get(score.name),
            "backbone": study.backbone if score.method.startswith("vgg") else None,
        }
        for score in sorted(study.scores, key=lambda score: tasks.index(score.task))
    ]


def describe(result: Record) -> str:
    return (
        f"{result['task']:7}{result['method']:23} accuracy {result['accuracy']:6.1%}"
        f" ± {number(result['accuracy_sd'], '.1%')}"
        f"  kappa {result['kappa']:.3f}  RCI {result['rci']:.3f}"
    )


def report(study: BeadStudy, source: str) -> str:
    results = records(study)
    by_task = {r["task"]: [one for one in results if one["task"] == r["task"]] for r in results}
    parts = (
        *_setting(study, source),
        *_verdict(study, by_task),
        *(part for task, rows in by_task.items() for part in _measures(task, rows)),
        *_speed(study),
        *_pictures(study, list(by_task)),
        *_training(study, list(by_task)[-1]),
    )
    return page.page("Bead counting: the paper's methods and Holocyte", parts)


def _setting(study: BeadStudy, source: str) -> Iterator[str]:
    counts = np.bincount(np.concatenate([one.labels for one in study.samples]), None, len(LABELS))
    effort = study.effort
    yield page.paragraph(
        f"Data: {source}, {counts.sum()} objects in {len(study.samples)} frames. Backbone:"
        f" {study.backbone}, in int8. Frames were split 64:16:20 before augmenting,"
        f" {effort.splits} times (the paper: 20). The CNN trained for {effort.cnn_epochs} epochs"
        " (the paper: 64), on the middle of crops shrunk threefold, once for all tasks. Forests"
        f" had up to {effort.most_trees} trees (the paper: 500)."
    )
    yield page.table(["Label", *LABELS], [["Objects", *counts]])
    yield page.paragraph(
        f"“{OURS}” is the whole assay with the model set {study.model['name']}"
        f" ({study.model['sha256'][:12]}, from {study.model['trained_on']}), which learnt from"
        " many more examples than this study has. It must find the focus and the objects itself,"
        " and a cell that it misses is an error. Every other method is given each object's"
        f" position. “{SAME_DATA}” is our classifier's design, trained from random weights on each"
        " split's training frames only. Names that end in “-objects” work on reconstructed object"
        " images, the rest on holograms. N/P is at most one bead against two or more, NB the"
        " number of beads, and BG adds the objects that are not cells."
    )
    if study.refusals:
        causes = ", ".join(f"{count} {code}" for code, count in study.refusals.items())
        yield page.paragraph(f"Ours refused frames, whose cells all count as missed: {causes}.")


def _verdict(study: BeadStudy, by_task: dict[str, list[Record]]) -> Iterator[str]:
    rows = []
    for task, results in by_task.items():
        error = {result["method"]: 1 - result["accuracy"] for result in results}
        best = min((name for name in error if name not in (OURS, SAME_DATA)), key=error.__getitem__)
        standing = "at most half" if error[OURS] <= error[best] / 2 else "less, but over half"
        standing = standing if error[OURS] < error[best] else "no less"
        rows.append([task, best, *(f"{error[n]:.1%}" for n in (best, SAME_DATA, OURS)), standing])
    yield page.heading("Errors")
    yield page.table(["Task", "Paper's best", "Its error", SAME_DATA, OURS, "Our error is"], rows)
    yield page.picture(figures.errors(study.scores), "Mean error, with a dot for each split.")
    yield page.paragraph(
        "Below, each measure is the mean over the splits, and p is from Wilcoxon's rank-sum test of"
        " their accuracies. Splits share training frames, so p is optimistic. The published"
        " accuracies are from the paper's own real holograms, with VGG19."
    )


def _measures(task: str, results: Sequence[Record]) -> Iterator[str]:
    columns = ["Method", "Accuracy", "Published", "Sensitivity", "Specificity", "Kappa", "RCI"]
    yield page.heading(task)
    yield page.table(
        [*columns, "p, against ours", f"p, against {PAPER_METHOD}", "Profile residual"],
        (
            [
                one["method"],
                f"{one['accuracy']:.1%} ± {number(one['accuracy_sd'], '.1%')}",
                f"{PUBLISHED[one['method']][task]}%" if one["method"] in PUBLISHED else "–",
                *(number(one[name], ".1%") for name in ("sensitivity", "specificity")),
                *(number(one[name], ".3f") for name in ("kappa", "rci")),
                *(number(one[name], ".2g") for name in ("p_against_ours", "p_against_paper")),
                number(one["profile_residual"], ".1%"),
            ]
            for one in results
        ),
    )


def _speed(study: BeadStudy) -> Iterator[str]:
    objects = max(len(sample.labels) for sample in study.samples)
    yield page.heading("Time and detection")
    yield page.table(
        [f"One frame of {objects} objects, threads: {THREADS}", "Processor ms", "Times ours"],
        (
            [name, f"{ms:,.0f}", f"{ms / study.cpu_ms[OURS]:.0f}"]
            for name, ms in study.cpu_ms.items()
        ),
    )
    found = ([name, f"{share:.1%}"] for name, share in study.found.items())
    yield page.table(["Labelled cells found by", "Share"], found)


def _pictures(study: BeadStudy, tasks: Sequence[str]) -> Iterator[str]:
    counting = [[find(study.scores, n, task) for n in SHOWN] for task in tasks if "NB" in task]
    yield page.heading("Confusion, features and profiles")
    caption = "Per cent of each true class, over all splits. In NB, BG is a missed cell."
    yield page.picture(figures.confusions(counting), caption)
    caption = "t-SNE of the principal components of VGG features, and of the pixels alone."
    yield page.picture(figures.maps(study.maps), caption)
    if len(counting[0][0].profiles()[0]):
        caption = f"The share of each bead count in each frame of {FEWEST_PROFILED} cells or more."
        yield page.picture(figures.profiles(counting[0]), caption)


def _training(study: BeadStudy, task: str) -> Iterator[str]:
    pair = [find(study.scores, name, task) for name in (PAPER_METHOD, "cnn")]
    yield page.heading("Training")
    caption = f"{task} on holograms, each split: training in grey, validation in blue."
    yield page.picture(figures.curves(pair), caption)
    rows = []
    for curve in ("validation_accuracy", "validation_loss"):
        mlp, cnn = ([answer.curves[curve] for answer in score.answers] for score in pair)
        rows.append([curve.replace("_", " "), *(f"{v:.2g}" for v in fluctuation_test(mlp, cnn))])
    yield page.table(["Deviation over the last epochs", PAPER_METHOD, "cnn", "p, F-test"], rows)
    chosen = (
        [f"{score.name}, {score.task.name}", "; ".join(map(str, sorted(settings)))]
        for score in study.scores
        if (settings := {answer.settings for answer in score.answers if answer.settings})
    )
    yield page.table(["Grid search", "Chosen on the validation frames"], chosen)
