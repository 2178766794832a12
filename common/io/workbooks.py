"""The sheets of an xlsx workbook as tab-separated text, so that one parser serves every table."""

import csv
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common.errors import InputError

SUFFIXES = (".xlsx", ".xlsm")
MAX_UNPACKED = 2**30
MAX_PACKING = 50  # Real workbooks unpack to 5 to 20 times their size.
MAX_CELLS = 20_000_000
MAX_ROWS = 2_000_000
MAX_TEXT = 100_000_000


def read_sheets(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each sheet's name and text."""
    import openpyxl  # Slow to import, and seldom needed.

    with path.open("rb") as file:
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            if unpacked > min(MAX_PACKING * path.stat().st_size, MAX_UNPACKED):
                raise InputError(
                    f"unpacks to over {MAX_PACKING} times its size, or over "
                    f"{MAX_UNPACKED >> 30} GiB. Save it as CSV."
                )
            yield from _as_text(openpyxl.load_workbook(file, read_only=True, data_only=True))
        except InputError:
            raise
        except Exception as error:  # Damage surfaces as any error of zip, zlib, XML or openpyxl.
            raise InputError("not an xlsx workbook, or a damaged one. Save it again.") from error


def _as_text(workbook: Any) -> Iterator[tuple[str, str]]:
    rows = cells = characters = 0  # A few bytes can name a far cell, or repeat a long text.
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # Many programs state them wrongly.
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in sheet.iter_rows(values_only=True):
            rows, cells = rows + 1, cells + len(row)
            characters += sum(len(cell) for cell in filter(None, row) if isinstance(cell, str))
            if cells > MAX_CELLS or rows > MAX_ROWS or characters > MAX_TEXT:
                raise InputError(
                    f"it has over {MAX_CELLS:,} cells, {MAX_ROWS:,} rows or "
                    f"{MAX_TEXT:,} characters of text. Save it as CSV."
                )
            writer.writerow(row)
        yield sheet.title, text.getvalue()
