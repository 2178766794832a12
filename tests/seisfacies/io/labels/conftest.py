from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.io.labels.opening import NO_GRAPH, derive, interpret, open_labels
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.sources import Horizon, LabelSources, Points

SHAPE = 40, 100, 60


@pytest.fixture
def label(tmp_path):
    """Labels on a survey of `SHAPE`. A horizon is a list of (inline, crossline, Z)."""

    def label(horizons=(), masks=(), points=(), graph=None, legend=None, **options):
        options, sources = ReadOptions(**options), LabelSources("picks")
        for name, picks in dict(horizons).items():
            z, predicted = np.full(SHAPE[:2], np.nan), np.zeros(SHAPE[:2], bool)
            for inline, crossline, depth, *is_predicted in picks:
                z[inline, crossline], predicted[inline, crossline] = depth, any(is_predicted)
            sources.horizons.append(
                Horizon(name, np.where(np.isinf(z), np.nan, z), np.isinf(z), predicted)
            )
        for inline, mask in dict(masks).items():
            sources.masks.append(tmp_path / f"inline_{inline}_mask.png")
            Image.fromarray(np.uint8(mask)).save(sources.masks[-1])
        if points:
            cells, classes = np.array([p[:3] for p in points]), np.array([p[3] for p in points])
            sources.points.append(Points(Path("points.csv"), cells, classes))
        survey = open_seismic(np.random.default_rng(0).normal(size=SHAPE), options)[0]
        found = [open_labels(sources, survey, options)]
        graph = KnowledgeGraph.from_plain({"entities": graph}, "graph") if graph else NO_GRAPH
        return interpret(found, legend or derive(found, graph)[0])[0][1]

    return label
