import io
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from emview.limits import Limits
from emview.tables import from_frame, read_table

# The cap comes after a first read, when the libraries have reserved their address space.
UNDER_A_CAP = """
import pathlib, resource, sys
import pandas as pd
from emview.tables import read_table
read_table(pd.DataFrame({"x": ["a"]}).to_parquet(), "")
mapped = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**29,) * 2)
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        print(path.name, read_table(path.read_bytes(), "").summary)
    except ValueError as error:
        print(path.name, error)
"""


def workbook(cells):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, column, value in cells:
            sheet.write(row, column, value)
    return file.getvalue()


def padded(raw, megabytes):
    file = io.BytesIO(raw)
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/padding.xml", "w") as part,
    ):
        for _ in range(megabytes):
            part.write(bytes(2**20))
    return file.getvalue()


def parquet(cells, **options):
    pq.write_table(pa.table({"x": cells}), file := io.BytesIO(), compression="zstd", **options)
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="The cap needs Linux.")
def test_small_files_that_unpack_huge_are_refused_under_a_memory_cap(tmp_path, monkeypatch):
    small = [(0, 0, "x"), (1, 0, 1.5), (2, 0, 2.5)]
    repeated = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["a" * 100_000])
    prefixed = pa.chunked_array([pa.array(["a" * 10_000] * 1000)] * 4)
    delta = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    files = {
        "corner": (workbook([*small, (1_048_575, 16_383, 1)]), "nearly empty"),
        "far": (workbook([*small, (999_999, 19, 1)]), "nearly empty"),
        "shared": (workbook((i, 0, "a" * 32_000) for i in range(5000)), "text in the sheet"),
        "zip": (padded(workbook(small), 81), "unpacks to 81"),
        "dictionary": (parquet(repeated, store_schema=False), "text in the Parquet file"),
        "delta": (parquet(prefixed, **delta), "text in the Parquet file"),
        "nulls": (parquet(pa.nulls(20_000_001)), "20,000,000 cells"),
        "lists": (parquet([[1, 2]]), "lists"),
        "wide": (b"x,y\n" + b"1," * 9_000_000 + b"1\n", "columns, and the limit is 500"),
        "long": (b"x,y,z\n" + b"1,2,3\n" * 300 + b"\n" * 7_000_000, "20,000,000 cells"),
        "heavy": (b"1\n" * 11_000_000, "limit is 20 MB"),
    }
    for name, (raw, _) in files.items():
        (tmp_path / name).write_bytes(raw)
    monkeypatch.setenv("EM_EXPLORER_MAX_MEGABYTES", "20")
    command = [sys.executable, "-c", UNDER_A_CAP, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    answers = dict(line.split(" ", 1) for line in done.stdout.splitlines())
    for name, (_, expected) in files.items():
        assert expected in answers[name]


def test_the_limit_on_columns_is_exact():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 501))).add_prefix("v")
    assert len(read_table(frame.iloc[:, :500].to_csv(index=False).encode(), "").features) == 500
    with pytest.raises(ValueError, match="501 columns"):
        read_table(frame.to_csv(index=False).encode(), "")
    with pytest.raises(ValueError, match="501 columns"):
        from_frame(frame, "")


def test_a_host_can_lower_a_limit_but_not_raise_it():
    limits = Limits.from_environment({"EM_EXPLORER_MAX_K": "8", "EM_EXPLORER_MAX_COLUMNS": "900"})
    assert limits == Limits(megabytes=200, cells=20_000_000, columns=500, k=8)
    with pytest.raises(ValueError, match="EM_EXPLORER_MAX_CELLS"):
        Limits.from_environment({"EM_EXPLORER_MAX_CELLS": "many"})
