"""How long work reports the fraction that is done. The callback may raise, to stop it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Progress = Callable[[float], None]
Item = TypeVar("Item")


def unwatched(fraction: float) -> None:
    """The callback of a caller that shows none."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """For a step that takes the whole from `start` to `end`."""
    return lambda fraction: progress(start + (end - start) * fraction)


def reporting(items: Sequence[Item], progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item
