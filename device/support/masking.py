"""A second guard for the support export: every stored specimen ID is struck out of its texts."""

import re
from collections.abc import Iterable

from device.records.database import Database
from device.records.entries import searchable

MASK = "(ID)"
SHORTEST = 4  # characters; a shorter ID cannot be told from a pin's or a line's number
_WORD = re.compile(r"[^\W_]+")


def stored_ids(database: Database) -> list[str]:
    """As first typed and as corrected, from whatever rows can still be read."""
    typed = database.readable("SELECT search FROM tests WHERE kind = 'specimen'")
    corrected = database.readable("SELECT value FROM notes WHERE kind = 'id_corrected'")
    return [str(text).partition("\n")[0] for rows in (typed, corrected) for (text,) in rows]


class Mask:
    """An ID is found in any case, and whatever stands between its letters and digits."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = {"".join(_WORD.findall(searchable(one))) for one in ids if len(one) >= SHORTEST}
        self._longest = max(map(len, self._ids), default=0)

    def __call__(self, text: str) -> str:
        words = list(_WORD.finditer(text))
        for first, start in enumerate(words):
            joined = ""
            for end in words[first:]:
                if len(joined := joined + searchable(end[0])) > self._longest:
                    break
                if joined in self._ids:
                    return text[: start.start()] + MASK + self(text[end.end() :])
        return text
