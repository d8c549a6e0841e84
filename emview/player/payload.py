"""A scene as bytes: the header's length, a JSON header, then the arrays that it points to."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from emview.palette import PALETTE
from emview.player.scene import Coarse, Scene

BLANK = 65535


def pack(scene: Scene) -> bytes:
    body = bytearray()

    def array(value: np.ndarray | Coarse) -> dict[str, Any]:
        scale: dict[str, float] = {}
        if isinstance(value, Coarse):
            value, scale = _quantised(value.values)
        elif value.dtype.kind == "f" or np.abs(value).max(initial=0) >= 2**31:
            value = value.astype("<f8")
        else:
            value = value.astype("<i2" if np.abs(value).max(initial=0) < 2**15 else "<i4")
        body.extend(bytes(-len(body) % 8))
        start = len(body)
        body.extend(value.tobytes())
        return {"type": value.dtype.str[1:], "shape": value.shape, "start": start, **scale}

    def plain(value: Any, is_series: bool = False) -> Any:
        if isinstance(value, str):
            return value
        if isinstance(value, Coarse) or (
            isinstance(value, np.ndarray) and value.dtype.kind in "fiu"
        ):
            return {"$series" if is_series else "$array": array(value)}
        if is_dataclass(value):
            kind = {"kind": value.kind} if hasattr(value, "kind") else {}
            return kind | {
                f.name: plain(getattr(value, f.name), "series" in f.metadata) for f in fields(value)
            }
        if isinstance(value, Mapping):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple | range | np.ndarray):
            return [plain(item) for item in value]
        value = value.item() if isinstance(value, np.generic) else value
        return None if isinstance(value, float) and not math.isfinite(value) else value

    described = json.dumps(plain(scene) | {"palette": PALETTE}, separators=(",", ":")).encode()
    digest = hashlib.sha1(described, usedforsecurity=False)
    digest.update(body)
    header = b'{"id":"%s",%s' % (digest.hexdigest()[:16].encode(), described[1:])
    return len(header).to_bytes(4, "little") + header + body


def _quantised(values: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    finite = np.isfinite(values)
    known = values if finite.all() else values[finite]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    step = (high - low) / (BLANK - 1) or 1.0
    levels = (values - low) / step + 0.5
    levels[~finite] = BLANK
    return levels.astype("<u2"), {"low": low, "step": step}
