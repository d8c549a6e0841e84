"""Read a Parquet file."""

import io

import pandas as pd


def read_parquet(raw: bytes) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(raw))
