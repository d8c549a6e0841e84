"""Bytes to UTF-8."""

import codecs
import re

import charset_normalizer

DETECTED = ["utf_8", "utf_16", "gb18030", "cp1252"]  # Among more, short GBK passes for Korean.
SAMPLE_BYTES = 2**16


def to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 (`raw` itself where it already is), and the encoding it had."""
    if encoding is None:
        match = charset_normalizer.from_bytes(_sample(raw), cp_isolation=DETECTED).best()
        if match is None:
            raise ValueError(
                "This is not text in a known encoding, a workbook or a Parquet file. "
                "Choose its encoding in the reading options, or save it as CSV UTF-8."
            )
        encoding = match.encoding
    try:
        if codecs.lookup(encoding).name == "utf-8":
            return raw, encoding
        return raw.decode(encoding).encode(), encoding
    except LookupError:
        raise ValueError(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeError:
        raise wrong_encoding(encoding) from None


def wrong_encoding(encoding: str | None) -> ValueError:
    return ValueError(
        f"Part of the file is not {encoding} text. "
        "Choose another encoding in the reading options, or save it as CSV UTF-8."
    )


def _sample(raw: bytes) -> bytes:
    """The first stretch that is not plain ASCII, so that a large file is never decoded whole."""
    starts = range(0, len(raw), SAMPLE_BYTES)
    start = next((i for i in starts if not raw[i : i + SAMPLE_BYTES].isascii()), 0)
    sample = raw[start : start + 2 * SAMPLE_BYTES]
    if len(sample) < 2 * SAMPLE_BYTES:
        return sample
    # A character ends at an even length after a byte below "0", in all four encodings.
    whole = re.match(rb"(?s)(?:..)*.[\x00-\x2f]", sample)
    return whole[0] if whole else sample
