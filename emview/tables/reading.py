"""The choices that settle how a file is read."""

from dataclasses import dataclass

# Each maps a value of `Reading` to its name on screen.
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": "GBK",
    "cp1252": "Windows-1252",
    "big5": "Big5",
    "cp932": "Shift JIS",
    "cp949": "Korean",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "mac_roman": "Mac Roman",
}
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    "，": "Chinese commas",
    " ": "spaces",
    "\n": "one value a line",
}
DECIMALS = {".": "decimal point", ",": "decimal comma"}


@dataclass(frozen=True)
class Reading:
    """Overrides for `read_table`. None means "work it out"."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # " " is any run of spaces and tabs; "\n" keeps lines whole.
    decimal: str | None = None  # Settles numbers such as 1,234 that can be read both ways.
    header: bool | None = None
    skip_rows: int | None = None  # Rows above the table, empty ones included.
    day_first: bool | None = None  # Settles dates such as 01/02/2024.

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r'):
            raise ValueError("The separator must be one character, other than a quotation mark.")
        if self.decimal is not None and self.decimal not in DECIMALS:
            raise ValueError("The decimal mark must be a point or a comma.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise ValueError("The number of rows to skip cannot be negative.")
