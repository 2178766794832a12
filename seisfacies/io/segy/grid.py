"""Where a SEG-Y file's traces lie, worked out from their headers."""

from dataclasses import dataclass

import numpy as np
from segyio import TraceField

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.records import Records
from seisfacies.io.segy.fields import COORDINATES, STANDARD, USUAL, line_bytes_of, scaled
from seisfacies.io.segy.samples import BY_NAME
from seisfacies.io.survey import span

DEAD_CODES = (2, 3)  # "Dead" and "dummy".
MAX_CELLS_PER_TRACE = 50
MIN_FILL = 0.1
ANY_GRID_CELLS = 1_000_000  # A grid this small costs nothing, however empty it is.
FLOAT_WORDS = 0x3F80_0000, 0x4C00_0000  # Floats from 1 to 30 million, when read as integers.
MAX_COORDINATE = 1e9
MAX_LINE_NUMBER = 100_000  # Map coordinates, which may run like a grid too, are larger.
GIVE_BYTES = "give --data.inline_byte and --data.crossline_byte"


class NoGrid(InputError):
    """The traces cover an area, but no usual bytes hold their line numbers."""


@dataclass(frozen=True)
class Grid:
    """A file's traces by inline and crossline.

    Attributes:
        traces: Each cell's trace number in the file, or -1.
        live: True where there is a trace that is not flagged as dead.
        line_bytes: Where the line numbers were found; None for a 2D line without any.
    """

    inlines: np.ndarray
    crosslines: np.ndarray
    traces: np.ndarray
    live: np.ndarray
    xy: np.ndarray | None
    line_bytes: tuple[int, int] | None


class Numbering:
    """The grid that one inline and one crossline number per trace would make."""

    def __init__(self, inlines: np.ndarray, crosslines: np.ndarray) -> None:
        self.numbers = inlines, crosslines
        distinct = [np.unique(numbers).astype(np.int64) for numbers in self.numbers]
        self.axes = [
            range(lines[0], lines[-1] + 1, np.gcd.reduce(np.diff(lines)) or 1) for lines in distinct
        ]
        self.size = len(self.axes[0]) * len(self.axes[1])
        self.fill = len(inlines) / self.size
        self.is_giant = self.size > max(ANY_GRID_CELLS, MAX_CELLS_PER_TRACE * len(inlines))
        self.is_area = min(map(len, distinct)) > 1
        # An arbitrary line, or a running count, brings a new number with almost every trace.
        counts = [len(lines) for lines in distinct]
        is_thin = self.fill < 0.25 and sum(counts) > len(inlines)
        self.is_path = self.is_area and (is_thin or len(inlines) in counts)

    def cells(self) -> np.ndarray:
        """Each trace's place in the flattened grid."""
        rows, columns = (
            (numbers.astype(np.int64) - axis.start) // axis.step
            for numbers, axis in zip(self.numbers, self.axes, strict=True)
        )
        return rows * len(self.axes[1]) + columns

    def is_unique(self) -> bool:
        return self.fill <= 1 and np.bincount(self.cells()).max() == 1

    def is_convincing(self) -> bool:
        """Whether chance header values are unlikely to have made this grid."""
        return self.fill > MIN_FILL and not self.is_path and self.is_unique()


def check_has_no_grid(traces: Records, count: int, byte_order: str, origin: str) -> None:
    """Refuse a file in which unusual fields run like line numbers, and name their bytes.

    Two fields run like a grid's if one steps exactly where the other starts again.
    """
    headers = traces.read(np.arange(min(count, 10_000)), "header")
    words = headers.view(byte_order + "i4").astype(np.int64)
    steps = np.diff(words * (np.abs(words).max(axis=0) < MAX_LINE_NUMBER), axis=0).T
    for fast, step in enumerate(steps if steps.size else []):
        restarts = step * np.sign(np.median(step)) < 0
        slow = np.flatnonzero(((steps != 0) == restarts).all(axis=1))
        if restarts.any() and len(slow):
            raise InputError(
                f"{origin}: ambiguous geometry. No usual header bytes hold a grid, but "
                f"{4 * slow[0] + 1} and {4 * fast + 1} may. To read it, {GIVE_BYTES}."
            )


