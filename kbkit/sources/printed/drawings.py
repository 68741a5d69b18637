"""The straight lines on a page, which rule its tables and strike out its words."""

from collections.abc import Iterable, Iterator
from ctypes import byref, c_float, c_int, c_ulong, cast
from itertools import compress, repeat
from typing import Any, NamedTuple

from pypdfium2 import raw

from kbkit.sources.printed import calls

type Matrix = tuple[float, float, float, float, float, float]
type Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""

UPRIGHT: Matrix = (1, 0, 0, 1, 0, 0)
_THIN = 3.0
_PATH_POINTS = 2000
_PAGE_POINTS = 20_000  # A page with more is a map or a chart.
_FORM_LEVELS = 5


class Rule(NamedTuple):
    """A level line at height `at`, or an upright one at that distance from the left."""

    at: float
    start: float
    end: float


class Drawings:
    """A page's rules, sorted, as they lie when the page is turned so that its text is upright."""

    def __init__(self, page: Any, turn: Matrix) -> None:
        self._level: list[tuple[float, float, float]] = []
        self._upright: list[tuple[float, float, float]] = []
        self.struck: list[Box] = list(_strikeouts(page, turn))
        """What a reviewer's annotations strike out."""
        self._budget = _PAGE_POINTS
        self._bounds = c_float(), c_float(), c_float(), c_float()
        self._to_bounds = tuple(map(byref, self._bounds))
        count = raw.FPDFPage_CountObjects(page)
        self._read(map(calls.page_object, repeat(page), range(count)), turn, 0)
        self.level, self.upright = _merged(self._level), _merged(self._upright)

    def _read(self, handles: Iterable[int], matrix: Matrix, depth: int) -> None:
        handles = list(handles)
        kinds = list(map(calls.object_type, handles))
        is_drawn = map(raw.FPDF_PAGEOBJ_TEXT.__ne__, kinds)
        for handle, kind in compress(zip(handles, kinds, strict=True), is_drawn):
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._path(handle, matrix)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _FORM_LEVELS:
                form = cast(handle, raw.FPDF_PAGEOBJECT)
                count = raw.FPDFFormObj_CountObjects(form)
                inside = (calls.form_object(form, c_ulong(at)) for at in range(count))
                self._read(inside, _within(form, matrix), depth + 1)
            if self._budget < 0:
                return

    def _path(self, handle: int, matrix: Matrix) -> None:
        self._budget -= 1
        left, bottom, right, top = self._bounds
        calls.object_bounds(handle, *self._to_bounds)
        width, height = right.value - left.value, top.value - bottom.value
        if width <= 2 * _THIN and height <= 2 * _THIN and (width < _THIN or height > _THIN / 2):
            return
        if width <= _THIN or height <= _THIN:
            box = left.value, bottom.value, right.value, top.value
            self._add(box if matrix is UPRIGHT else moved(box, matrix), _THIN)
            return
        path = cast(handle, raw.FPDF_PAGEOBJECT)
        raw.FPDFPath_GetDrawMode(path, c_int(), is_stroked := c_int())
        points = raw.FPDFPath_CountSegments(path)
        if not is_stroked.value or points > _PATH_POINTS:
            return
        self._budget -= points
        matrix, x, y = _within(path, matrix), left, bottom
        first = last = (0.0, 0.0)
        for index in range(points):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            kind = raw.FPDFPathSegment_GetType(segment)
            if kind == raw.FPDF_SEGMENT_BEZIERTO:
                return
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            point = x.value, y.value
            if kind == raw.FPDF_SEGMENT_MOVETO:
                first = point
            else:
                self._add(moved((*last, *point), matrix), 0.5)
                if point != first and raw.FPDFPathSegment_GetClose(segment):
                    self._add(moved((*point, *first), matrix), 0.5)
            last = point

    def _add(self, box: Box, thickness: float) -> None:
        """A rule lies at its middle, to a tenth of a point."""
        left, bottom, right, top = box
        if thickness >= top - bottom <= right - left:
            self._level.append(((bottom + top) * 5 // 1 / 10, left, right))
        elif right - left <= thickness:
            self._upright.append(((left + right) * 5 // 1 / 10, bottom, top))


def moved(box: Box, matrix: Matrix) -> Box:
    a, b, c, d, e, f = matrix
    x1, y1, x2, y2 = box
    x1, y1, x2, y2 = (
        a * x1 + c * y1 + e,
        b * x1 + d * y1 + f,
        a * x2 + c * y2 + e,
        b * x2 + d * y2 + f,
    )
    return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


def _within(page_object: Any, outer: Matrix) -> Matrix:
    raw.FPDFPageObj_GetMatrix(page_object, m := raw.FS_MATRIX())
    a, b, c, d, e, f = outer
    return (
        *(m.a * a + m.b * c, m.a * b + m.b * d),
        *(m.c * a + m.d * c, m.c * b + m.d * d),
        *(m.e * a + m.f * c + e, m.e * b + m.f * d + f),
    )


def _merged(pieces: list[tuple[float, float, float]]) -> list[Rule]:
    """Many programs draw each cell's own borders."""
    found: list[list[float]] = []
    for at, start, end in sorted(pieces):
        if not found or found[-1][0] != at or start > found[-1][2] + 1.5:
            found.append([at, start, end])
        elif end > found[-1][2]:
            found[-1][2] = end
    return [Rule(*each) for each in found]


def _strikeouts(page: Any, turn: Matrix) -> Iterator[Box]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            count = raw.FPDFAnnot_CountAttachmentPoints(note)
            for at in range(min(count, _PATH_POINTS)):
                raw.FPDFAnnot_GetAttachmentPoints(note, at, q := raw.FS_QUADPOINTSF())
                xs, ys = (q.x1, q.x2, q.x3, q.x4), (q.y1, q.y2, q.y3, q.y4)
                yield moved((min(xs), min(ys), max(xs), max(ys)), turn)
            if not count and raw.FPDFAnnot_GetRect(note, box := raw.FS_RECTF()):
                yield moved((box.left, box.bottom, box.right, box.top), turn)
        raw.FPDFPage_CloseAnnot(note)
