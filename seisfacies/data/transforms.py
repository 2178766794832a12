"""Random but plausible changes to a batch of sections, made on the batch's own device."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F


@dataclass(frozen=True)
class Augmentation:
    """The greatest strength of each change. Half of the sections are also flipped.

    Attributes:
        noise: Gaussian noise, relative to each channel's RMS.
        rotation: In degrees.
        zoom: The logarithm of the change in trace spacing.
        thickness: The logarithm of the change in thickness, which varies smoothly.
        fold: Smooth vertical displacement, in samples.
        shift: Vertical displacement, relative to the section's height.
        gain: The logarithm of the change in amplitude, which varies smoothly. It is the same in
            all wiggles, which keeps their ratios, and leaves impedance and the like alone.
        blanking: The share of patches whose amplitudes are wiped, but not their labels. The
            network must then carry a unit across from its surroundings.
    """

    noise: float
    rotation: float
    zoom: float = 0
    thickness: float = 0
    fold: float = 0
    shift: float = 0
    gain: float = 0
    blanking: float = 0

    def source_traces(self, traces: int) -> int:
        """How wide a crop must be to fill `traces` after the changes."""
        return 2 * math.ceil(traces * math.exp(self.zoom) / 2)

    def __call__(
        self,
        amplitudes: Tensor,
        bits: Tensor,
        traces: int,
        seed: int,
        wiggles: Sequence[bool] = (True,),
    ) -> tuple[Tensor, Tensor]:
        """Deform (batch, channel, sample, trace) amplitudes and packed label sets alike."""
        random = _Random(len(amplitudes), amplitudes.device, seed)
        size = amplitudes.shape[2], traces
        grid = self._grid(random, size, amplitudes.shape[3])
        # Outside the section, sampling gives 0: no signal, and no label.
        amplitudes = F.grid_sample(amplitudes, grid, align_corners=False)
        bits = F.grid_sample(bits.float(), grid, "nearest", align_corners=False).to(torch.uint8)
        gain = (self.gain * (random.uniform() + random.uniform(6, 3))).exp()
        noise = self.noise * random.uniform().abs() * random.normal(*size)
        patches = random.uniform(size[0] // 32, 1 + size[1] // 65).abs()
        kept = _resized(
            (patches >= self.blanking * random.uniform().abs()).float(), size, "nearest"
        )
        gained = kept * _resized(gain, size)
        for index, is_wiggle in enumerate(wiggles):
            if index:
                noise = self.noise * random.uniform().abs() * random.normal(*size)
            amplitudes[:, index].mul_(gained if is_wiggle else kept).add_(noise)
        return amplitudes, bits

    def _grid(self, random: "_Random", size: tuple[int, int], source_traces: int) -> Tensor:
        """Where each output sample comes from, as `grid_sample` takes it."""
        samples, traces = size
        coarse = samples, traces // 8  # The deformation is smooth, so few columns describe it.
        across = torch.linspace(-0.5, 0.5, coarse[1], device=random.device) * (traces - 1)
        across = across * (self.zoom * random.uniform()).exp() * random.uniform().sign()

        strain = 0.7 * _resized(random.normal(7, 3), coarse, "bicubic") + 0.5 * random.uniform()
        thickness = (self.thickness * strain).exp()
        down = thickness.cumsum(dim=1) - (samples + 1) / 2
        # Let the top, the base or anything between stay in place, on average.
        excess = (thickness - 1).sum(dim=1, keepdim=True).mean(dim=2, keepdim=True)
        down = down - excess * random.uniform().abs()
        down = down + self.shift * samples * random.uniform()
        down = down + self.fold * _resized(random.uniform(2, 4), coarse, "bicubic")

        angle = math.radians(self.rotation) * random.uniform()
        x = (across * angle.cos() - down * angle.sin()) * (2 / source_traces)
        y = (across * angle.sin() + down * angle.cos()) * (2 / samples)
        grid = F.interpolate(torch.stack([x, y], dim=1), size, mode="bilinear", align_corners=True)
        return grid.permute(0, 2, 3, 1)


AUGMENTATIONS = {
    "paper": Augmentation(noise=0.15, rotation=10),
    "geological": Augmentation(
        noise=0.15,
        rotation=2,
        zoom=0.3,
        thickness=0.15,
        fold=6,
        shift=0.04,
        gain=0.3,
        blanking=0.5,
    ),
}


class _Random:
    """Draws (batch, rows, columns) values from its own generator."""

    def __init__(self, batch: int, device: torch.device, seed: int) -> None:
        self.batch = batch
        self.device = device
        self.generator = torch.Generator(device).manual_seed(seed)

    def uniform(self, rows: int = 1, columns: int = 1) -> Tensor:
        return self._empty(rows, columns).uniform_(-1, 1, generator=self.generator)

    def normal(self, rows: int, columns: int) -> Tensor:
        return self._empty(rows, columns).normal_(generator=self.generator)

    def _empty(self, rows: int, columns: int) -> Tensor:
        return torch.empty(self.batch, rows, columns, device=self.device)


def _resized(fields: Tensor, size: tuple[int, int], mode: str = "bilinear") -> Tensor:
    return F.interpolate(fields[:, None], size, mode=mode, align_corners=mode != "nearest" or None)[
        :, 0
    ]
