"""The red-cell paper's measures of a segmentation, on label images whose background is 0."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[Any]

ENCROACHING_SHARE = 0.25


@dataclass(frozen=True)
class SplittingErrors:
    """The paper names the first three without formulas; `splitting_errors` gives ours."""

    cells: int
    under_splits: int
    over_splits: int
    encroachments: int
    missed: int
    spurious: int

    @property
    def total(self) -> int:
        """The paper's three kinds together."""
        return self.under_splits + self.over_splits + self.encroachments


def dice(found: Labels, truth: Labels) -> float:
    """Segmentation accuracy: 2|A ∩ B| / (|A| + |B|) of the two foregrounds; 1 if both are empty."""
    area = np.count_nonzero(found) + np.count_nonzero(truth)
    return float(2 * np.count_nonzero((found != 0) & (truth != 0)) / area) if area else 1.0


def splitting_errors(
    found: Labels, truth: Labels, ignored: tuple[int, ...] = ()
) -> SplittingErrors:
    """Count each kind of error, leaving out the true cells whose numbers are `ignored`.

    Each true cell goes to the region that covers most of it, and each region to the true cell that
    it covers most. Cells beyond the first in one region are under-splits; regions beyond the first
    in one cell are over-splits. A cell that has its own region, but lost over a quarter of itself
    to other cells' regions, is an encroachment. A cell that is mostly uncovered is missed, and a
    region that is mostly on the background is spurious.
    """
    columns = int(found.max()) + 1
    pairs = truth.astype(np.int64).ravel() * columns + found.ravel()
    table = np.bincount(pairs, minlength=(int(truth.max()) + 1) * columns).reshape(-1, columns)
    cell_areas, region_areas = table.sum(axis=1), table.sum(axis=0)
    cells = [cell for cell in np.flatnonzero(cell_areas).tolist() if cell and cell not in ignored]
    regions = [region for region in np.flatnonzero(region_areas).tolist() if region]
    seen = [cell for cell in cells if 2 * table[cell, 0] < cell_areas[cell]]
    real = [region for region in regions if 2 * table[0, region] < region_areas[region]]
    region_of = {cell: 1 + int(table[cell, 1:].argmax()) for cell in seen}
    cell_of = {region: 1 + int(table[1:, region].argmax()) for region in real}
    owners = [cell for cell in cell_of.values() if cell in region_of]
    encroached = [
        cell
        for cell, own in region_of.items()
        if cell_of.get(own) == cell
        and sum(
            table[cell, r]
            for r in np.flatnonzero(table[cell]).tolist()
            if cell_of.get(r, cell) != cell
        )
        > ENCROACHING_SHARE * cell_areas[cell]
    ]
    return SplittingErrors(
        cells=len(cells),
        under_splits=len(seen) - len(set(region_of.values())),
        over_splits=len(owners) - len(set(owners)),
        encroachments=len(encroached),
        missed=len(cells) - len(seen),
        spurious=len(regions) - len(real),
    )
