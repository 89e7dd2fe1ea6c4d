"""From counts to contrast, I/I0 - 1: dark frame, reference, and the background that remains."""

from collections.abc import Callable, Iterator
from operator import itemgetter

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.frames.frame import Counts, FloatImage, Frame
from calibration.optics.constants import Optics

COARSE_UM = 7.0  # the largest pitch of the binned overview
BLOCK_UM = 110.0  # the background is smooth on this scale; fringes average out over it
BRIGHTEST = 6.0  # no fringe is brighter; a hot or dead pixel must not be


class Hologram:
    """A mono frame's contrast: all of it binned, and any window of it at full resolution.

    Analysis needs full resolution only around its objects, so the rest is never converted.
    `block_um` is the scale on which the background is taken to be smooth.
    """

    def __init__(self, frame: Frame, optics: Optics, block_um: float = BLOCK_UM) -> None:
        self.frame, self.optics = frame, optics
        self.shape = (frame.counts.shape[0], frame.counts.shape[1])
        self.pitch_um = optics.sample_pitch_um
        self.binning = max(1, min(int(COARSE_UM / self.pitch_um), min(self.shape) // 8))

        signal = self._binned(frame.counts)
        dark = None if frame.dark is None else self._binned(frame.dark)
        if dark is not None:
            signal -= dark
        self.level = float(signal[::4, ::4].mean())
        self.reference_level = None
        if frame.reference is not None:
            reference = self._binned(frame.reference)
            if dark is not None:
                reference -= dark
            self.reference_level = float(reference[::4, ::4].mean())
            self._least_reference = max(0.02 * self.reference_level, 1e-20)
            signal /= np.maximum(reference, self._least_reference, out=reference)

        block = max(1, min(round(block_um / (self.binning * self.pitch_um)), min(signal.shape)))
        self._block_px = block * self.binning
        self.background = _smooth(_block_means(signal, block))
        signal /= _enlarged(self.background, block, signal.shape)
        signal -= 1
        self.coarse: FloatImage = np.clip(signal, -1, BRIGHTEST, out=signal)

    def _binned(self, counts: Counts) -> FloatImage:
        return _block_means(counts, self.binning).astype(np.float32)

    def _ratio(self, cut: Callable[[Counts], Counts]) -> FloatImage:
        """The frame over its reference, in the part that `cut` takes from each."""
        frame = self.frame
        signal = cut(frame.counts).astype(np.float32)
        dark = None if frame.dark is None else cut(frame.dark)
        if dark is not None:
            signal -= dark
        if frame.reference is not None:
            reference = cut(frame.reference).astype(np.float32)
            if dark is not None:
                reference -= dark
            signal /= np.maximum(reference, self._least_reference, out=reference)
        return np.asarray(signal)

    def windows(self, corners: Counts, shape: tuple[int, int]) -> FloatImage:
        """The contrast in a window at each (x, y) corner; 0 where it reaches past the frame."""
        height, width = shape
        blocks = (corners + np.array([width, height]) // 2) // self._block_px
        columns, rows = np.clip(blocks, 0, np.subtract(self.background.shape[::-1], 1)).T
        levels = self.background[rows, columns]
        within = np.clip(corners, 0, np.subtract(self.shape[::-1], (width, height)))
        if width <= self.shape[1] and height <= self.shape[0]:
            xs, ys = within.T
            stack = self._ratio(lambda counts: sliding_window_view(counts, shape)[ys, xs])
            overhanging = (within != corners).any(axis=1)
        else:
            stack = np.empty((len(corners), height, width), np.float32)
            overhanging = np.ones(len(corners), bool)
        for index in np.flatnonzero(overhanging):
            x, y = corners[index].tolist()
            left, top = max(x, 0), max(y, 0)
            ratio = self._ratio(itemgetter(np.s_[top : y + height, left : x + width]))
            stack[index] = levels[index]
            stack[index, top - y :, left - x :][: ratio.shape[0], : ratio.shape[1]] = ratio
        stack *= 1 / levels[:, None, None]
        stack -= 1
        return np.clip(stack, -1, BRIGHTEST, out=stack)

    def window_batches(self, corners: Counts, side: int, batch: int) -> Iterator[FloatImage]:
        """The square `windows`, so many at a time. Those that overlap much share their work."""
        parts = [corners[start : start + batch] for start in range(0, len(corners), batch)]
        if not parts:
            return
        first = corners.min(axis=0)
        width, height = (corners.max(axis=0) + side - first).tolist()
        if width * height > len(corners) * side**2:
            yield from (self.windows(part, (side, side)) for part in parts)
            return
        region = self.region(int(first[0]), int(first[1]), (height, width))
        every_window = sliding_window_view(region, (side, side))
        for x, y in ((part - first).T for part in parts):
            yield every_window[y, x]

    def contrast(self) -> FloatImage:
        """The whole frame at full resolution."""
        return self.region(0, 0, self.shape)

    def region(self, left: int, top: int, shape: tuple[int, int]) -> FloatImage:
        """The contrast in one large window, across which the background may vary; 0 off frame."""
        x0, y0 = max(left, 0), max(top, 0)
        signal = self._ratio(itemgetter(np.s_[y0 : top + shape[0], x0 : left + shape[1]]))
        height, width = signal.shape
        block = self._block_px
        row, column = max(y0 // block - 1, 0), max(x0 // block - 1, 0)
        near = self.background[row : (y0 + height) // block + 2, column : (x0 + width) // block + 2]
        x, y = x0 - column * block, y0 - row * block
        signal /= _enlarged(near, block, (y + height, x + width))[y:, x:]
        signal -= 1
        np.clip(signal, -1, BRIGHTEST, out=signal)
        if signal.shape == shape:
            return signal
        window = np.zeros(shape, np.float32)
        window[y0 - top :, x0 - left :][:height, :width] = signal
        return window


def _block_means(image: Counts, factor: int) -> Counts:
    """Leftover rows and columns are dropped, which keeps OpenCV on its fast path."""
    rows, columns = (size // factor for size in image.shape)
    whole = image[: rows * factor, : columns * factor]
    if whole.dtype != np.uint16:  # means rounded to 8 bits would add noise
        whole = whole.astype(np.float32, copy=False)
    if factor == 4:  # OpenCV halves an image so much faster that twice is quicker
        whole = _block_means(whole, 2)
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


def _smooth(blocks: Counts) -> FloatImage:
    """The median passes over objects; the floor keeps an unlit corner from dividing by zero."""
    smooth = cv2.GaussianBlur(cv2.medianBlur(blocks, 3), (3, 3), 0, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(np.maximum(smooth, max(0.02 * float(smooth.max()), 1e-20)), np.float32)


def _enlarged(blocks: FloatImage, factor: int, shape: tuple[int, ...]) -> FloatImage:
    """Interpolated between the blocks' centres; the last block also covers the leftover edge."""
    covering = cv2.copyMakeBorder(blocks, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(covering, None, fx=factor, fy=factor)[: shape[0], : shape[1]])
