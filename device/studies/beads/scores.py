"""One method's answers to one task, over all splits, as measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from device.studies.beads.images import IMAGES
from device.studies.beads.tasks import OURS, PAPER_METHOD, Answer, Indices, Split, Task
from device.studies.significance import rank_sum_p
from models.metrics import Confusion, accuracy, confusion_matrix, measures

FEWEST_PROFILED = 16  # the paper profiles frames of more than 15 cells


@dataclass(frozen=True)
class Score:
    """`tables` holds, for each split, a confusion matrix for each of its test frames."""

    method: str
    image: str
    task: Task
    answers: Sequence[Answer]
    tables: Sequence[Confusion]

    @property
    def name(self) -> str:
        return self.method if self.image == IMAGES[0] else f"{self.method}-objects"

    @property
    def accuracies(self) -> list[float]:
        return [accuracy(frames.sum(axis=0)) for frames in self.tables]

    @property
    def confusion(self) -> Confusion:
        return np.asarray(np.concatenate(self.tables).sum(axis=0))

    def profiles(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The true and the called share of each class of cell, for each frame with enough cells."""
        tables = np.concatenate(self.tables)
        tables = tables[tables[:, :-1].sum(axis=(1, 2)) >= FEWEST_PROFILED]
        true, called = (
            counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            for counts in (tables.sum(axis=2)[:, :-1], tables.sum(axis=1)[:, :-1])
        )
        return true, called


def tabulate(
    labels: Sequence[Indices], splits: Sequence[Split], task: Task, answers: Sequence[Answer]
) -> list[Confusion]:
    """`labels` are each frame's true labels."""
    tables = []
    for split, answer in zip(splits, answers, strict=True):
        truths = [task.classes(labels[frame][task.takes(labels[frame])]) for frame in split.test]
        calls = np.split(answer.called, np.cumsum([len(truth) for truth in truths])[:-1])
        pairs = zip(truths, calls, strict=True)
        tables.append(np.array([confusion_matrix(*pair, len(task.names)) for pair in pairs]))
    return tables


def find(scores: Sequence[Score], name: str, task: str) -> Score:
    return next(score for score in scores if (score.name, score.task.name) == (name, task))


def record(score: Score, scores: Sequence[Score]) -> dict[str, Any]:
    """Each measure is the mean over the splits. The tests compare the splits' accuracies."""
    each = [measures(frames.sum(axis=0), score.task.positive) for frames in score.tables]
    known = {name: [v for one in each if (v := one[name]) is not None] for name in each[0]}
    true, called = score.profiles()

    def against(name: str) -> float | None:
        other = find(scores, name, score.task.name)
        return None if other is score else rank_sum_p(score.accuracies, other.accuracies)

    return {
        "method": score.name,
        "task": score.task.name,
        "input": score.image,
        **{name: round(float(np.mean(v)), 4) if v else None for name, v in known.items()},
        "accuracy_sd": round(float(np.std(score.accuracies, ddof=1)), 4) if each[1:] else None,
        "p_against_ours": against(OURS),
        "p_against_paper": against(PAPER_METHOD),
        "profile_residual": round(float(np.abs(called - true).mean()), 4) if len(true) else None,
        "splits": len(each),
        "classes": score.task.names,
        "confusion": score.confusion.tolist(),
    }
