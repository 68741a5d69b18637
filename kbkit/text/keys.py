"""Strings as 64-bit keys, which is how terms, ids and filter values are stored."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest


def keys_of(strings: Iterable[str]) -> NDArray[np.uint64]:
    encoded = (string.encode(errors="surrogatepass") for string in strings)
    return np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64)
