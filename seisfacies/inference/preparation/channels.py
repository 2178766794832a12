"""`--from_run` with other attributes than the run had."""

import logging

import torch

from common.training.weights import inherit_weights
from seisfacies.io.attributes.matching import counterparts, profiles_of
from seisfacies.io.reading import open_seismic
from seisfacies.settings import DataSettings
from seisfacies.trained import FaciesModel

log = logging.getLogger(__name__)


def adopt_attributes(model: FaciesModel, data: DataSettings) -> bool:
    """Make `model` take the attributes of `data`, in place. Returns whether it had just those.

    One that it knows keeps its weights and its scale. A new one starts with weights of 0, so the
    model answers as before until it has learned to use it.
    """
    given = []
    if data.attributes and data.seismic is not None and not data.dataset:
        given = profiles_of(open_seismic(data.seismic, data)[0])
    known, places = model.attributes, counterparts(model.attributes, given)
    model.attributes = [
        own if place is None else own.scaled_as(known[place])
        for own, place in zip(given, places, strict=True)
    ]
    if places == [*range(len(known))]:
        return True
    if lost := [each.name for place, each in enumerate(known) if place not in places]:
        log.warning("--from_run used %s, which this run does without.", ", ".join(lost))
    if new := [own.name for own, place in zip(given, places, strict=True) if place is None]:
        log.info("New to --from_run: %s.", ", ".join(new))
    old = model.segmenter
    columns = [0, *(old.channels if place is None else 1 + place for place in places)]
    weights = old.state_dict()
    first = next(
        (key for key, each in weights.items() if each.shape[1:-2] == (old.channels,)), None
    )
    if first:
        padded = torch.cat([weights[first], torch.zeros_like(weights[first][:, :1])], dim=1)
        weights[first] = padded[:, columns]
    model.segmenter = FaciesModel.from_plain(model.to_plain(), old.settings).segmenter
    inherit_weights(model.segmenter, weights)
    return False
