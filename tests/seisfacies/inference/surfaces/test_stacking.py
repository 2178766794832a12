from dataclasses import replace

import pytest
import torch

from seisfacies.inference.surfaces import stacking
from seisfacies.inference.surfaces.stacking import Guesses, fit_surfaces
from seisfacies.inference.surfaces.styles import find_style
from seisfacies.io.horizons.ties import Style

INLINE, CROSSLINE = torch.meshgrid(torch.arange(24.0), torch.arange(120.0), indexing="ij")
FOLD = 45 + 4 * torch.sin(CROSSLINE / 15) + 0.1 * INLINE


def fit(traces, guesses, picks=None, styles=None, is_seen=None, spread=0.5, limits=None):
    guesses = torch.stack(guesses)
    picks = torch.full_like(guesses, torch.nan) if picks is None else picks
    is_seen = torch.ones_like(guesses, dtype=torch.bool) if is_seen is None else is_seen
    styles = styles or [Style()] * len(guesses)
    guesses = Guesses(guesses, spread + 0 * guesses, is_seen, ~is_seen & (guesses > 0))
    return fit_surfaces(lambda: traces.split(7), guesses, picks, styles, limits)


@pytest.mark.parametrize("inlines", [24, 1])
def test_a_surface_follows_the_reflector_where_the_network_wavers(image, inlines):
    guess = FOLD + 1.5 * torch.sin(CROSSLINE / 2)
    (found,) = fit(image(FOLD)[:inlines], [guess[:inlines]]).positions
    assert (found - FOLD[:inlines]).abs().mean() < 0.25


def test_a_surface_climbs_a_dome_that_the_unsure_network_cuts_through(image):
    dome = 9 * torch.cos((CROSSLINE - 60).clamp(-40, 40) * torch.pi / 80) ** 2
    (found,) = fit(image(FOLD - dome), [FOLD], spread=0.5 + 4 * (dome > 0.1)).positions
    assert (found - (FOLD - dome)).abs().max() < 1.5


@pytest.mark.parametrize("throw", [8, 20])
def test_a_surface_breaks_at_a_fault_that_the_network_smears(image, throw):
    true = FOLD + throw * (CROSSLINE >= 60)
    guess = FOLD + throw * torch.sigmoid((CROSSLINE - 59.5) / 2)
    (found,) = fit(image(true), [guess], styles=[Style("peak")]).positions
    is_off = (found - true).abs() > 1
    assert is_off.sum(1).float().mean() < ((guess - true).abs() > 1).sum(1).float().mean() / 2


@pytest.mark.parametrize("stride", [1, 3])
def test_a_surface_holds_its_phase(image, stride):
    traces = image(FOLD * stride, 100 * stride, 9 * stride)
    (found,) = fit(traces, [(FOLD + 2) * stride], styles=[Style("peak", 0, stride)]).positions
    assert (found / stride - FOLD).abs().max() < 0.3


@pytest.mark.parametrize(("spread", "mends"), [(3, True), (0.3, False)])
def test_the_picks_waveform_mends_a_skipped_cycle_unless_the_network_is_sure(image, spread, mends):
    style = find_style(image(FOLD)[0], FOLD[0])
    (found,) = fit(image(FOLD), [FOLD - 6], styles=[replace(style, phase=None)], spread=spread)[0]
    assert ((found - FOLD).abs().median() < 1) == mends


@pytest.mark.parametrize(("spread", "goes_on"), [(4, True), (0.5, False)])
def test_on_a_line_a_horizon_goes_on_where_an_unsure_network_loses_it(image, spread, goes_on):
    line, is_seen = FOLD[:1], CROSSLINE[:1] >= 8
    found = fit(image(line), [line.where(is_seen, -1)], is_seen=is_seen[None], spread=spread)
    assert found.exists.all() == goes_on
    assert (found.positions - line)[found.exists].abs().max() < 1


def test_beside_a_correction_off_the_phase_a_surface_is_smooth(image):
    picks = torch.full((1, *FOLD.shape), torch.nan)
    picks[0, 10, 10:60] = FOLD[10, 10:60] + 7
    (found,) = fit(image(FOLD), [FOLD], picks, [Style("peak")]).positions
    assert (found - FOLD)[4:17, 20:50].diff(dim=0).abs().max() < 1


def test_a_surface_keeps_within_its_limits_and_is_not_drawn_to_them(image):
    limits = torch.full((2, *FOLD.shape), torch.nan)
    limits[0, 10, :20], limits[1, 10, 100:] = FOLD[10, :20] + 6, FOLD[10, 100:] + 6
    (found,) = fit(image(FOLD), [FOLD], limits=limits).positions
    assert (found - FOLD)[9:12, :18].min() > 5
    assert (found - FOLD)[:, 100:].abs().max() < 0.3


def test_a_correction_holds_and_stays_local(image):
    picks = torch.full((1, *FOLD.shape), torch.nan)
    picks[0, 10, 10:30] = FOLD[10, 10:30] + 10
    (plain,), (found,) = (fit(image(FOLD), [FOLD], each).positions for each in (None, picks))
    torch.testing.assert_close(found[10, 10:30], picks[0, 10, 10:30])
    assert (found - plain)[[9, 11], 12:28].min() > 8
    assert (found - plain)[:, 80:].abs().max() < 0.1


def test_a_pick_pushes_the_horizon_beneath_out_of_its_way(image):
    picks = torch.full((2, *FOLD.shape), torch.nan)
    picks[0, 10, 10:30] = FOLD[10, 10:30] + 10
    found = fit(image(FOLD), [FOLD, FOLD + 5], picks)
    assert (found.positions[0] <= found.positions[1]).all()
    torch.testing.assert_close(found.positions[0, 10, 10:30], picks[0, 10, 10:30])
    assert found.exists[0, 10, 10:30].all()


@pytest.mark.parametrize("erodes", [False, True])
def test_of_two_horizons_that_meet_only_one_goes_on(image, erodes):
    lower = FOLD + (60 - CROSSLINE).clamp_min(0) / 3
    found = fit(image(FOLD), [FOLD, lower], styles=[Style(erodes=erodes), Style()])
    assert found.exists[:, :, :50].all()
    assert found.exists[:, 0, 100].tolist() == [erodes, not erodes]
    assert (found.positions[0, :, 70:] == found.positions[1, :, 70:]).all()


def test_a_horizon_has_no_point_where_it_is_absent_or_outside_the_data(image):
    picks = torch.full((2, *FOLD.shape), torch.nan)
    picks[0, :, 100:] = torch.inf
    is_seen = torch.stack([CROSSLINE >= 0, CROSSLINE >= 20])
    found = fit(image(FOLD), [FOLD, FOLD + 17], picks, is_seen=is_seen)
    assert found.exists[:, 5, [10, 50, 110]].tolist() == [[True, True, False], [False, True, True]]
    assert (found.positions[0, :, 100:] == found.positions[1, :, 100:]).all()


def test_horizons_that_do_not_fit_in_memory_together_come_out_the_same(image, monkeypatch):
    together = fit(image(FOLD), [FOLD, FOLD + 17]).positions
    monkeypatch.setattr(stacking, "SLAB_BYTES", 1)
    assert torch.equal(fit(image(FOLD), [FOLD, FOLD + 17]).positions, together)
