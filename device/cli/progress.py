"""A progress bar on standard error, where that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    layout = "{percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, delay=0.5) as bar:

        def show(fraction: float) -> None:
            bar.update(fraction - bar.n)

        yield show
