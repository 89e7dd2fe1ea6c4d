"""TIFF files, with what ImageJ, OME and DNG add to them."""

import functools
import math
import re
import struct
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC, RESUNIT, TiffFile, TiffPage

from calibration.errors import UnreadableFile
from calibration.frames import dng
from calibration.frames.channels import are_separate_pictures, is_display_table
from calibration.frames.exposure import sample
from calibration.frames.frame import Counts
from calibration.frames.pages import INCH_UM, Page, check_bytes, pitch_of_resolution

PREVIEW_SHARE = 0.25  # of the largest page's area; a page no larger than this is a preview
# Of the range. Inverting a lower level would leave fringes no room, so such values are the counts.
LEAST_INVERTED_LEVEL = 0.3
RESOLUTION_UNITS_UM = {RESUNIT.INCH: INCH_UM, RESUNIT.CENTIMETER: 1e4, RESUNIT.MILLIMETER: 1e3}
# As ImageJ and OME write them. ImageJ escapes the micro sign, and users type either Greek letter.
LENGTHS_UM = {"nm": 1e-3, "mm": 1e3, "m": 1e6} | dict.fromkeys(
    ("um", "µm", "μm", "\\u00B5m", "micron", "microns", "micrometer", "micrometre"), 1.0
)


def tiff_pages(path: Path, resources: ExitStack) -> list[Page]:
    tiff = resources.enter_context(TiffFile(path))
    if tiff.pages.first.is_dng:
        raw = dng.raw_page(tiff)
        size = (raw.imagelength, raw.imagewidth, raw.dtype.itemsize)
        return [Page(*size, raw.asarray, sensor=dng.sensor_facts(raw))]
    stored = _without_previews([page.aspage() for page in tiff.pages])
    pages = [page for one in stored for page in _split(tiff, one)]
    if len(pages) == 1 and stored[0].is_final:
        pages += _undescribed_pages(tiff, stored[0], pages[0])
    if _is_cut_short(tiff):
        pages.append(replace(pages[-1], decode=_lost_page))
    pitch_um, channels = _ome_facts(tiff) or (_tagged_pitch_um(tiff, stored[0]), [])
    named = len(channels) == len(pages)
    return [
        replace(page, pitch_um=pitch_um, channel=channels[index] if named else None)
        for index, page in enumerate(pages)
    ]


def _without_previews(pages: list[TiffPage]) -> list[TiffPage]:
    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]
    least_area = PREVIEW_SHARE * max(page.imagelength * page.imagewidth for page in pages)
    return [page for page in pages if page.imagelength * page.imagewidth > least_area]


def _split(tiff: TiffFile, stored: TiffPage) -> list[Page]:
    """One stored page is usually one frame, but a short stack is often saved as colour planes."""
    if stored.imagedepth > 1:
        raise UnreadableFile("format_unsupported", "it is a TIFF of volume tiles")
    height, width = stored.imagelength, stored.imagewidth
    itemsize = stored.dtype.itemsize if stored.dtype else 1
    decode = functools.partial(_brightness, stored, tiff.is_imagej)
    page = Page(height, width, itemsize * stored.samplesperpixel, decode)
    if not stored.axes.startswith("S"):
        return [page]
    check_bytes((height, width), page.bytes_per_pixel)
    if stored.photometric == PHOTOMETRIC.RGB and not are_separate_pictures(decode()):
        return [page]
    return [
        replace(page, decode=functools.partial(_colour_plane, page, index))
        for index in range(stored.samplesperpixel)
    ]


def _colour_plane(page: Page, index: int) -> Counts:
    return page.decode()[..., index]


def _undescribed_pages(tiff: TiffFile, stored: TiffPage, first: Page) -> list[Page]:
    """ImageJ describes only the first page of a long stack, and the others follow its pixels."""
    if not (tiff.is_imagej or '"truncated": true' in stored.description):
        return []
    promised = (tiff.imagej_metadata or {}).get("images") or tiff.series[0].size // stored.size
    present = (tiff.filehandle.size - stored.dataoffsets[0]) // stored.nbytes

    def decode(index: int) -> Counts:
        if index >= present or stored.dtype is None:
            return _lost_page()
        tiff.filehandle.seek(stored.dataoffsets[0] + index * stored.nbytes)
        values = tiff.filehandle.read_array(tiff.byteorder + stored.dtype.char, stored.size)
        return values.reshape(stored.shape)

    indices = range(1, min(promised, present + 1))
    return [replace(first, decode=functools.partial(decode, index)) for index in indices]


def _is_cut_short(tiff: TiffFile) -> bool:
    """Tells whether the last readable page points to one beyond the end of the file."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    (offset,) = struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))
    return bool(offset)


def _lost_page() -> Counts:
    raise UnreadableFile("file_damaged", "it ends before this page")


def _brightness(page: TiffPage, from_imagej: bool) -> Counts:
    """Decodes a page, and turns its values into levels where they stand for something else.

    ImageJ keeps the counts, and uses a palette or white-is-zero only to record how it showed them.
    """
    kind = page.photometric
    if kind in (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB) or (
        kind == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG
    ):
        raise UnreadableFile("colours_unsuitable", "it is in CMYK, Lab or YCbCr")
    values: Counts = page.asarray()
    if page.axes.startswith("S"):
        values = np.moveaxis(values, 0, -1)
    if from_imagej:
        return values
    if kind == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return _through_palette(values, page.colormap.T)
    if kind == PHOTOMETRIC.MINISWHITE and values.dtype.kind == "u":
        black = 2**page.bitspersample - 1
        if sample(values).mean() > LEAST_INVERTED_LEVEL * black:
            return np.asarray(black - values)
    return values


def _through_palette(indices: Counts, palette: Counts) -> Counts:
    if (palette == palette[:, :1]).all():
        return np.take(palette[:, 0], indices)
    colours = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
    return indices if is_display_table(colours) else np.take(colours, indices, axis=0)


def _ome_facts(tiff: TiffFile) -> tuple[float | None, list[str | None]] | None:
    """Gives the pitch and the channels' names of an OME-TIFF's first image."""
    from xml.etree import ElementTree  # few files need it

    try:
        pixels = ElementTree.fromstring(tiff.ome_metadata or "").find(".//{*}Pixels")
    except ElementTree.ParseError:  # the pixels are still good
        return None
    if pixels is None:
        return None
    unit_um = LENGTHS_UM.get(pixels.get("PhysicalSizeXUnit", "µm"), 0)
    pitch_um = float(pixels.get("PhysicalSizeX", 0)) * unit_um or None
    return pitch_um, [channel.get("Name") for channel in pixels.findall("{*}Channel")]


def _tagged_pitch_um(tiff: TiffFile, page: TiffPage) -> float | None:
    pixels, length = page.tags.valueof("XResolution", (0, 1))[:2]
    if not (pixels and length and math.isfinite(pixels / length)):
        return None
    unit = re.search("^unit=(.+)$", page.description, re.MULTILINE) if tiff.is_imagej else None
    if unit and unit[1] in LENGTHS_UM:
        return float(LENGTHS_UM[unit[1]] * length / pixels)
    unit_um = RESOLUTION_UNITS_UM.get(page.tags.valueof("ResolutionUnit"))
    return pitch_of_resolution(pixels / length, unit_um) if unit_um else None
