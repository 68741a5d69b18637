"""Where a page's letters lie. Each question is a call into PDFium, so few are asked."""

import re
from ctypes import byref, c_double, c_ulong, c_ushort, create_string_buffer
from functools import lru_cache
from math import hypot
from typing import Any

from pypdfium2 import raw

from kbkit.sources.printed import calls
from kbkit.sources.printed.drawings import UPRIGHT, Box, Matrix, moved

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
_NAME_BYTES = c_ulong(128)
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
        self._first, self._second, self._third, self._fourth = map(byref, self._numbers)
        self._matrix = raw.FS_MATRIX()
        self._to_matrix = byref(self._matrix)
        self._font = create_string_buffer(_NAME_BYTES.value)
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
        calls.char_origin(self._page, index, self._first, self._second)
        calls.char_matrix(self._page, index, self._to_matrix)
        size = abs(calls.font_size(self._page, index)) * hypot(m.c, m.d) or 1
        a, b, c, d, _, _ = self.turn
        along, across = m.a, m.b
        is_turned = abs(b * along + d * across) > 0.2 * abs(a * along + c * across)
        return b * x.value + d * y.value, size, is_turned

    def origin(self, place: int) -> tuple[float, float]:
        x, y, _, _ = self._numbers
        calls.char_origin(self._page, self._index(place), self._first, self._second)
        a, b, c, d, _, _ = self.turn
        return a * x.value + c * y.value, b * x.value + d * y.value

    def box(self, place: int) -> Box:
        left, right, bottom, top = self._numbers
        index = place if self._is_direct else self._index(place)
        calls.char_box(self._page, index, self._first, self._second, self._third, self._fourth)
        box = left.value, bottom.value, right.value, top.value
        return box if self.turn is UPRIGHT else moved(box, self.turn)

    def boxes(self, start: int, end: int) -> list[Box]:
        """One for each piece of this text that the file draws in one go."""
        page, first, found = self._page, self._index(start), []
        left, top, right, bottom = self._numbers
        for at in range(calls.count_rects(page, first, self._index(end - 1) + 1 - first)):
            calls.rect(page, at, self._first, self._second, self._third, self._fourth)
            found.append((left.value, bottom.value, right.value, top.value))
        return found if self.turn is UPRIGHT else [moved(box, self.turn) for box in found]

    def is_bold(self, place: int) -> bool:
        length = calls.font_info(self._page, self._index(place), self._font, _NAME_BYTES, None)
        return 0 < length <= _NAME_BYTES.value and _is_bold(self._font.value)


@lru_cache(maxsize=256)
def _is_bold(font: bytes) -> bool:
    return bool(_BOLD.search(font))
