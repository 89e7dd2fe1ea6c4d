"""Frames and thumbnails to bytes and back."""

import io
import json
import os
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from calibration.frames.frame import Counts
from device.records.database import as_json

_FLOATS = {float, np.float64}


def encode_frame(counts: Counts) -> bytes:
    """A lossless TIFF. Zstandard is as small as Deflate on sensor noise, in a third of the time."""
    import tifffile  # not at the top: listing results should not wait for it

    content = io.BytesIO()
    tifffile.imwrite(
        content,
        counts,
        photometric="minisblack",
        compression="zstd",
        compressionargs={"level": 1},
        predictor=counts.dtype.kind == "u",
        maxworkers=os.cpu_count(),
        metadata=None,
    )
    return content.getvalue()


def decode_frame(content: bytes) -> Counts:
    import tifffile

    return np.asarray(tifffile.imread(io.BytesIO(content)))


def encode_facts(facts: dict[str, Any]) -> bytes:
    """A line of JSON with the objects as columns, and then the columns of floats as doubles.

    Printing floats as text would take most of the time of storing a crowded field.
    """
    objects = facts.get("objects")
    if not objects or not objects[0] or len(set(map(tuple, objects))) > 1:
        return zlib.compress(as_json(facts).encode(), 1)
    columns = {name: [one[name] for one in objects] for name in objects[0]}
    floats = [name for name, values in columns.items() if set(map(type, values)) <= _FLOATS]
    doubles = np.array([columns[name] for name in floats], "<f8")
    if not np.isfinite(doubles).all():
        raise ValueError("a value is not finite, so it could not be exported as JSON")
    head = as_json(facts | {"objects": columns | dict.fromkeys(floats)})
    return zlib.compress(head.encode() + b"\n" + doubles.tobytes(), 1)


def decode_facts(content: bytes) -> dict[str, Any]:
    facts = _as_stored(content)
    if isinstance(columns := facts.get("objects"), dict):
        each = zip(*columns.values(), strict=True)
        facts["objects"] = [dict(zip(columns, values, strict=True)) for values in each]
    return facts


def decode_columns(content: bytes, names: Sequence[str]) -> list[list[Any]]:
    """These values of every object, which costs far less than a dictionary for each."""
    objects = _as_stored(content)["objects"]
    if isinstance(objects, dict):
        return [objects[name] for name in names]
    return [[one[name] for one in objects] for name in names]


def _as_stored(content: bytes) -> dict[str, Any]:
    head, by_column, doubles = zlib.decompress(content).partition(b"\n")
    facts = dict(json.loads(head))
    if by_column:
        columns = facts["objects"]
        if floats := [name for name, values in columns.items() if values is None]:
            rows = np.frombuffer(doubles, "<f8").reshape(len(floats), -1).tolist()
            columns.update(zip(floats, rows, strict=True))
    return facts


def is_sound_png(content: bytes) -> bool:
    from PIL import Image

    try:
        Image.open(io.BytesIO(content), formats=["PNG"]).verify()
    except (OSError, SyntaxError, TypeError, ValueError):
        return False
    return True
