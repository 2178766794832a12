"""Picks from labelled lines of any kind, and the ties that a run keeps of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from common.classes import NO_CLASS
from seisfacies.data.lines import LabelledLine, evenly_spread
from seisfacies.inference.decoding import Tiers, boundaries
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.inference.surfaces.styles import find_style
from seisfacies.io.horizons.ties import Style, SurveyPicks, Ties, is_repeated, read_traces
from seisfacies.io.labels.painted.base import MAX_CLASSES
from seisfacies.io.survey import Survey
from seisfacies.networks.sizes import normalised
from seisfacies.trained import FaciesModel

STYLE_PICKS = 3000
STYLE_LINES = 16
SAME_PICK = 0.01  # In samples.

PickMaps = dict[Survey, np.ndarray]
"""(horizon, inline, crossline) sample positions: NaN where unpicked, and infinite where absent."""


def picks_of(model: FaciesModel, lines: Sequence[LabelledLine]) -> PickMaps:
    """The picks of the model's `boundary_names`. Where two painted units touch is a pick too."""
    return _picks_and_limits(model, lines)[0]


def tie(
    predictor: Predictor,
    lines: list[LabelledLine],
    parent: FaciesModel | None,
    styles: Sequence[Style] = (),
) -> PickMaps:
    """Give the predictor's model its `ties` to the picks on `lines`, and return those picks.

    Unless `styles` are given, they are found from the picks.
    """
    model = predictor.model
    if not (names := boundary_names(model)):
        return {}
    maps, limits = _picks_and_limits(model, lines)
    if parent:
        for survey, picks in maps.items():
            earlier = picks_of_parent(survey, model, parent)
            if survey in limits:  # New paint corrects an earlier pick.
                tops = earlier[: len(model.tiers) - 1]
                tops[_breaks(tops, limits[survey])] = np.nan
            _inherit(picks, earlier)
        for line in parent.ties.other_lines([*maps]) if parent.ties else []:
            maps[line] = picks_of_parent(line, model, parent)
        for survey in maps:
            _inherit_limits(limits, survey, model, parent)
    for survey, own in limits.items():
        own[:, _breaks(maps[survey], own).any(axis=0)] = np.nan
    if not styles:
        erodes = _erodes(predictor, evenly_spread(lines, STYLE_LINES), maps)
        styles = [replace(_style(maps, k), erodes=k in erodes) for k in range(len(names))]
    kept = ({each.name: SurveyPicks.on(each, own[each]) for each in own} for own in (maps, limits))
    model.ties = Ties([*styles], *kept)
    return maps


def picks_of_parent(survey: Survey, model: FaciesModel, parent: FaciesModel) -> np.ndarray:
    """The parent's picks on `survey`, for each of the model's horizons that has its name."""
    maps = _unpicked(len(boundary_names(model)), survey)
    if kept := parent.picks_on(survey):
        by_name = dict(zip(boundary_names(parent), kept.positions(survey.geometry), strict=True))
        for k, name in enumerate(boundary_names(model)):
            maps[k] = by_name.get(name, np.nan)
    return maps


def _picks_and_limits(
    model: FaciesModel, lines: Sequence[LabelledLine]
) -> tuple[PickMaps, PickMaps]:
    """Limits are as `Ties` has them, for the surveys that have any."""
    picks: PickMaps = {}
    limits: PickMaps = {}
    done: dict[Survey, np.ndarray] = {}
    for item in lines:
        if (survey := item.survey) not in picks:
            picks[survey] = _unpicked(len(boundary_names(model)), survey)
            done[survey] = np.zeros_like(survey.geometry.present)
        is_done = _on(done[survey], item)
        if (wanted := item.traces & ~is_done).any():
            is_done |= wanted
            own, allowed = (each[:, wanted] for each in _picks_along(model, item))
            _on(picks[survey], item)[:, wanted] = own
            if np.isfinite(allowed).any():
                if survey not in limits:
                    limits[survey] = _unpicked(len(allowed), survey)
                _on(limits[survey], item)[:, wanted] = allowed
    return picks, limits


def _unpicked(count: int, survey: Survey) -> np.ndarray:
    return np.full((count, *survey.geometry.shape[:2]), np.nan, np.float32)


def _picks_along(model: FaciesModel, item: LabelledLine) -> tuple[np.ndarray, np.ndarray]:
    """(horizon, trace) picks and limits. What a run wrote, and the user has not edited, is none."""
    names, tops = boundary_names(model), len(model.tiers) - 1
    picks = np.full((len(names), len(item.traces)), np.nan, np.float32)
    limits = np.full((2, tops, len(item.traces)), np.nan, np.float32)
    if item.labels.interpretation.painted:
        picks[:tops], limits[:] = _contacts(item.read([*model.classes])[1], model.tiers)
        is_predicted = _on(item.labels.predicted, item)
        picks[:, is_predicted] = limits[..., is_predicted] = np.nan
    for row, name in zip(picks, names, strict=True):
        if name in item.labels.picks:
            own = _on(item.labels.picks[name], item)
            np.copyto(row, own, where=~np.isnan(own))
    limits[:, ~np.isnan(picks[:tops])] = np.nan
    return picks, np.concatenate(limits)


