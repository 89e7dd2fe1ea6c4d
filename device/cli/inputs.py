"""The files that `analyze` is given, and the names of their outputs."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

SUFFIXES = (".tif", ".tiff", ".png", ".bmp", ".jpg", ".jpeg", ".npy", ".dng")
OUTPUT_ENDINGS = (".overlay.png", ".cells.csv", ".labels.tif", ".volumes.png")
LONGEST_STEM_BYTES = 230


def real_paths(paths: Iterable[str | Path | None]) -> set[str]:
    """To tell whether two names are one file. `Path.resolve` would raise at a loop of links."""
    return {os.path.realpath(path) for path in paths if path}


def expanded(names: Iterable[str], corrections: Iterable[Path | None]) -> Iterator[str]:
    """Files as typed; of a folder, its images by name, without corrections or earlier outputs."""
    left_out = real_paths(corrections)
    for name in names:
        images = [path for path in _images_in(name) if os.path.realpath(path) not in left_out]
        yield from images or [name]


def _images_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            files = sorted(e.name for e in entries if not e.is_dir(follow_symlinks=False))
    except OSError:  # a file, or else reading it will say what is wrong
        return []
    return [
        str(Path(folder, name))
        for name in files
        if name.lower().endswith(SUFFIXES)
        and not name.startswith(".")
        and not name.endswith(OUTPUT_ENDINGS)
    ]


def output_stems(names: Sequence[str], folder: Path) -> list[str]:
    """Each input's stem, numbered where its outputs would replace another's, or an input.

    A number never takes another input's own stem. Case is ignored, as on a FAT stick.
    """
    stems = [_shortened(Path(name).stem) for name in names]
    own, inputs = {stem.casefold() for stem in stems}, real_paths(names)
    tried: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))

    def free(stem: str) -> str:
        while True:
            number = next(tried[stem.casefold()])
            name = stem if number == 1 else f"{stem}-{number}"
            outputs = real_paths(folder / (name + ending) for ending in OUTPUT_ENDINGS)
            if (number == 1 or name.casefold() not in own) and inputs.isdisjoint(outputs):
                return name

    return [free(stem) for stem in stems]


def _shortened(stem: str) -> str:
    while len(os.fsencode(stem)) > LONGEST_STEM_BYTES:
        stem = stem[:-1]
    return stem