def find_grid(headers: np.ndarray, options: ReadOptions, is_stack: bool, origin: str) -> Grid:
    """Place every trace. `is_stack` is the binary header's word that the data is stacked."""
    live = ~np.isin(headers[str(TraceField.TraceIdentificationCode)], DEAD_CODES)
    if not live.any():
        raise InputError(f"{origin}: every trace is flagged as dead in header byte 29.")
    line_bytes, numbering = _find_numbering(headers, options, is_stack, origin)
    inlines, crosslines = (np.arange(axis.start, axis.stop, axis.step) for axis in numbering.axes)
    traces = np.full((len(inlines), len(crosslines)), -1)
    traces.flat[numbering.cells()] = np.arange(len(headers))
    xy = _coordinates(headers, line_bytes, options)
    if xy is not None:
        xy = xy[traces]
        xy[traces < 0] = np.nan
    return Grid(inlines, crosslines, traces, live[traces] & (traces >= 0), xy, line_bytes)


def _find_numbering(
    headers: np.ndarray, options: ReadOptions, is_stack: bool, origin: str
) -> tuple[tuple[int, int] | None, Numbering]:
    def numbering_at(pair: tuple[int, int]) -> Numbering:
        return Numbering(*(_line_numbers(headers[str(byte)], options) for byte in pair))

    pair = line_bytes_of(options)
    _check_are_integers(headers, pair, options, origin)
    stated = numbering_at(pair)
    is_told = options.inline_byte is not None or options.crossline_byte is not None
    is_usable = not stated.is_giant and not stated.is_path and stated.is_unique()
    # Some programs put a running count in one standard field, and nothing in the other.
    if is_usable and (is_told or stated.is_area):
        return pair, stated
    offsets = headers[str(TraceField.offset)]
    # A stacked line has each CDP once. So has a lone gather, but its offsets run one way.
    has_own_cdps = len(np.unique(headers[str(TraceField.CDP)])) == len(headers)
    turns = np.diff(np.sign(np.diff(offsets)[np.diff(offsets) != 0])) != 0
    is_stack |= has_own_cdps and (turns.sum() > 2 or np.mean(np.diff(offsets) == 0) > 0.5)
    if offsets.min() != offsets.max() and not is_stack:
        raise InputError(
            f"{origin}: holds pre-stack gathers, with offsets from {span(offsets)}. Give a stacked "
            f"survey. If this is one, {GIVE_BYTES}."
        )
    if is_told and not stated.is_path:
        raise _unusable(stated, pair, origin)

    found = {usual: n for usual in USUAL if (n := numbering_at(usual)).is_convincing()}
    areas = {usual: n for usual, n in found.items() if n.is_area}
    # Gathers repeat their line numbers, and their shot and channel numbers can pass for a grid.
    is_repeated = stated.size > 1 and stated.fill > 1 and stated.is_area
    if areas and not is_repeated and not _runs_straight(headers, next(iter(areas)), options):
        _check_are_integers(headers, next(iter(areas)), options, origin)
        return _only_grid(areas, origin)
    if is_usable and stated.fill > MIN_FILL:
        return pair, stated
    # A 2D line may have its own number there, beside shotpoints that several traces share.
    if stated.size > 1 and not stated.is_path and (stated.is_area or not has_own_cdps):
        raise _unusable(stated, pair, origin)
    _check_is_a_line(headers, options, origin)
    for usual, numbering in found.items():
        if len(numbering.axes[0]) == 1 and numbering.axes[0].start:
            return usual, numbering
    ones = np.ones(len(headers), np.int32)
    by_cdp = Numbering(ones, headers[str(TraceField.CDP)])
    return None, by_cdp if by_cdp.is_convincing() else Numbering(ones, np.cumsum(ones))


def _runs_straight(headers: np.ndarray, pair: tuple[int, int], options: ReadOptions) -> bool:
    """Whether the traces go one way, as on a 2D line with several of them to each shot point."""
    xy = _coordinates(headers, pair, options)
    if xy is None or len(xy := xy[~np.isnan(xy[:, 0])]) < 3:
        return False
    moves = np.diff(xy, axis=0)
    lengths = np.hypot(*moves.T)
    return bool(lengths.all() and np.hypot(*moves.sum(axis=0)) > 0.8 * lengths.sum())


def _only_grid(
    found: dict[tuple[int, int], Numbering], origin: str
) -> tuple[tuple[int, int], Numbering]:
    (pair, numbering), *others = found.items()
    if any(not np.array_equal(other.numbers, numbering.numbers) for _, other in others):
        pairs = " and ".join(f"{inline}/{crossline}" for inline, crossline in found)
        raise InputError(
            f"{origin}: ambiguous geometry, as bytes {pairs} hold different grids. To choose, "
            f"{GIVE_BYTES}."
        )
    return pair, numbering


