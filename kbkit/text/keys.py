"""Strings as 64-bit keys, which is how terms, ids and filter values are stored."""

from collections.abc import Iterable
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest


def keys_of(strings: Iterable[str]) -> NDArray[np.uint64]:
    encoded = map(str.encode, strings, repeat("utf-8"), repeat("surrogatepass"))
    return np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64)
