"""How real frames are scored, whose truth is centres and not outlines."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def centre_f1(found, truth, reach, ignored=()):
    """F1 of (x, y) centres paired one to one within `reach`.

    An unpaired find within `reach` of an `ignored` place counts neither way.
    """
    found, truth, ignored = (np.reshape(points, (-1, 2)) for points in (found, truth, ignored))
    near = np.linalg.norm(found[:, None] - truth, axis=2) <= reach
    excused = (np.linalg.norm(found[:, None] - ignored, axis=2) <= reach).any(axis=1)
    rows, columns = linear_sum_assignment(near * (2 - 0.001 * excused[:, None]), maximize=True)
    paired = rows[near[rows, columns]]
    excused[paired] = False
    total = len(found) - excused.sum() + len(truth)
    return float(2 * len(paired) / total) if total else 1.0
