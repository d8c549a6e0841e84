"""The largest job the app accepts. A host lowers a limit with EM_EXPLORER_MAX_<NAME>."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Limits:
    megabytes: int = 200
    cells: int = 20_000_000
    columns: int = 500
    k: int = 50

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Limits":
        values = asdict(cls())
        for name, ceiling in values.items():
            variable = f"EM_EXPLORER_MAX_{name.upper()}"
            text = environment.get(variable, "").strip() or str(ceiling)
            if not text.isdecimal() or int(text) < 1:
                raise ValueError(f"{variable} is {text!r}. Set it to a whole number from 1 up.")
            values[name] = min(int(text), ceiling)
        return cls(**values)

    @property
    def bytes(self) -> int:
        return self.megabytes * 2**20

    def check_size(self, size: int, subject: str = "The file is", allowance: int = 1) -> None:
        """Refuse `size` bytes if that is over `allowance` times the limit on a file."""
        if size > self.bytes * allowance:
            raise ValueError(
                f"{subject} {size / 2**20:,.1f} MB, and the limit is "
                f"{self.megabytes * allowance:,} MB. Keep only the rows and columns you need."
            )

    def check_shape(self, rows: int, columns: int) -> None:
        if columns > self.columns:
            raise ValueError(
                f"The table has {columns:,} columns, and the limit is {self.columns:,}. "
                "Keep only the columns you need, with one row for each sample."
            )
        if rows * columns > self.cells:
            raise ValueError(
                f"The table has at least {rows:,} rows of {columns:,} columns, and the limit is "
                f"{self.cells:,} cells. Keep only the rows and columns you need."
            )


LIMITS = Limits.from_environment(os.environ)
