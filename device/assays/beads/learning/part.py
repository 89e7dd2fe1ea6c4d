"""How a site labels bead objects and retrains the classifier's head."""

from device.assays.beads.learning.importing import BeadImporter
from device.assays.beads.learning.label_words import read_label
from device.assays.beads.learning.pictures import cell_pictures
from device.assays.beads.learning.retraining import retrain
from device.assays.learning import Learning
from models.beads.labels import LABELS

PLAIN_RED_CELL = 0.9  # confidence; a bloody slide has too many of these to offer


def is_offered(kind: str, confidence: float) -> bool:
    """Free beads are the finder's work, which retraining does not change."""
    plain_red_cell = kind == "red_cell" and confidence >= PLAIN_RED_CELL
    return kind != "free_bead" and not plain_red_cell


LEARNING = Learning(
    labels=LABELS,
    read_label=read_label,
    is_offered=is_offered,
    pictures=cell_pictures,
    open_importer=BeadImporter,
    retrain=retrain,
)
