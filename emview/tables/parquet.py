"""Read a Parquet file, which can unpack to many thousand times its size."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from emview.limits import LIMITS
from emview.tables.phrases import quoted

BATCH_ROWS, FEWEST_BATCH_ROWS = 65_536, 32
NUMBERS_ALLOWANCE = 2  # Numbers are bounded by the limit on cells, and take room beside the text.


def read_parquet(raw: bytes) -> pd.DataFrame:
    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        _check(raw, file)
        # Without pandas' metadata a stored index stays a column, and nothing else is interpreted.
        table = file.read().replace_schema_metadata()
        names = ["index" if name == "__index_level_0__" else name for name in table.column_names]
        frame = pd.DataFrame(dict(enumerate(map(_series, table.columns))), copy=False)
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise ValueError(
            "The Parquet file is damaged, or holds a type that a table cannot. "
            "Write it again with plain numbers, text and dates, or save it as CSV."
        ) from error
    return frame.set_axis(names, axis="columns")


def _series(cells: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_decimal(cells.type) or pa.types.is_dictionary(cells.type):
        cells = cells.cast(pa.string())
    if cells.type in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(cells.type):
        return cells.to_pandas().map(_spelled, na_action="ignore")
    if pa.types.is_integer(cells.type) and cells.null_count:  # As floats, long ids lose digits.
        cells = cells.cast(pa.string())
    return cells.to_pandas(date_as_object=False)


def _spelled(cell: bytes) -> str:
    return cell.decode(errors="backslashreplace")


def _check(raw: bytes, file: pq.ParquetFile) -> None:
    for field in file.schema_arrow:
        if pa.types.is_nested(field.type):
            raise ValueError(
                f"Column {quoted(field.name)} holds lists or records. "
                "Leave it out, or give each of its values a column."
            )
    groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
    rows = max(file.metadata.num_rows, sum(group.num_rows for group in groups))
    LIMITS.check_shape(rows, len(file.schema))
    chunks = [[group.column(j) for group in groups] for j in range(len(file.schema))]
    unpacked = sum(chunk.total_uncompressed_size for column in chunks for chunk in column)
    LIMITS.check_size(unpacked, "The Parquet file unpacks to", NUMBERS_ALLOWANCE)

    text_bytes = 0
    for column, its_chunks in zip(file.schema, chunks, strict=True):
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            text_bytes += column.length * rows
        elif column.physical_type == "BYTE_ARRAY":
            text_bytes += _text_bytes(raw, column.path, its_chunks, LIMITS.bytes - text_bytes)
        LIMITS.check_size(text_bytes, "The text in the Parquet file comes to at least")


def _text_bytes(raw: bytes, name: str, chunks: list[pq.ColumnChunkMetaData], most: int) -> int:
    """A column's size with every repeat written out, counted only until it passes `most`."""
    if any("DELTA" in encoding for chunk in chunks for encoding in chunk.encodings):
        # Arrow cannot keep these packed, and one value may be as long as its whole chunk.
        longest = max(chunk.total_uncompressed_size for chunk in chunks)
        packed, rows = [], min(max(most // max(longest, 1), FEWEST_BATCH_ROWS), BATCH_ROWS)
    else:
        packed, rows = [name], BATCH_ROWS
    total = 0
    file = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=packed)
    for batch in file.iter_batches(rows, columns=[name]):
        for cells in batch.columns:
            if pa.types.is_dictionary(cells.type):
                lengths = pc.binary_length(cells.dictionary).take(cells.indices)
                total += pc.sum(lengths, min_count=0).as_py()
            else:
                total += cells.nbytes
        if total > most:
            break
    return total
