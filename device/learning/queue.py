"""Which stored cells to offer for labelling, and in what order."""

import random
from typing import NamedTuple

from device.learning.assay import learning, learning_assay
from device.records.store import Store

RECENT_FIELDS = 200
ENOUGH_WAITING = 2500  # five times those offered; reading more would hold up the page
# Fields that are mostly free beads, or labelled already, yield little. So many objects take about
# 25 ms to read, and then a shorter queue will do.
ENOUGH_READ, FEWEST_WAITING = 20_000, 100
OFFERED = 500
ORDINARY_EVERY = 4


class Offer(NamedTuple):
    test_id: int
    field_id: int
    row: int


def cells_to_label(store: Store) -> list[Offer]:
    """The least certain first. Every fourth is drawn at random instead, because a model that
    faces new beads is often sure and wrong, and a new one must be tested on easy cells too.
    """
    labelled = {
        (frame, row)
        for frame, row in store.database.rows(
            "SELECT frame, object FROM current_labels JOIN fields ON fields.id = field_id"
        )
    }
    # A control slide that several tests share is offered once, under its first. CROSS JOIN makes
    # SQLite begin with the few frames that are still on the card.
    fields = store.database.rows(
        "SELECT test_id, min(fields.id) AS first, frame FROM files"
        " CROSS JOIN fields ON frame = sha256 JOIN analyses USING (id)"
        " JOIN tests ON tests.id = test_id"
        " WHERE NOT pruned AND assay = ? AND test_id NOT IN (SELECT id FROM voids)"
        " AND findings IS NOT NULL"
        " GROUP BY frame ORDER BY first DESC LIMIT ?",
        learning_assay(),
        RECENT_FIELDS,
    )
    is_offered = learning().is_offered
    waiting: list[tuple[float, int, int, int]] = []
    read = 0
    for test_id, field_id, frame in fields:
        kinds, confidences = store.fields.object_columns(field_id, "kind", "confidence")
        waiting += [
            (confidences[row], test_id, field_id, row)
            for row, offered in enumerate(map(is_offered, kinds, confidences))
            if offered and (frame, row) not in labelled
        ]
        read += len(kinds)
        if len(waiting) >= (ENOUGH_WAITING if read < ENOUGH_READ else FEWEST_WAITING):
            break
    waiting.sort()
    lottery = random.Random(len(labelled))
    return [
        Offer(*waiting.pop(0 if place % ORDINARY_EVERY else lottery.randrange(len(waiting)))[1:])
        for place in range(1, min(OFFERED, len(waiting)) + 1)
    ]
