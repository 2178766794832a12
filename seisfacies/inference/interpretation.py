"""A survey's horizons, and the facies between them.

The network is run once over a block. Its boundaries become surfaces, and its logits are then read
a second time to fill the units between those surfaces.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from common.classes import NO_CLASS
from seisfacies.inference.blocks import Block, Logits, weighted_mean
from seisfacies.inference.decoding import boundaries, class_top, classes_between, spreads
from seisfacies.inference.predictor import Predictor, confidence_of
from seisfacies.inference.surfaces.bodies import fit_lenses, guess_lens
from seisfacies.inference.surfaces.fitting import CELL_TRACES
from seisfacies.inference.surfaces.grids import nearness
from seisfacies.inference.surfaces.names import (
    NamedHorizon,
    boundary_names,
    horizons_of,
    picked_bodies,
)
from seisfacies.inference.surfaces.paint import add_strokes, stretches_on
from seisfacies.inference.surfaces.stacking import Amplitudes, Guesses, as_decoded, fit_surfaces
from seisfacies.io.horizons.ties import SurveyPicks
from seisfacies.io.survey import Line, Survey
from seisfacies.networks.sizes import normalised
from seisfacies.trained import FaciesModel

# A point's confidence is the chance that the horizon lies within this many samples of it.
CONFIDENCE_REACH = 2
# A horizon that holds a phase is right if the network is within this many strides of the event.
PHASE_REACH = 3
# Within this many traces, a pick adds to the confidence of its horizon.
CERTAIN_TRACES = 6
CERTAIN = 1e4  # A logit that a pick adds.
# A boundary this near the edge of the data is taken to lie beyond it.
EDGE_SAMPLES = 2


class Interpreted(NamedTuple):
    """The results on some traces. Positions are fractional samples.

    Attributes:
        classes: (..., sample) class indices, NO_CLASS where there is no data.
        confidence: (..., sample), the probability of that class.
        boundaries: (boundary, ...) positions of its `boundary_names`; NaN outside the data.
        horizons: (horizon, ...) positions of `horizons_of` the model; NaN where there is no point.
        horizon_confidence: (horizon, ...), 1 at a pick.
        is_picked: (horizon, ...), true at a pick.
    """

    classes: Tensor
    confidence: Tensor
    boundaries: Tensor
    horizons: Tensor
    horizon_confidence: Tensor
    is_picked: Tensor

    def within(self, window: slice) -> "Interpreted":
        """The results in a window of the samples, counted from its top."""
        classes = self.classes[..., window]
        boundaries, horizons = (
            (each - window.start).where(
                (each > window.start) & (each <= window.stop - 1), torch.nan
            )
            for each in (self.boundaries, self.horizons)
        )
        return Interpreted(classes, self.confidence[..., window], boundaries, horizons, *self[4:])


class _Fitted(NamedTuple):
    """(boundary, inline, crossline) maps: the units' `Surfaces`, and two more.

    Attributes:
        lenses: Each body's top and base. Infinite outside it, and NaN where the facies decide.
        nearness: For all boundaries, 1 at a pick, and falling to 0 around it.
    """

    positions: Tensor
    exists: Tensor
    lenses: Tensor
    nearness: Tensor

    def at(self, inlines: slice, crosslines: slice) -> "_Fitted":
        return _Fitted(*(each[:, inlines, crosslines] for each in self))


def interpret_block(
    predictor: Predictor, survey: Survey, block: Block, wanted: Block, picks: SurveyPicks | None
) -> Iterator[tuple[Block, Interpreted]]:
    """The `wanted` part of one of the survey's blocks, a few inlines at a time.

    Surfaces are fitted on the whole block, so the results do not depend on how much is wanted.
    """
    model, strokes = predictor.model, stretches_on(predictor.model, survey)

    def read_missing(part: Block) -> np.ndarray:
        return survey.missing_in(survey.read(*part.slices))

    if not model.ties:
        for part, logits in predictor.fuse(survey, block, wanted):
            yield part, _interpreted(model, *_fine(logits, read_missing(part), strokes, part))
        return
    # It is needed twice, and a bit for each sample is cheaper than a second reading.
    kept_bits = cache(lambda part: np.packbits(read_missing(part), axis=-1))

    def missing_on(part: Block) -> np.ndarray:
        return np.unpackbits(kept_bits(part), axis=-1, count=survey.geometry.shape[2]).view(bool)

    grown = block.grown(predictor.margin, survey.geometry)
    area = Block(*(range(side.start // CELL_TRACES * CELL_TRACES, side.stop) for side in grown))
    passes, parts = predictor.sparse_passes(survey, area), predictor.parts(survey, area, area)
    pieces = (_guesses(model, weighted_mean(passes, p), missing_on(p)) for p in parts)
    guesses = Guesses(*(torch.cat(each, dim=1) for each in zip(*pieces, strict=True)))

    def amplitudes() -> Iterator[Tensor]:
        return (normalised(survey.read(*part.slices), survey.scale) for part in parts)

    fitted = _fit(model, amplitudes, guesses, survey, area.slices, picks)
    for part in predictor.parts(survey, wanted, area):
        fine = _fine(weighted_mean(passes, part), missing_on(part), strokes, part)
        yield part, _interpreted(model, *fine, fitted.at(*part.slices_in(area)))


def interpret_line(
    predictor: Predictor, survey: Survey, line: Line, picks: SurveyPicks | None
) -> Interpreted:
    """One line alone, as if it were a 2D survey. The results have one inline."""
    model, channels = predictor.model, survey.channels(line).mT[:, None]
    traces = channels[0]
    logits, missing = predictor.lines(channels, survey), survey.missing_in(traces)
    fitted, strokes = None, stretches_on(model, survey)
    if model.ties:
        amplitudes, guesses = [normalised(traces, survey.scale)], _guesses(model, logits, missing)
        fitted = _fit(model, lambda: amplitudes, guesses, survey, line.slices, picks)
    if line.direction == "crossline":
        strokes[:, :2] = strokes[:, [1, 0]]
    part = Block(range(line.position, line.position + 1), range(traces.shape[1]))
    return _interpreted(model, *_fine(logits, missing, strokes, part), fitted)


def boundaries_on(predictor: Predictor, survey: Survey, lines: Iterable[Line]) -> np.ndarray:
    """(boundary, inline, crossline) positions on some lines, each interpreted alone."""
    return boundaries_and_confidence_on(predictor, survey, lines)[0]


def boundaries_and_confidence_on(
    predictor: Predictor, survey: Survey, lines: Iterable[Line]
) -> np.ndarray:
    """The `boundaries_on` some lines, and their confidence, which is NaN where one has ended."""
    model, picks = predictor.model, predictor.model.guides_on(survey)
    maps = torch.full((2, len(boundary_names(model)), *survey.geometry.shape[:2]), torch.nan)
    for line in dict.fromkeys(lines):
        found = interpret_line(predictor, survey, line, picks)
        positions, confidence = maps[:, :, *line.slices]
        positions.copy_(found.boundaries.view_as(positions))
        chances = found.horizon_confidence.where(found.horizons.isfinite(), torch.nan)
        for horizon, chance in zip(horizons_of(model), chances, strict=True):
            if (k := horizon.boundary) is not None:
                confidence[k] = chance.view_as(confidence[k])
    return maps.numpy()


def _fit(
    model: FaciesModel,
    amplitudes: Amplitudes,
    guesses: Guesses,
    survey: Survey,
    slices: tuple[slice, slice],
    kept: SurveyPicks | None,
) -> _Fitted:
    """The surfaces on these `slices` of `survey`, in the shape of the `guesses`."""
    assert model.ties
    shape, styles, tops = guesses.positions.shape[1:], model.ties.styles, len(model.tiers) - 1

    def placed(picks: SurveyPicks) -> Tensor:
        return torch.from_numpy(picks.positions(survey.geometry, *slices)).view(-1, *shape)

    picks = placed(kept) if kept else torch.full((len(boundary_names(model)), *shape), torch.nan)
    limits = placed(paint) if (paint := model.ties.limits_on(survey)) else None
    of_tops, of_bodies = (
        Guesses(*(each[rows] for each in guesses)) for rows in np.s_[:tops, tops:]
    )
    surfaces = fit_surfaces(amplitudes, of_tops, picks[:tops], styles[:tops], limits)
    near = nearness(picks.isfinite().float(), CERTAIN_TRACES)
    if rows := [row for pair in picked_bodies(model).values() for row in pair]:
        picks[rows] = fit_lenses(amplitudes, of_bodies, picks[rows], [styles[k] for k in rows])
    return _Fitted(*surfaces, picks[tops:], near)


def _unfitted(model: FaciesModel, logits: Tensor) -> _Fitted:
    positions, exists = as_decoded(boundaries(logits, model.tiers))
    near = torch.zeros(len(boundary_names(model)), *logits.shape[1:-1])
    return _Fitted(positions, exists, near[len(positions) :] + torch.nan, near)


def _guesses(model: FaciesModel, logits: Logits, is_missing: np.ndarray) -> Guesses:
    """The network's boundaries, and the picked bodies', found at its own coarse samples."""
    missing, cells = torch.from_numpy(is_missing), logits.values.shape[-1]
    cell = logits.samples / cells
    centres = ((torch.arange(cells) + 0.5) * cell).long()
    centres = centres[centres < missing.shape[-1]]
    values = logits.values[..., : len(centres)]
    is_blank = torch.from_numpy(is_missing.take(centres, axis=-1)).to(values.device)
    values = values * (~is_blank).float()
    guesses = (boundaries(values, model.tiers).cpu() + 0.5) * cell - 0.5
    # What lies at the very edge of the record is put beyond it, so that it leaves no sliver.
    last = missing.shape[-1] - 1
    guesses = guesses.where(guesses > EDGE_SAMPLES - 1, -1)
    guesses = guesses.where(guesses <= last + 1 - EDGE_SAMPLES, last + 1)
    spread = cell * spreads(values, is_blank, model.tiers).cpu()
    found = [Guesses(guesses, spread, _is_live(missing, guesses, EDGE_SAMPLES), guesses > last)]
    for index in picked_bodies(model):
        chances = values.softmax(0)[index].masked_fill_(is_blank, 0)
        lens, spread, is_seen = (each.cpu() for each in guess_lens(chances))
        found.append(Guesses((lens + 0.5) * cell - 0.5, cell * spread, is_seen, ~is_seen))
    return Guesses(*map(torch.cat, zip(*found, strict=True)))


def _fine(
    coarse: Logits, is_missing: np.ndarray, strokes: np.ndarray, part: Block
) -> tuple[Tensor, Tensor]:
    logits, missing = coarse.fine(is_missing)
    add_strokes(logits, strokes, part)
    return logits, missing


def _interpreted(
    model: FaciesModel, logits: Tensor, missing: Tensor, fitted: _Fitted | None = None
) -> Interpreted:
    fitted = fitted or _unfitted(model, logits)
    positions, exists, lenses, near = (each.to(logits.device) for each in fitted)
    is_picked = near == 1
    classes = classes_between(_with_lenses(model, logits, lenses), positions, model.tiers)
    confidence = confidence_of(logits, classes, missing)
    classes.masked_fill_(missing, NO_CLASS)
    if model.ties:  # The edge of a mute looks like a reflector.
        exists = exists & (is_picked[: len(exists)] | _is_live(missing, positions, EDGE_SAMPLES))
    if model.bodies:  # A horizon does not run through salt or a channel.
        is_outside = ~torch.isin(classes, classes.new_tensor(model.bodies))
        exists = exists & (is_picked[: len(exists)] | ~_is_live(is_outside, positions, 1))

    positions = torch.cat([positions, lenses])
    positions = positions.where(_is_live(missing, positions.nan_to_num(-1, -1), 1), torch.nan)
    named = horizons_of(model)
    horizons = logits.new_empty(len(named), *classes.shape[:-1])
    chances, picked = torch.empty_like(horizons), torch.zeros_like(horizons, dtype=torch.bool)
    for row, horizon in enumerate(named):
        if (k := horizon.boundary) is None:
            horizons[row] = _from_facies(logits, classes, horizon)
        elif horizon.is_fitted:
            horizons[row], picked[row] = positions[k].where(exists[k], torch.nan), is_picked[k]
        else:
            is_known = ~lenses[k - len(exists)].isnan()
            positions[k] = positions[k].where(is_known, _from_facies(logits, classes, horizon))
            horizons[row], picked[row] = positions[k], is_picked[k]
        chance = _chance(model, logits, horizons[row], horizon)
        chances[row] = chance if k is None else chance + (1 - chance) * near[k]
    results = classes, confidence, positions, horizons, chances, picked
    return Interpreted(*(each.cpu() for each in results))


def _with_lenses(model: FaciesModel, logits: Tensor, lenses: Tensor) -> Tensor:
    """Logits that put each body between its picked top and base, and nowhere if it is absent."""
    if lenses.isnan().all():
        return logits
    logits, samples = logits.clone(), torch.arange(logits.shape[-1], device=logits.device)
    for index, (top, base) in zip(model.bodies, lenses[..., None].split(2), strict=True):
        is_inside = (samples >= top.fmin(base - 1)) & (samples < base.fmax(top + 1))
        is_outside = (samples < top) | (samples >= base) | base.isinf()
        logits[index] += CERTAIN * (is_inside.float() - 2 * is_outside)
    return logits


def _from_facies(logits: Tensor, classes: Tensor, horizon: NamedHorizon) -> Tensor:
    """The shallowest top of a class, or its deepest base."""
    if not horizon.is_base:
        return class_top(logits, classes, horizon.members[0])
    return classes.shape[-1] - 1 - class_top(logits.flip(-1), classes.flip(-1), horizon.members[0])


def _is_live(missing: Tensor, positions: Tensor, reach: int) -> Tensor:
    """Whether there is data `reach` samples above, and as many below, each of the `positions`."""
    sides = (positions.ceil()[..., None] + positions.new_tensor([-reach, reach - 1])).long()
    inside = sides.clamp(0, missing.shape[-1] - 1)
    is_missing = missing.expand(len(sides), *missing.shape).gather(-1, inside)
    return ((sides == inside) & ~is_missing).all(-1)


def _chance(model: FaciesModel, logits: Tensor, positions: Tensor, horizon: NamedHorizon) -> Tensor:
    """How much likelier the classes beneath a top become, from above each point to below it."""
    reach = CONFIDENCE_REACH
    if (
        model.ties
        and horizon.is_fitted
        and (style := model.ties.styles[horizon.boundary or 0]).phase
    ):
        reach = PHASE_REACH * style.stride
    at = positions.nan_to_num()[..., None] + positions.new_tensor([-reach, reach])
    at = at.clamp(0, logits.shape[-1] - 1)
    above, below = (each.long().expand(len(logits), *at.shape) for each in (at.floor(), at.ceil()))
    near = logits.gather(-1, above).lerp(logits.gather(-1, below), at.frac())
    gain = near.softmax(0)[horizon.members].sum(0).diff(dim=-1)[..., 0]
    chance = (-gain if horizon.is_base else gain).clamp_min(0)
    return model.reliability.get(horizon.name, 1) * chance
