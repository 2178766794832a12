"""Copy a user's labels among the picks, so that they can be changed while the originals are not."""

import io
import logging

import numpy as np

from common.errors import InputError
from seisfacies.graph.legend import name_classes
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.labels.painted.base import BLANK, Painted
from seisfacies.io.labels.painted.cube import LabelCube
from seisfacies.io.labels.painted.pixels import save_mask
from seisfacies.io.labels.painted.points import ClassifiedPoints
from seisfacies.viewer.picking.files import save
from seisfacies.viewer.picking.picks import HorizonEdit, Paint, PaintEdit, Picks, own_positions

MAX_MASKS = 100

log = logging.getLogger(__name__)


def import_labels(labels: Interpretation, picks: Picks, earlier: Picks) -> None:
    """Add `labels`, which cover the whole grid, to the `picks`.

    `earlier` remembers what was imported before. Where the picks differ from that, the user has
    edited them in the viewer, and the edit stays.
    """
    for name, horizon in labels.horizons.items():
        new, old, own = own_positions(horizon), earlier.horizon(name), picks.horizon(name)
        is_unedited = np.isclose(own, old, rtol=0, atol=0.01, equal_nan=True)
        cells = np.flatnonzero(~np.isnan(new) & is_unedited)
        for target in picks, earlier:
            target.apply(HorizonEdit(name, cells, new[cells]))
    for layer in labels.painted:
        if isinstance(layer, ClassifiedPoints):
            paint = {
                place: name
                for place, name in _paint(layer).items()
                if picks.class_at(*place) == earlier.class_at(*place)
            }
            for target in picks, earlier:
                target.apply(PaintEdit(paint))
        elif labels.is_prediction and isinstance(layer, LabelCube):
            log.warning("%s is a run's own output. To see that, give --run.", labels.origin)
        else:
            _save_masks(layer, picks, labels.origin)


def _paint(layer: Painted) -> Paint:
    grid = np.arange(layer.coverage.size).reshape(layer.coverage.shape)
    names = np.array(layer.labels, str)
    paint: Paint = {}
    for line in layer.lines:
        section = layer.section(line)
        samples, traces = np.nonzero(section >= 0)
        places = zip(grid[line.slices].ravel()[traces].tolist(), samples.tolist(), strict=True)
        paint.update(zip(places, names[section[samples, traces]].tolist(), strict=True))
    return paint


def _save_masks(layer: Painted, picks: Picks, origin: object) -> None:
    lines = layer.lines[:: -(-len(layer.lines) // MAX_MASKS) or 1]
    if len(lines) < len(layer.lines):
        log.warning("The viewer takes %d of the %d labelled lines.", len(lines), len(layer.lines))
    classes = name_classes(layer.labels, {})
    by_name = {name: value for value, name in classes.items()}
    values = np.array([*(by_name.get(str(label), label) for label in layer.labels), BLANK])
    if (values != values.astype(np.uint16)).any():
        raise InputError(
            f"{origin}: the viewer takes class values from 0 to 65,534. Renumber them."
        )
    values = values.astype(np.uint8 if values.max() <= BLANK else np.uint16)
    for line in lines:
        content = io.BytesIO()
        save_mask(content, values[layer.section(line)], classes, layer.colours)
        name = f"{line.direction}_{layer.geometry.number(line)}_mask.png"
        save(picks.folder / name, content.getvalue())
