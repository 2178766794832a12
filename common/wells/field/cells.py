"""Numbers in tables that people type by hand."""

import numpy as np

from common.errors import InputError
from common.io.cells import NULL_TEXT, numbers, parse_numbers, texts
from common.io.tables import Column


def typed_numbers(column: Column) -> np.ndarray:
    """Return NaN for a null, or a word such as `eroded`. `103 m` is refused, lest it be lost."""
    values = parse_numbers(column.cells)
    for cell in texts(column.cells[np.isnan(values)]):
        if any(map(str.isdigit, cell)) and not NULL_TEXT.fullmatch(cell):
            raise InputError(f"'{cell}' in {column} is no number. Put any unit in the heading.")
    # 999.25 may be a depth, and 99999 a coordinate.
    return np.where((values > 0) & (values < 1e8), values, numbers(column.cells))
