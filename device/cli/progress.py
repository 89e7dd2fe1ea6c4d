"""Progress bars on standard error, where that is a terminal.

tqdm takes 30 ms to import, so it is imported only when a bar is wanted.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    from tqdm import tqdm

    layout = "{percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, delay=0.5) as bar:

        def show(fraction: float) -> None:
            bar.update(fraction - bar.n)

        yield show


class FrameProgress:
    """Counts a batch's frames. Its bar appears once the first of several is done."""

    def __init__(self, total: int) -> None:
        self.total = total
        self._bar: tqdm[NoReturn] | None = None

    def advance(self) -> None:
        if self._bar is not None:
            self._bar.total = self.total
            self._bar.update()
        elif self.total > 1:
            from tqdm import tqdm

            self._bar = tqdm(initial=1, total=self.total, unit="frame", disable=None, leave=False)

    def hidden(self) -> AbstractContextManager[None]:
        """Takes the bar off the terminal while something else is printed."""
        return nullcontext() if self._bar is None else self._bar.external_write_mode(sys.stdout)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
