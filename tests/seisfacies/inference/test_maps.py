import numpy as np

from seisfacies.inference.maps import Maps
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.survey import Line


def test_the_next_lines_lie_apart_and_off_the_edge():
    maps = Maps(open_seismic(np.ones((40, 40, 2)), ReadOptions())[0], num_classes=2)
    maps.confidence[:] = 1
    for inline, confidence in {0: 0.1, 39: 0.1, 20: 0.25, 21: 0.3, 9: 0.5}.items():
        maps.confidence[inline] = confidence
    inlines = [found for found in maps.doubtful_lines() if found[0].direction == "inline"]
    assert inlines == [(Line("inline", 20), 0.25), (Line("inline", 9), 0.5)]
