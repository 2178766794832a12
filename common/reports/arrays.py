"""Arrays and axes in the form that the scripts in `static/` read."""

import base64
import zlib
from pathlib import Path
from typing import Any

import numpy as np

SCRIPTS = Path(__file__).parent / "static"
MISSING = 10**9


def packed(values: np.ndarray, kind: str | None = None, compress: bool = False) -> dict[str, Any]:
    """An array as JSON, in which NaN and infinity survive. Floats are float32 by default."""
    kind = kind or {"f": "float32", "b": "uint8"}.get(values.dtype.kind, values.dtype.name)
    content = np.ascontiguousarray(values, np.dtype(kind).newbyteorder("<")).tobytes()
    text = base64.b64encode(zlib.compress(content, 3) if compress else content).decode()
    return {"type": kind, "shape": values.shape, "compressed": compress, "base64": text}


def rounded(values: np.ndarray, step: float) -> dict[str, Any]:
    """Floats to the nearest `step`, kept as their differences, which compress well."""
    counts = np.clip(np.asarray(values, float) / step, -MISSING + 1, MISSING - 1).round()
    counts = np.where(np.isnan(counts), MISSING, counts).astype(np.int32)
    differences = np.diff(counts.ravel(), prepend=0).reshape(counts.shape)
    return packed(differences, "int32", compress=True) | {"step": step, "missing": MISSING}


def thinned(grid: np.ndarray, side: int) -> np.ndarray:
    """Evenly spread rows and columns of a grid, `side` of each at most."""
    kept = [
        ((np.arange(min(size, side)) + 0.5) * size / min(size, side)).astype(int)
        for size in grid.shape
    ]
    return grid[np.ix_(*kept)]


def pooled(grid: np.ndarray, side: int) -> np.ndarray:
    """As `thinned`, but with each cell's highest value, so that one picked line still shows."""
    for along, size in enumerate(grid.shape):
        starts = np.linspace(0, size, min(size, side), endpoint=False).astype(int)
        grid = np.fmax.reduceat(grid, starts, along)
    return grid


def axis(title: str, values: np.ndarray) -> dict[str, Any]:
    """An axis of evenly stepped `values`, such as line numbers."""
    step = (values[-1] - values[0]) / (len(values) - 1) if len(values) > 1 else 1
    return {"title": title, "first": float(values[0]), "step": float(step), "count": len(values)}
