"""Which rows came from which file. A row has several files if each of them holds its record."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kbkit.store.arrays import ranges
from kbkit.store.corpus import Positions

type Pairs = NDArray[np.int64]
"""Each is a file's number above a position."""

_LOW = 0xFFFFFFFF


def paired(files: ArrayLike, positions: ArrayLike) -> Pairs:
    pairs: Pairs = np.asarray(files, np.int64) << 32 | np.asarray(positions, np.int64)
    return pairs


def positions_of(pairs: Pairs) -> Positions:
    return np.unique(pairs & _LOW)


class Spans(NamedTuple):
    """Runs of pairs, ascending and apart."""

    starts: Pairs
    ends: Pairs

    @classmethod
    def none(cls) -> Spans:
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64))

    @property
    def files(self) -> NDArray[np.int64]:
        return self.starts >> 32

    def joined(self, starts: Pairs, ends: Pairs | None = None) -> Spans:
        """With these runs too, or with single pairs."""
        ends = np.append(self.ends, starts + 1 if ends is None else ends)
        starts = np.append(self.starts, starts)
        order = np.flatnonzero(starts < ends)
        order = order[starts[order].argsort(kind="stable")]
        starts, ends = starts[order], np.maximum.accumulate(ends[order])
        breaks = np.flatnonzero(starts[1:] > ends[:-1])
        return Spans(np.append(starts[:1], starts[breaks + 1]), np.append(ends[breaks], ends[-1:]))

    def pairs(self, files: Iterable[int]) -> Pairs:
        chosen = np.isin(self.files, list(files))
        return ranges(self.starts[chosen], self.ends[chosen])

    def discarding(self, pairs: Pairs) -> Spans:
        files = np.unique(pairs >> 32)
        others = ~np.isin(self.files, files)
        kept = np.setdiff1d(self.pairs(files.tolist()), pairs)
        return Spans(self.starts[others], self.ends[others]).joined(kept)

    def at(self, positions: Positions) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Indexes into these ascending positions, and beside each a file that the row came from."""
        firsts, ends = (positions.searchsorted(each & _LOW) for each in self)
        return ranges(firsts, ends), np.repeat(self.files, ends - firsts)

    def unattributed(self, positions: Positions) -> Positions:
        """Those of these ascending positions that came from no known file."""
        return np.delete(positions, self.at(positions)[0])

    def without(self, dropped: Positions) -> Spans:
        """Once these ascending positions have been cut out."""
        return Spans.none().joined(*(each - dropped.searchsorted(each & _LOW) for each in self))

    def renumbered(self, numbers: NDArray[np.int64], shift: int = 0) -> Spans:
        """With `numbers[file]` for each file, and positions moved by `shift`. Not sorted anew."""
        files = numbers[self.files]
        return Spans(*(paired(files, (each & _LOW) + shift) for each in self))