def _unusable(numbering: Numbering, pair: tuple[int, int], origin: str) -> InputError:
    inlines, crosslines = numbering.numbers
    cause = (
        f"a grid of {numbering.size:,} cells for {len(inlines):,} traces"
        if numbering.is_giant or numbering.is_unique()
        else "several traces at one position, as in pre-stack gathers"
    )
    return InputError(
        f"{origin}: bytes {pair[0]}/{pair[1]} give inlines {span(inlines)} and crosslines "
        f"{span(crosslines)}: {cause}. If the line numbers are elsewhere, {GIVE_BYTES}."
    )


def _check_is_a_line(headers: np.ndarray, options: ReadOptions, origin: str) -> None:
    """Refuse a 3D survey whose line numbers we did not find, and gathers without offsets."""
    cdps = headers[str(TraceField.CDP)]
    doubles_back = 1 < len(np.unique(cdps)) <= len(cdps) / 2
    xy = _coordinates(headers, None, options)
    if xy is not None and len(xy := xy[~np.isnan(xy[:, 0])]) > 2:
        moves = np.diff(xy, axis=0)
        lengths = np.hypot(*moves.T)
        reverses = np.sum(moves[1:] * moves[:-1], axis=1) < 0
        doubles_back |= bool(np.any(reverses & (lengths[1:] > 1.5 * np.percentile(lengths, 50))))
    if doubles_back:
        raise NoGrid(
            f"{origin}: ambiguous geometry. No usual header bytes hold a grid, and its traces do "
            f"not follow one line. Unless they are pre-stack gathers, {GIVE_BYTES}."
        )


def _coordinates(
    headers: np.ndarray, line_bytes: tuple[int, int] | None, options: ReadOptions
) -> np.ndarray | None:
    # Before revision 1, some programs had the two standard pairs the other way round.
    for pair in (*COORDINATES, STANDARD) if line_bytes == COORDINATES[0] else COORDINATES:
        stored = np.stack([_numbers(headers[str(b)], options.header_floats) for b in pair], axis=1)
        if (stored != stored[0]).any() and not set(pair) & set(line_bytes or ()):
            xy = scaled(stored, headers[str(TraceField.SourceGroupScalar)][:, None])
            unset = ~stored.any(axis=1)
            if unset.sum() > 1 or np.abs(xy).max() > 1e5:  # Else it is a local grid's origin.
                xy[unset] = np.nan
            if not (np.abs(xy) > MAX_COORDINATE).any():
                return xy
    return None


def _are_floats(words: np.ndarray) -> bool:
    sizes = words[words != 0].astype(np.int64) & 0x7FFF_FFFF
    return bool(len(sizes) and FLOAT_WORDS[0] <= sizes.min() and sizes.max() < FLOAT_WORDS[1])


def _numbers(words: np.ndarray, floats: str | None) -> np.ndarray:
    return BY_NAME[floats].decode(words.copy()) if floats and _are_floats(words) else words


def _line_numbers(words: np.ndarray, options: ReadOptions) -> np.ndarray:
    if _are_floats(words) and options.header_floats:
        return np.rint(_numbers(words, options.header_floats).clip(-1e9, 1e9)).astype(np.int32)
    # A 2-byte number fills the upper half of a 4-byte one, and the lower half never changes.
    lower = words.astype(np.int32) & 0xFFFF
    is_short = not lower.any() or (np.ptp(words) and not np.ptp(lower))
    return words.astype(np.int32) >> 16 if is_short else words


def _check_are_integers(
    headers: np.ndarray, pair: tuple[int, int], options: ReadOptions, origin: str
) -> None:
    fields = [headers[str(byte)] for byte in pair]
    if options.header_floats or not all(map(_are_floats, fields)):
        return
    whole = {
        kind: numbers[0]
        for kind in ("ieee", "ibm")
        if not ((numbers := np.array([_numbers(words, kind) for words in fields])) % 1).any()
    }
    if whole:
        choices = (f"{kind} for inlines {span(lines)}" for kind, lines in whole.items())
        raise InputError(
            f"{origin}: bytes {pair[0]}/{pair[1]} hold floats, not integers. Give "
            f"--data.header_floats {', or '.join(choices)}."
        )
