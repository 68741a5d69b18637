"""The PDFium functions that are called for each letter or object, without ctypes's type checks.

The checks take several times as long as the functions. Pass handles, `int`s and `byref`s only.
"""

from ctypes import PYFUNCTYPE, c_double, c_int, c_ulong, c_void_p, cast
from typing import Any

from pypdfium2 import raw


def _unchecked(function: Any, result: Any, *arguments: Any) -> Any:
    return cast(function, PYFUNCTYPE(result, *arguments))


char_box = _unchecked(raw.FPDFText_GetCharBox, c_int)
char_origin = _unchecked(raw.FPDFText_GetCharOrigin, c_int)
char_matrix = _unchecked(raw.FPDFText_GetMatrix, c_int)
font_size = _unchecked(raw.FPDFText_GetFontSize, c_double)
font_info = _unchecked(raw.FPDFText_GetFontInfo, c_ulong)
count_rects = _unchecked(raw.FPDFText_CountRects, c_int)
rect = _unchecked(raw.FPDFText_GetRect, c_int)
# An object's handle is a plain number here, which is quicker to make than a pointer.
page_object = _unchecked(raw.FPDFPage_GetObject, c_void_p)
form_object = _unchecked(raw.FPDFFormObj_GetObject, c_void_p)
object_type = _unchecked(raw.FPDFPageObj_GetType, c_int, c_void_p)
object_bounds = _unchecked(raw.FPDFPageObj_GetBounds, c_int, c_void_p)
