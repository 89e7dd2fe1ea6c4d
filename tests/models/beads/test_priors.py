import numpy as np

from models.beads.classification import CLASSES, RED_CELLS
from models.beads.priors import for_this_frame

RED = RED_CELLS[0]


def chances(cell):
    row = np.full(len(CLASSES), 1e-4, np.float32)
    row[0], row[RED] = cell, 1 - cell
    return row / row.sum()


def class_of_doubtful(others):
    """What a small object that is as like a cell as a red cell is called among these others."""
    rows = np.array([chances(0.5), *others])
    patches = np.ones((len(rows), 16, 16, 2), np.float32)
    return for_this_frame(rows, np.full(len(rows), 8, np.float32), patches)[0].argmax()


def test_a_doubtful_object_follows_what_its_frame_is_full_of():
    assert class_of_doubtful([chances(0.01)] * 200) == RED
    bead = np.eye(len(CLASSES), dtype=np.float32)[5] + 1e-4
    assert class_of_doubtful([chances(0.99)] * 50 + [bead] * 150) == 0


def test_a_slide_without_blood_loses_no_small_cell_to_it():
    rows = np.array([chances(0.15)] * 8 + [chances(0.98)] * 40)
    patches = np.ones((len(rows), 16, 16, 2), np.float32)
    assert not for_this_frame(rows, np.full(len(rows), 8, np.float32), patches).argmax(axis=1).any()
