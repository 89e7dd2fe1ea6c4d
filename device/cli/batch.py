"""Working through files page by page, so that one bad input never ends the batch."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path

from calibration.errors import UnreadableFile
from calibration.frames import reading
from calibration.frames.frame import Counts, Frame
from calibration.frames.pages import Page
from calibration.frames.phase_maps import phase_frame
from calibration.optics.constants import Optics
from device import __version__
from device.cli import inputs
from device.cli.memory import MemoryBudget
from device.cli.options import read_correction
from device.cli.output import emit
from device.cli.progress import FrameProgress


@dataclass(frozen=True)
class Input:
    """One frame of a batch, or the reason why its file did not open.

    `page` counts from 1, and is None unless the file is a stack. `stem` begins its outputs' names.
    """

    file: str
    page: int | None
    stem: str
    content: Page | UnreadableFile
    progress: FrameProgress

    @property
    def name(self) -> str:
        return inputs.page_name(self.file, self.page)

    def report(self, args: argparse.Namespace, record: Mapping[str, object], text: str) -> None:
        """Prints this input's result without tearing the progress bar."""
        with self.progress.hidden():
            emit(args, record, text)


def each_input(
    files: Sequence[str], out: Path | None = None, endings: Sequence[str] = inputs.OUTPUT_ENDINGS
) -> Iterator[Input]:
    """Yields every page of every file in order. A page can be read until the next is asked for."""
    stems = inputs.output_stems(files, out, endings) if out else [""] * len(files)
    with closing(FrameProgress(len(files))) as progress:
        for file, stem in zip(files, stems, strict=True):
            with ExitStack() as resources:
                contents = _contents(file, resources)
                progress.total += len(contents) - 1
                for number, content in enumerate(contents, 1):
                    page = number if len(contents) > 1 else None
                    page_stem = inputs.page_stem(stem, page, len(contents))
                    yield Input(file, page, page_stem, content, progress)
                    progress.advance()


def _contents(file: str, resources: ExitStack) -> Sequence[Page | UnreadableFile]:
    """Of a reconstruction, only the phase is an input."""
    try:
        pages = resources.enter_context(reading.open_pages(Path(file)))
    except UnreadableFile as error:
        return [error]
    return [page for page in pages if page.channel == reading.PHASE_CHANNEL] or pages


@dataclass(frozen=True)
class FrameReader:
    """Reads inputs with the optics, the reference and the dark frame of the command line."""

    optics: Optics
    reference: Counts | None
    dark: Counts | None
    budget: MemoryBudget
    checks_pitch: bool

    @classmethod
    def chosen(
        cls, args: argparse.Namespace, optics: Optics, bytes_per_pixel: float
    ) -> "FrameReader":
        """`bytes_per_pixel` is the most memory that the command needs for a frame."""
        corrections = read_correction(args.reference), read_correction(args.dark)
        return cls(
            optics, *corrections, MemoryBudget.here(bytes_per_pixel), not args.ignore_file_pitch
        )

    def read(self, item: Input) -> tuple[Frame, Optics]:
        return reading.page_frame(self._page(item), self.optics, self.reference, self.dark)

    def read_phase(self, item: Input) -> tuple[Frame, Optics]:
        """Gives a phase map in place of the counts, with its holes filled."""
        return phase_frame(reading.page_values(self._page(item)), self.optics), self.optics

    def _page(self, item: Input) -> Page:
        if isinstance(item.content, UnreadableFile):
            raise item.content
        self.budget.check(item.content)
        if self.checks_pitch:
            reading.check_pitch(item.content, self.optics)
        return item.content


def provenance(optics: Optics, frame: Frame | None = None) -> dict[str, object]:
    """Gives what a result records of how it was made. Without a frame, it is what was stated."""
    excluded_share = None if frame is None else round(1 - frame.usable_share(0), 4)
    return {
        "optics": asdict(optics),
        "software": __version__,
        "excluded_share": excluded_share,
    }
