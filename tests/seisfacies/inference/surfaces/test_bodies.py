import torch

from seisfacies.inference.surfaces.bodies import fit_lenses, guess_lens
from seisfacies.inference.surfaces.stacking import Guesses
from seisfacies.io.horizons.ties import Style

ACROSS = (torch.arange(100.0).expand(24, 100) - 40) / 15
TOP = torch.full((24, 100), 30.0)
BASE = TOP + 12 * (1 - ACROSS**2).clamp_min(0)


def test_the_likeliest_stretch_of_a_trace_is_the_body():
    chances = torch.zeros(2, 40)
    chances[0, 5], chances[0, 20:26], chances[1, 10:14] = 0.8, 0.9, 0.3
    positions, _, is_seen = guess_lens(chances)
    assert positions.T.tolist() == [[19.5, 25.5], [9.5, 13.5]]
    assert is_seen[0].tolist() == [True, False]


def test_a_channel_follows_its_base_and_ends_with_its_picks(image):
    is_seen = ACROSS.abs() < 0.85
    is_seen[5, 80] = True  # A speck.
    blunt = torch.stack([TOP, TOP + 10])
    guesses = Guesses(blunt, 0.5 + 0 * blunt, is_seen.expand_as(blunt), blunt < 0)
    picks = torch.full_like(blunt, torch.nan)
    picks[:, 12] = torch.stack([TOP, BASE]).where(BASE > TOP, torch.inf)[:, 12]
    found = fit_lenses(lambda: [image(BASE) - image(TOP)], guesses, picks, [Style()] * 2)
    assert torch.equal(found[:, 12], picks[:, 12])
    assert found[:, :, 60:].isinf().all()
    thickness = (found[1] - found[0]).nan_to_num()
    assert (thickness - (BASE - TOP))[:, 25:56].abs().mean() < 1.2
