"""The ledger: which documents repeat which, and which go by a new id."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from kbkit.store.arrays import as_array, map_arrays, write_arrays
from kbkit.store.corpus import Positions
from kbkit.store.manifest import Part

NOBODY = -1


class Matches(NamedTuple):
    """A row for each document that resembles another, by ascending position."""

    positions: Positions
    groups: Positions
    """The first position of its group: those whose fates must be decided together."""
    survivors: Positions
    """What stands in for it, or `NOBODY` if it is visible."""
    matched: Positions
    """What it was compared with and found similar to, or `NOBODY`."""
    similarities: NDArray[np.float32]

    @classmethod
    def unmatched(cls, positions: Positions, groups: Positions) -> Matches:
        nobody = np.full(len(positions), NOBODY)
        return cls(positions, groups, nobody, nobody.copy(), np.zeros(len(positions), np.float32))

    @classmethod
    def none(cls) -> Matches:
        return cls.unmatched(np.zeros(0, np.int64), np.zeros(0, np.int64))

    def select(self, chosen: NDArray[np.bool_] | Positions) -> Matches:
        return Matches._make(column[chosen] for column in self)

    def joined(self, other: Matches) -> Matches:
        both = Matches._make(np.append(self[n], other[n]) for n in range(len(self)))
        return both.select(both.positions.argsort(kind="stable"))


class ExternalMatch(Struct, frozen=True):
    """A document in another knowledge base that stands in for one here."""

    kb: str
    id: str
    similarity: float
    has_own_meta: bool = False
    """The one here has another meta, by which a filter must still find it."""


@dataclass(slots=True)
class Ledger:
    matches: Matches = field(default_factory=Matches.none)
    renames: dict[int, str] = field(default_factory=dict)
    """The id by which a position is known, where an earlier document had its own."""
    external: dict[int, ExternalMatch] = field(default_factory=dict)
    versions: dict[int, str] = field(default_factory=dict)
    """For a position that `add` kept beside an earlier version from its source, that one's id."""

    @classmethod
    def read(cls, folder: Path, part: Part | None) -> Ledger:
        if part is None:
            return cls()
        arrays = map_arrays(folder, part)
        return cls(
            Matches(*(arrays[name] for name in Matches._fields)),
            msgspec.json.decode(arrays["renames"].data, type=dict[int, str]),
            msgspec.json.decode(arrays["outsiders"].data, type=dict[int, ExternalMatch]),
            msgspec.json.decode(arrays.get("versions", as_array({})).data, type=dict[int, str]),
        )

    def write(self, folder: Path) -> Part | None:
        if not (len(self.matches.positions) or self.renames or self.external):
            return None
        strings = {"renames": as_array(self.renames), "outsiders": as_array(self.external)}
        strings["versions"] = as_array(self.versions)
        return write_arrays(folder, "ledger", self.matches._asdict() | strings)

    def hidden(self, start: int) -> Positions:
        """Two rows: the duplicates that a filter may have to show, and their survivors.

        Positions count from `start`. A survivor in another knowledge base is `NOBODY`.
        """
        here = self.matches.select(self.matches.survivors != NOBODY)
        away = [position + start for position, each in self.external.items() if each.has_own_meta]
        outer = np.array([away, [NOBODY] * len(away)], np.int64)
        return np.hstack([np.stack([here.positions, here.survivors]) + start, outer])

    def without(self, dropped: Positions) -> Ledger:
        """The ledger once these ascending positions, which it does not name, have been cut out."""

        def moved(positions: Positions) -> Positions:
            return positions - dropped.searchsorted(positions)

        def table[Value](old: dict[int, Value]) -> dict[int, Value]:
            positions = moved(np.array(list(old), np.int64)).tolist()
            return dict(zip(positions, old.values(), strict=True))

        *references, similarities = self.matches
        return Ledger(
            Matches._make([*map(moved, references), similarities]),
            table(self.renames),
            table(self.external),
            table(self.versions),
        )
