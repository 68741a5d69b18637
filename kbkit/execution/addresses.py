"""Many arrays handed to a kernel as one table of addresses.

A call from Python costs microseconds for each array, and a knowledge base has hundreds. The caller
must keep the arrays alive for as long as it uses the table.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import carray, kernel, pointer


def address_table(rows: Sequence[Sequence[NDArray[Any]]]) -> NDArray[np.int64]:
    """For each contiguous array of each row, its address and its number of items."""
    entries = [[(array.ctypes.data, array.size) for array in row] for row in rows]
    return np.array(entries, np.int64).reshape(len(rows), -1 if rows else 0, 2)


@kernel
def array_at(entry: NDArray[np.int64], dtype: Any) -> NDArray[Any]:
    """The flat array that an entry of the table stands for."""
    return carray(pointer(entry[0]), (entry[1],), dtype)  # type: ignore[no-any-return]
