from itertools import product

import numpy as np
import pytest
import segyio

from seisfacies.io.labels.opening import interpret
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations, open_seismic


def open_labelled(source, labels, options):
    """Surveys with their labels, in the classes that the labels alone give."""
    return interpret(open_interpretations(source, labels, options))


@pytest.fixture(scope="session")
def write_segy(tmp_path_factory):
    """Write a SEG-Y with segyio. By default, sample k of (il, xl) is 1000 il + 10 xl + k."""

    def write(
        cells=None,
        values=None,
        *,
        length=8,
        line_bytes=(189, 193),
        code=5,
        endian="big",
        start=0,
        interval=4000,
        fields=None,
        binary=None,
        text="",
        line_type="i4",
    ):
        cells = list(product(range(10, 14), range(20, 26)) if cells is None else cells)
        if values is None:
            values = [1000 * il + 10 * xl + np.arange(length) for il, xl in cells]
        values = np.reshape(values, (len(cells), -1))
        spec = segyio.spec()
        spec.format, spec.endian, spec.tracecount = code, endian, len(cells)
        spec.samples = np.arange(values.shape[1])
        path = tmp_path_factory.mktemp("segy") / "survey.sgy"
        with segyio.create(path, spec) as file:
            file.text[0] = segyio.create_text_header(dict(enumerate(text.split("\n"), 1)))
            file.bin.update({segyio.BinField.Interval: interval, **(binary or {})})
            for n, (il, xl) in enumerate(cells):
                header = {
                    71: -10,
                    109: start,
                    181: 6_000_005 + 250 * xl,
                    185: 60_000_000 + 250 * il,
                }
                file.header[n] = header | (fields(n, il, xl) if fields else {})
                file.trace[n] = values[n].astype(file.dtype)
        # segyio cannot write a field that the standard does not have.
        traces = np.memmap(path, np.uint8, offset=3600).reshape(len(cells), -1)
        numbers = np.array(cells, (">" if endian == "big" else "<") + line_type)
        for column, byte in enumerate(line_bytes):
            stored = numbers[:, [column]].copy().view(np.uint8)
            traces[:, byte - 1 : byte - 1 + numbers.itemsize] = stored
        return path

    return write


@pytest.fixture(scope="session")
def patch():
    """Overwrite a file from a byte on, counting from 1."""

    def patch(path, byte, data):
        with path.open("r+b") as file:
            file.seek(byte - 1)
            file.write(data)
        return path

    return patch


@pytest.fixture(scope="session")
def survey_of():
    return lambda source, **options: open_seismic(source, ReadOptions(**options))[0]


@pytest.fixture(scope="session")
def labels_of():
    return lambda source, labels, **options: open_labelled(source, labels, ReadOptions(**options))[
        0
    ][1]
