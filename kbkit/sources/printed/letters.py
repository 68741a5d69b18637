"""Where a page's letters lie. Each question is a call into PDFium, so few are asked."""

import re
from ctypes import c_double, c_ushort, create_string_buffer
from math import hypot
from typing import Any

from pypdfium2 import raw

from kbkit.sources.printed.drawings import Box, Matrix, moved

UPRIGHT: Matrix = (1, 0, 0, 1, 0, 0)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
_LETTER = re.compile(r"\w")


class Letters:
    """Places are indexes into `text`. The page is turned so that most of its text is upright."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page
        count = max(raw.FPDFText_CountChars(text_page), 0)
        units = (c_ushort * (2 * count + 1))()
        length = max(raw.FPDFText_GetText(text_page, 0, count, units) - 1, 0)
        self.text = bytes(units)[: 2 * length].decode("utf-16-le", "surrogatepass")
        if len(self.text) != length:  # PDFium counts the halves of a surrogate pair.
            self.text = "".join(map(chr, units[:length]))
        self._is_direct = length == count
        self._numbers = c_double(), c_double(), c_double(), c_double()
        self._matrix = raw.FS_MATRIX()
        self._font = create_string_buffer(128)
        self.turn = UPRIGHT
        samples = (_LETTER.search(self.text, length * share // 4) for share in (1, 2, 3))
        turns = sorted(self._turn_at(found.start()) for found in samples if found)
        self.turn = turns[len(turns) // 2] if turns else UPRIGHT

    def _index(self, place: int) -> int:
        return (
            place if self._is_direct else raw.FPDFText_GetCharIndexFromTextIndex(self._page, place)
        )

    def _turn_at(self, place: int) -> Matrix:
        raw.FPDFText_GetMatrix(self._page, self._index(place), m := self._matrix)
        if abs(m.a) >= abs(m.b):
            return UPRIGHT if m.a >= 0 else (-1, 0, 0, -1, 0, 0)
        return (0, -1, 1, 0, 0, 0) if m.b > 0 else (0, 1, -1, 0, 0, 0)

    def setting(self, place: int) -> tuple[float, float, bool]:
        """A letter's baseline and size, and whether it runs another way than the page does."""
        index, (x, y, _, _), m = self._index(place), self._numbers, self._matrix
        raw.FPDFText_GetCharOrigin(self._page, index, x, y)
        raw.FPDFText_GetMatrix(self._page, index, m)
        size = abs(raw.FPDFText_GetFontSize(self._page, index)) * hypot(m.c, m.d) or 1
        a, b, c, d, _, _ = self.turn
        along, across = m.a, m.b
        is_turned = abs(b * along + d * across) > 0.2 * abs(a * along + c * across)
        return b * x.value + d * y.value, size, is_turned

    def origin(self, place: int) -> tuple[float, float]:
        x, y, _, _ = self._numbers
        raw.FPDFText_GetCharOrigin(self._page, self._index(place), x, y)
        a, b, c, d, _, _ = self.turn
        return a * x.value + c * y.value, b * x.value + d * y.value

    def box(self, place: int) -> Box:
        left, bottom, right, top = self._numbers
        raw.FPDFText_GetCharBox(self._page, self._index(place), left, right, bottom, top)
        box = left.value, bottom.value, right.value, top.value
        return box if self.turn is UPRIGHT else moved(box, self.turn)

    def boxes(self, start: int, end: int) -> list[Box]:
        """One for each piece of this text that the file draws in one go."""
        page, first, found = self._page, self._index(start), []
        left, bottom, right, top = self._numbers
        for at in range(raw.FPDFText_CountRects(page, first, self._index(end - 1) + 1 - first)):
            raw.FPDFText_GetRect(page, at, left, top, right, bottom)
            found.append((left.value, bottom.value, right.value, top.value))
        return found if self.turn is UPRIGHT else [moved(box, self.turn) for box in found]

    def is_bold(self, place: int) -> bool:
        length = raw.FPDFText_GetFontInfo(self._page, self._index(place), self._font, 128, None)
        return 0 < length <= 128 and bool(_BOLD.search(self._font.value))
