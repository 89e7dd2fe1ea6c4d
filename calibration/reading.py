"""Image files to one plane of counts, at the depth that they were saved with."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration import dng
from calibration.errors import UnreadableFile
from calibration.frame import Counts, Frame
from calibration.optics import Optics

MAX_PIXELS = 100_000_000


def read_frame(
    path: Path, optics: Optics, reference: Counts | None = None, dark: Counts | None = None
) -> tuple[Frame, Optics]:
    """A DNG file brings its Bayer order, its full scale, and a black level in place of `dark`."""
    counts = read_counts(path)
    facts = dng.read_facts(path)
    if facts is None:
        return Frame(counts, reference, dark), optics
    dark = facts.dark(counts.shape) if dark is None else dark
    return Frame(counts, reference, dark, facts.full_scale), replace(optics, bayer=facts.bayer)


def read_counts(path: Path) -> Counts:
    """Read a TIFF, DNG, PNG, BMP, JPEG or NPY file. The content decides, not the name."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
        counts = _reader(start)(path)
    except UnreadableFile:
        raise
    except FileNotFoundError as error:
        raise UnreadableFile("file_missing") from error
    except IsADirectoryError as error:
        raise UnreadableFile("empty_folder") from error
    except Exception as error:  # each decoder has its own errors for a damaged file
        raise UnreadableFile("file_damaged", str(error)) from error
    _check_shape(counts.shape)  # a damaged header can promise what the data does not hold
    if counts.dtype.kind not in "uif":
        raise UnreadableFile("not_an_image", f"it holds {counts.dtype} values")
    counts = _one_channel(counts.squeeze()).astype(counts.dtype.newbyteorder("="), copy=False)
    if counts.dtype not in (np.uint8, np.uint16):
        with np.errstate(all="ignore"):
            counts = counts.astype(np.float32, copy=False)
        if not np.isfinite(counts).all():
            raise UnreadableFile("not_finite")
    return np.ascontiguousarray(counts)


def _reader(start: bytes) -> Callable[[Path], Counts]:
    if not start:
        raise UnreadableFile("file_damaged", "it is empty")
    if start.startswith((b"II", b"MM")):
        return _read_tiff
    if start.startswith(b"\x93NUMPY"):
        return _read_npy
    if start.startswith((b"\x89PNG", b"BM", b"\xff\xd8")):
        return _read_picture
    raise UnreadableFile("not_an_image")


def _check_shape(shape: tuple[int, ...]) -> None:
    """Refuse from the header what is not one frame of a size that fits in memory."""
    sizes = [size for size in shape if size != 1]
    if len(sizes) == 3 and sizes[2] <= 4:
        sizes.pop()
    if len(sizes) > 2:
        raise UnreadableFile("stack", f"its shape is {'×'.join(map(str, shape))}")
    if len(sizes) < 2 or 0 in sizes:
        raise UnreadableFile("not_an_image", f"its shape is {shape}")
    if sizes[0] * sizes[1] > MAX_PIXELS:
        raise UnreadableFile("too_large", f"it is {sizes[1]}×{sizes[0]}")


def _read_npy(path: Path) -> Counts:
    mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    _check_shape(mapped.shape)
    return np.array(mapped)


def _read_tiff(path: Path) -> Counts:
    import tifffile  # each decoder is imported when first needed: start-up time

    with tifffile.TiffFile(path) as tiff:
        is_dng = tiff.pages.first.is_dng
        page: tifffile.TiffPage = dng.raw_page(tiff) if is_dng else tiff.pages.first
        frames = sum(other.shape == page.shape for other in tiff.pages[:100])
        if frames > 1 and not is_dng:
            raise UnreadableFile("stack", f"it has {len(tiff.pages)} pages")
        _check_shape((page.imagedepth, page.imagelength, page.imagewidth, page.samplesperpixel))
        counts: Counts = page.asarray()
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
            palette = page.colormap.T
            return np.take(_one_channel(palette[None])[0], counts)
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and counts.dtype.kind == "u":
            counts = 2**page.bitspersample - 1 - counts
        return np.moveaxis(counts, 0, -1) if page.axes.startswith("S") else counts


def _read_picture(path: Path) -> Counts:
    import cv2
    from PIL import BmpImagePlugin, ImageFile, JpegImagePlugin, PngImagePlugin

    data = np.fromfile(path, np.uint8)
    # Pillow reads the header without decoding; OpenCV keeps 16-bit colour, which Pillow does not.
    headers: dict[int, Callable[[Path], ImageFile.ImageFile]] = {
        0x89: PngImagePlugin.PngImageFile,
        0x42: BmpImagePlugin.BmpImageFile,
        0xFF: JpegImagePlugin.JpegImageFile,
    }
    with headers[int(data[0])](path) as picture:
        _check_shape((getattr(picture, "n_frames", 1), picture.height, picture.width))
        if picture.format != "PNG":  # OpenCV would fill a truncated JPEG with grey
            return np.asarray(picture if picture.mode == "L" else picture.convert("RGB"))
    counts = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    if counts is None:
        raise UnreadableFile("file_damaged", "the PNG data is cut short or corrupt")
    return counts


def _one_channel(counts: Counts) -> Counts:
    """The brightest colour channel: the light has one wavelength, so the others are leakage."""
    if counts.ndim == 2:
        return counts
    colours = counts[..., : 1 if counts.shape[2] == 2 else 3]
    return colours[..., int(np.argmax(colours[::7].mean(axis=(0, 1))))]
