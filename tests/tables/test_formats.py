"""Parquet, and the kinds of file that are named and refused."""

import bz2
import gzip
import io
import lzma
import pickle
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.tables import read_table

FRAME = pd.DataFrame({"person": ["007", "NA"], "score": [0.1, None]})
CSV = FRAME.to_csv(index=False).encode()


def zipped(member):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(member, CSV)
    return content.getvalue()


def saved_by(save):
    content = io.BytesIO()
    save(content)
    return content.getvalue()


REFUSED = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "a zip archive": zipped("scores.csv"),
    "OpenDocument": zipped("content.xml"),
    "Numbers": zipped("Index/Document.iwa"),
    "pickle": pickle.dumps(FRAME),
    "Feather": saved_by(FRAME.to_feather),
    "Stata": saved_by(FRAME.to_stata),
    "SPSS": b"$FL2@(#) IBM SPSS STATISTICS" + bytes(200),
    "web page": b"<!DOCTYPE html>\n<title>Sign in</title>",
    "not a readable Parquet": FRAME.to_parquet()[:-20],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.data"


@pytest.mark.parametrize("kind", REFUSED)
def test_a_file_of_another_kind_is_named(path, kind):
    path.write_bytes(REFUSED[kind])
    with pytest.raises(PromptDialError, match=f"{path.name} is .*{kind}"):
        read_table(path)


def test_parquet_keeps_ids_and_a_named_index(path):
    FRAME.astype({"score": "float32"}).set_index("person").to_parquet(path)
    table = read_table(path)
    assert table.columns == ["person", "score"]
    assert table.rows == [["007", "0.1"], ["NA", ""]]

    pq.write_table(pa.table({"id": [2**60 + 1, None]}), path)
    assert read_table(path).cells("id") == [str(2**60 + 1), ""]


@pytest.mark.parametrize("whole", [[], ["answers"]])
def test_nested_values_in_parquet_read_as_in_json(path, whole):
    records = [
        {
            "text": "a\r\nb",
            "choices": ["x", "é"],
            "answers": {"text": ["x"], "by": "m"},
        },
        {"text": "c", "choices": [], "answers": {"text": [], "by": None}},
    ]
    pq.write_table(pa.Table.from_pylist(records), path)
    twin = path.with_suffix(".jsonl")
    pd.DataFrame(records).to_json(twin, orient="records", lines=True)
    table, from_json = (read_table(file, whole=whole) for file in (path, twin))
    assert (table.columns, table.rows) == (from_json.columns, from_json.rows)


def test_parquet_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    pq.write_table(pa.table({"prompt": ["x" * 1000] * 2000}), path)
    with pytest.raises(PromptDialError, match="unpacks to over 1 MB"):
        read_table(path)


def test_without_pyarrow_the_extra_is_named(path, monkeypatch):
    FRAME.to_parquet(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(PromptDialError, match="needs the 'parquet' extra"):
        read_table(path)


def test_a_header_that_starts_like_another_format_is_a_header(path):
    path.write_text("PAR1,FEA1\n1,2\n")
    assert read_table(path).columns == ["PAR1", "FEA1"]
