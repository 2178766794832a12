"""The panel on which an interpreter judges a well tie."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from common.reports.figures import Figure
from seisfacies.reports.wells.overlay import lithology_at
from seisfacies.well_ties.synthetics import FINE, upsampled
from seisfacies.well_ties.tie import MAX_SHIFT, NEIGHBOURS, Tie

SYNTHETIC, AT_WELL, TOP = "#1f5fbf", "#c0392b", "#1a7f37"
REPEATS = 3
CLIP_RMS = 2.5  # The amplitude that reaches the next trace.
TOP_NAMES = 42  # As many fit down the panel.
ROCK_ROWS = 1200


class _Wiggles(NamedTuple):
    traces: list[np.ndarray]
    colours: list[str]
    shift: float = 0


def tie_figure(tie: Tie, rocks: Mapping[str, str]) -> Figure:
    """Logs, the synthetic and the seismic down the well; its correlations and wavelet beside."""
    own, beside = tie.seismic[NEIGHBOURS], ["k"] * NEIGHBOURS
    wiggles = {
        "Synthetic": _Wiggles([tie.synthetic] * REPEATS, [SYNTHETIC] * REPEATS),
        "Trace at\nthe well": _Wiggles([own] * REPEATS, [AT_WELL] * REPEATS),
    }
    if tie.verdict == "needs a shift":
        title = f"Shifted\n{tie.best_shift:+.0f} {tie.well.unit}"
        wiggles[title] = wiggles["Synthetic"]._replace(shift=tie.best_shift)
    wiggles["Traces beside it"] = _Wiggles([*tie.seismic], [*beside, AT_WELL, *beside])

    figure, margins = Figure((11, 6.4)), {"top": 0.92, "bottom": 0.12, "wspace": 0.06}
    figure.suptitle(tie.well.name, x=0.005, ha="left", weight="bold")
    widths = [1.5, 5, *(len(each.traces) + 1.4 for each in wiggles.values())]
    grid = margins | {"left": 0.115, "right": 0.625, "width_ratios": widths}
    tracks = figure.subplots(1, len(widths), sharey=True, gridspec_kw=grid)
    _show_lithology(tracks[0], tie, rocks)
    _show_depths(tracks[0], tie)
    tracks[1].plot(_with_gaps(tie, tie.impedance), _span(tie), "k", lw=0.6)
    _label(tracks[1], "Impedance", "km/s × g/cm³")
    for axes, (title, each) in zip(tracks[2:], wiggles.items(), strict=True):
        _show_wiggles(axes, tie, each)
        _label(axes, title, "")
    for axes in tracks[1:]:
        axes.tick_params(left=False)
    _show_tops(tracks, tie)
    side = figure.subplots(2, gridspec_kw=margins | {"left": 0.83, "right": 0.99, "hspace": 0.4})
    _show_correlations(side[0], tie)
    _show_wavelet(side[1], tie)
    return figure


def _show_depths(axes: Axes, tie: Tie) -> None:
    """The survey's axis, and the well's own depths to the left of it."""
    axes.set(ylim=(tie.z[-1], tie.z[0]), ylabel=tie.survey.geometry.vertical_label)
    ticks = MaxNLocator(8, steps=[1, 2, 5]).tick_values(*tie.well.md_at(tie.z[[0, -1]]))
    depths = np.compress(np.isfinite(tie.well.z_at(ticks)), ticks)
    # Its place is in widths of the narrow track.
    place = -0.06 / axes.get_position().width
    beside = axes.secondary_yaxis(place, ylabel=f"{'MD' if tie.well.has_md else 'TVDSS'} (m)")
    beside.set_yticks(tie.well.z_at(depths), [f"{depth:g}" for depth in depths])
    for each in axes, beside:
        each.tick_params(labelsize=8)
        each.yaxis.label.set(size=9)


def _span(tie: Tie) -> np.ndarray:
    return tie.survey.geometry.samples[tie.samples[0] : tie.samples[-1] + 1]


def _with_gaps(tie: Tie, values: np.ndarray) -> np.ndarray:
    """(..., point) values at every sample of the `_span`."""
    spread = np.full((*values.shape[:-1], len(_span(tie))), np.nan)
    spread[..., tie.samples - tie.samples[0]] = values
    return spread


def _show_wiggles(axes: Axes, tie: Tie, wiggles: _Wiggles) -> None:
    """Peaks are filled."""
    traces, colours, shift = np.array(wiggles.traces), wiggles.colours, wiggles.shift
    spread = _with_gaps(tie, traces / (CLIP_RMS * np.nanstd(traces)))
    is_gap = np.isnan(spread).repeat(FINE, axis=1)
    smooth = np.where(is_gap, np.nan, upsampled(np.nan_to_num(spread)))[:, ::2].clip(-1.5, 1.5)
    z = tie.z[0] + shift + np.arange(smooth.shape[1]) * 2 * tie.survey.geometry.interval / FINE
    for x, (trace, colour) in enumerate(zip(smooth, colours, strict=True)):
        axes.plot(x + trace, z, color=colour, lw=0.5)
        axes.fill_betweenx(z, x, x + trace.clip(0), color=colour, lw=0)
    axes.set(xlim=(-1.2, len(traces) + 0.2), xticks=[])


def _show_lithology(axes: Axes, tie: Tie, rocks: Mapping[str, str]) -> None:
    axes.set_xticks([])
    md = tie.well.md_at(np.linspace(tie.z[0], tie.z[-1], ROCK_ROWS))
    found = lithology_at(tie.well, md, names := [*rocks])
    if shown := [names[index] for index in np.unique(found[found >= 0])]:
        axes.imshow(
            np.ma.masked_less(found, 0)[:, None],
            ListedColormap([*rocks.values()]),
            aspect="auto",
            interpolation="nearest",
            vmin=-0.5,
            vmax=len(rocks) - 0.5,
            extent=(0, 1, tie.z[-1], tie.z[0]),
        )
        keys = [Patch(color=rocks[name]) for name in shown]
        axes.figure.legend(keys, shown, loc="lower left", ncols=8, fontsize=8, frameon=False)


def _show_tops(tracks: np.ndarray, tie: Tie) -> None:
    """Names are pushed apart, so that those of thin units can be read."""
    tops = [(float(tie.well.z_at(top.md)), top) for top in tie.well.tops]
    tops = [(z, top) for z, top in tops if tie.z[0] <= z <= tie.z[-1]]
    for axes in tracks:
        axes.hlines([z for z, _ in tops], 0, 1, TOP, lw=0.8, transform=axes.get_yaxis_transform())
    tops = tops[:: -(-len(tops) // TOP_NAMES) or 1]
    room = np.arange(len(tops)) * np.ptp(tie.z) / TOP_NAMES
    pushed = np.maximum.accumulate(np.array([z for z, _ in tops]) - room)
    places = np.minimum(pushed, tie.z[-1] - room.max(initial=0)) + room
    for (z, top), place in zip(tops, places, strict=True):
        name = top.name if len(top.name) <= 27 else f"{top.name[:26]}…"
        tracks[-1].annotate(
            name,
            (1, z),
            (1.06, place),
            xycoords=tracks[-1].get_yaxis_transform(),
            va="center",
            size=7.5,
            color=TOP,
            arrowprops={"arrowstyle": "-", "color": TOP, "lw": 0.5, "relpos": (0, 0.5)},
            annotation_clip=False,
        )


def _show_correlations(axes: Axes, tie: Tie) -> None:
    near, far = tie.chances
    chance = np.where(np.abs(tie.shifts) <= tie.tolerance, near, far)
    is_allowed = np.abs(tie.shifts) <= MAX_SHIFT[tie.well.unit]
    axes.fill_between(tie.shifts, -chance, chance, is_allowed, color="#dde2e7", lw=0)
    axes.axvline(0, color="k", lw=0.5)
    axes.plot(tie.shifts, tie.correlations, color=SYNTHETIC, lw=1)
    axes.plot(tie.best_shift, tie.best_correlation, "o", color=AT_WELL, ms=4)
    _label(axes, "Correlation; chance is grey", f"Shift down ({tie.well.unit})")


def _show_wavelet(axes: Axes, tie: Tie) -> None:
    lags = (np.arange(len(tie.wavelet)) - len(tie.wavelet) // 2) / FINE
    axes.axhline(0, color="k", lw=0.5)
    axes.plot(lags * tie.survey.geometry.interval, tie.polarity * tie.wavelet, SYNTHETIC, lw=1)
    _label(axes, "Wavelet", f"Lag ({tie.well.unit})")


def _label(axes: Axes, title: str, across: str) -> None:
    axes.set_title(title, size=9)
    axes.set_xlabel(across, size=8)
    axes.tick_params(labelsize=8)
