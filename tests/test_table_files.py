import bz2
import csv
import gzip
import io
import lzma
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_compdist import _tables
from sklearn_compdist._tables import read_rows, scan_table
from sklearn_compdist.exceptions import FormatError

FRAME = pl.DataFrame({"id": ["1", "2"], "text": ['A "café", she said;\nyes', "Owls hunt."]})


def read(path, **options):
    with scan_table(path, **options) as table:
        return pl.concat(table.collect_batches())


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_tables(tmp_path, compress, encoding):
    for name, text in [
        *(("a.csv", FRAME.write_csv(separator=separator)) for separator in ",;\t"),
        ("a[1].jsonl.gz", FRAME.write_ndjson()),
    ]:
        (tmp_path / name).write_bytes(compress(text.replace("\n", "\r\n").encode(encoding)))
        assert read(tmp_path / name).equals(FRAME)


def test_parquet(tmp_path):
    FRAME.write_parquet(tmp_path / "a[1].parquet")
    assert read(tmp_path / "a[1].parquet").equals(FRAME)


def test_a_file_longer_than_its_head(tmp_path, monkeypatch):
    monkeypatch.setattr(_tables, "_HEAD_BYTES", 4)
    path = tmp_path / "a.csv"
    path.write_bytes(FRAME.write_csv().encode("utf-16"))
    assert read(path).equals(FRAME)
    path.write_bytes(FRAME.write_csv().encode("cp1252"))
    with pytest.raises(FormatError, match="name its encoding"):
        read(path)
    assert read(path, encoding="cp1252").equals(FRAME)


def test_tabs_without_quoting(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text('id\ttext\n1\t"Go on\n2\tand on"\n')
    assert read(path)["text"].to_list() == ['"Go on', 'and on"']


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"a,b\n1,2,3\n", "cannot be read"),
        ("a.jsonl", b'{"a": 1}\n{"a"\n', "cannot be read"),
        ("a.parquet", b"PAR1", "cannot be read"),
        ("a.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-9], "damaged"),
    ],
)
def test_damaged_tables(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


def test_one_very_wide_row_is_refused():
    with pytest.raises(FormatError, match="far more than the others"):
        read_rows("," * 10_000 + "\na" * 10_000, ",", Path("a.csv"))


@given(
    st.lists(st.lists(st.text('aé ,;|"\n', max_size=4), min_size=1, max_size=4), min_size=1),
    st.sampled_from(",;|\t"),
)
def test_rows_against_the_csv_module(rows, separator):
    file, lines = io.StringIO(), []
    for row in rows:
        lines.append(file.getvalue().count("\n") + 1)
        csv.writer(file, delimiter=separator, lineterminator="\n").writerow(row)
    assert read_rows(file.getvalue(), separator, Path("a.csv")) == (lines, list(map(tuple, rows)))
