"""An A4 page, in millimetres, on which any script is shaped and no letter is dropped."""

import tempfile
import unicodedata
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from fpdf import FPDF

from device.reports import fonts

Colour = tuple[int, int, int]
INK = (20, 20, 20)
_JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic spelling
_CORE_ENCODING = "windows-1252"
_LARGE_FONT_BYTES = 2_000_000  # fpdf2 would spend 40 times a page's time on the whole CJK font


class Sheet:
    """A letter that no installed font has is printed as its code, like [U+4E2D].

    `typed` is what people typed for this page: a large font is cut down to those letters.
    """

    def __init__(self, typed: str) -> None:
        self.pdf = FPDF(format="A4")
        self.pdf.alias_nb_pages("")  # or an ID such as {nb} would become the page count
        self.pdf.set_auto_page_break(False)
        self.pdf.c_margin = 0
        self.pdf.core_fonts_encoding = _CORE_ENCODING
        self.pdf.add_page()
        self._has_noto = fonts.REGULAR in fonts.installed()
        self._families: dict[tuple[Path, bool], str] = {}
        self._typed = typed
        self._scratch = ExitStack()

    def close(self) -> None:
        self._scratch.close()

    def text(
        self,
        x: float,
        y: float,
        width: float,
        text: str,
        size: float = 9,
        *,
        bold: bool = False,
        colour: Colour = INK,
        align: Literal["L", "C", "R"] = "L",
        lines: int = 1,
    ) -> float:
        """Text that needs more than `lines` is set smaller, never cut. Returns its lower edge."""
        text = "".join(one if self._can_draw(one) else f"[U+{ord(one):04X}]" for one in text)
        self._choose_font(text, bold)
        self.pdf.set_text_color(*colour)
        room = lines * _leading(size)
        while True:
            self.pdf.set_font_size(size)
            if self.pdf.get_string_width(text) < width:
                self.pdf.set_xy(x, y)
                self.pdf.cell(width, _leading(size), text, align=align)
                return y + _leading(size)
            wrapped = self.pdf.multi_cell(width, text=text, dry_run=True, output="LINES")
            if len(wrapped) * _leading(size) <= room + 0.01:  # type: ignore[arg-type]
                self.pdf.set_xy(x, y)
                self.pdf.multi_cell(width, _leading(size), text, align=align)
                return float(self.pdf.get_y())
            size *= 0.85

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self.pdf.set_fill_color(*colour)
        self.pdf.rect(x, y, width, height, "F")

    def _can_draw(self, letter: str) -> bool:
        if unicodedata.category(letter)[0] == "C" and letter not in _JOINERS:
            return False  # it would be invisible, or reorder its neighbours
        if _is_western(letter):
            return True
        return self._has_noto and fonts.font_for(letter) is not None

    def _choose_font(self, text: str, bold: bool) -> None:
        """Helvetica is in every reader. Embedding a font is most of the time that a page takes."""
        if all(map(_is_western, text)):
            self.pdf.set_font("helvetica", "B" if bold else "")
            self.pdf.set_fallback_fonts([])
            self.pdf.set_text_shaping(False)
            return
        plain = fonts.installed()[fonts.REGULAR]
        # The script's own font leads, so that its joiners and marks are shaped with its letters.
        needed = [font for font in map(fonts.font_for, text) if font and font != plain]
        families = [self._family(font, text) for font in dict.fromkeys([*needed, plain])]
        self.pdf.set_font(families[0])
        self.pdf.set_fallback_fonts(families[1:], exact_match=False)
        self.pdf.set_text_shaping(True)

    def _family(self, font: Path, text: str) -> str:
        cut = font.stat().st_size > _LARGE_FONT_BYTES and set(text) <= set(self._typed)
        if (font, cut) not in self._families:
            family = self._families[font, cut] = f"noto{len(self._families)}"
            self.pdf.add_font(family, fname=self._cut_down(font) if cut else font)
        return self._families[font, cut]

    def _cut_down(self, font: Path) -> Path:
        """fpdf2 takes fonts only as files. A full card makes the page slower, not impossible."""
        try:
            part = Path(self._scratch.enter_context(tempfile.TemporaryDirectory()), "part.otf")
            part.write_bytes(fonts.cut_down(font, self._typed))
        except OSError:
            return font
        return part


def _is_western(letter: str) -> bool:
    return bool(letter.encode(_CORE_ENCODING, "ignore"))


def _leading(size: float) -> float:
    return size * 0.46