def _breaks(picks: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Which picks of the units' tops lie outside the `limits`."""
    shallowest, deepest = np.split(limits, 2)
    picks = picks[: len(deepest)]
    first = np.ceil(np.where(np.isfinite(picks), picks, np.nan))
    return (first < shallowest) | (first > deepest + 1)


def _inherit_limits(
    limits: PickMaps, survey: Survey, model: FaciesModel, parent: FaciesModel
) -> None:
    """Keep the parent's limits on the traces that have no new ones."""
    kept = parent.ties and parent.ties.limits_on(survey)
    if kept and boundary_names(parent) == boundary_names(model):
        earlier = kept.positions(survey.geometry)
        new = limits.setdefault(survey, earlier)
        np.copyto(new, earlier, where=np.isnan(new).all(axis=0))


def _inherit(picks: np.ndarray, earlier: np.ndarray) -> None:
    """Keep a horizon's `earlier` picks, where the new ones only add to them."""
    for new, old in zip(picks, earlier, strict=True):
        if not is_repeated(old, ~np.isnan(new)):
            np.copyto(new, old, where=np.isnan(new))


def _on(maps: np.ndarray, item: LabelledLine) -> np.ndarray:
    """A view of (..., inline, crossline) maps along a line."""
    at = item.line.position
    return maps[..., at, :] if item.line.direction == "inline" else maps[..., at]


def _contacts(classes: np.ndarray, tiers: Tiers) -> tuple[np.ndarray, np.ndarray]:
    """(horizon, trace) picks, and (2, horizon, trace) limits, from (sample, trace) class indices.

    A horizon is picked where its tier begins right under a younger one. It is absent where an
    older tier begins there instead, or where the trace ends above it.
    """
    ages = np.full(MAX_CLASSES + 1, NO_CLASS, np.int8)  # The last serves NO_CLASS itself.
    for age, tier in enumerate(tiers):
        ages[list(tier)] = age
    ages, traces = ages[classes], np.arange(classes.shape[1])
    picks = np.full((len(tiers) - 1, len(traces)), np.nan, np.float32)
    limits = np.stack([picks, picks])
    for age, row in enumerate(picks, 1):
        is_above, is_beneath = (ages >= 0) & (ages < age), ages >= age
        first, last = is_beneath.argmax(0), len(ages) - 1 - is_above[::-1].argmax(0)
        touch = is_above.any(0) & is_beneath.any(0) & (last + 1 == first)
        row[touch] = np.where(ages[first, traces] == age, first - 0.5, np.inf)[touch]
        row[is_above[-1] & ~is_beneath.any(0)] = np.inf
        is_known = np.stack([is_above.any(0), is_beneath.any(0)])
        is_inverted = is_known.all(0) & (last >= first)
        limits[:, age - 1] = np.where(is_known & ~is_inverted, [last + 0.5, first - 0.5], np.nan)
    return picks, limits


def _style(maps: PickMaps, horizon: int) -> Style:
    step = sum(np.isfinite(picks[horizon]).sum() for picks in maps.values()) // STYLE_PICKS + 1
    traces: list[torch.Tensor] = []
    positions: list[float] = []
    for survey, picks in maps.items():
        rows, columns = (each[::step] for each in np.nonzero(np.isfinite(picks[horizon])))
        for run, amplitudes in read_traces(survey, rows, columns):
            traces.extend(normalised(amplitudes, survey.scale))
            positions.extend(picks[horizon, rows[run], columns[run]])
    if not traces:
        return Style()
    # Sections may differ in length.
    padded = torch.nn.utils.rnn.pad_sequence(traces, batch_first=True)
    return find_style(padded, torch.tensor(positions))


def _erodes(predictor: Predictor, lines: list[LabelledLine], maps: PickMaps) -> np.ndarray:
    """The horizons that go on, by their picks, where the network joins them to the next."""
    votes = np.zeros(len(predictor.model.tiers) - 1, int)
    for item in lines:
        logits = predictor.section(item.survey.channels(item.line), item.survey).logits
        guesses = boundaries(logits, predictor.model.tiers).cpu().numpy()
        is_picked = np.isfinite(_on(maps[item.survey], item)[: len(votes)]).astype(int)
        votes[:-1] += np.sum((is_picked[:-1] - is_picked[1:]) * (guesses[:-1] == guesses[1:]), 1)
    return np.flatnonzero(votes > 0)
