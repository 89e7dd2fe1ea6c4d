"""Which of the system's Noto fonts draws a letter, and the part of one that a text needs."""

import functools
import unicodedata
from pathlib import Path

import uharfbuzz

FOLDERS = (Path("/usr/share/fonts"), Path("/usr/local/share/fonts"))
REGULAR = "NotoSans-Regular.ttf"


@functools.cache
def installed() -> dict[str, Path]:
    """By file name. A few scripts, such as Tibetan, have only a serif face."""
    patterns = ("NotoSans*-Regular.[ot]t[fc]", "NotoSerif*-Regular.[ot]t[fc]")
    return {
        path.name: path
        for pattern in patterns
        for folder in FOLDERS
        for path in sorted(folder.rglob(pattern))
    }


@functools.cache
def letters(font: Path) -> frozenset[int]:
    return frozenset(_face(font).unicodes)


def cut_down(font: Path, text: str) -> bytes:
    """A font of these letters alone, in every form that shaping may give them."""
    wanted = uharfbuzz.SubsetInput()
    for form in (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)):
        wanted.unicode_set.update({ord(letter) for letter in form})
    return bytes(uharfbuzz.subset(_face(font), wanted).blob.data)


def font_for(letter: str) -> Path | None:
    """The plain face if it has the letter, else the one named after its script, else any."""
    script = unicodedata.name(letter, "?").split()[0].capitalize()
    fonts = installed()
    names = (REGULAR, f"NotoSans{script}-Regular.ttf", *fonts)
    candidates = (fonts[name] for name in names if name in fonts)
    return next((font for font in candidates if ord(letter) in letters(font)), None)


def _face(font: Path) -> uharfbuzz.Face:
    return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(font)))
