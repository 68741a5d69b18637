import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kbkit.errors import InputError
from kbkit.records import Document
from kbkit.sources.reading import read


@pytest.fixture
def columns(tmp_path):
    def columns(**values):
        pq.write_table(pa.table(values), tmp_path / "a.parquet")
        return list(read(tmp_path / "a.parquet"))

    return columns


def test_text_stored_as_bytes_is_text(columns):
    found = columns(id=[b"a"], text=[["Café.".encode(), b"Open."]], logo=[b"\xff"])
    assert found == [Document("a", "", "Café. Open.", {"logo": "/w=="})]
    with pytest.raises(InputError, match="'text' is not UTF-8"):
        columns(text=[b"Caf\xe9."])


def test_nanoseconds_are_dropped(columns):
    (document,) = columns(text=["Rain."], date=pa.array([86_400 * 10**9 + 1], pa.timestamp("ns")))
    assert document.meta == {"date": "1970-01-02T00:00:00"}
