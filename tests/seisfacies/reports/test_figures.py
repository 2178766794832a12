import numpy as np
import pytest

from common.reports.figures import png
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.survey import Line
from seisfacies.reports.figures import (
    Picture,
    saliency_figure,
    section_figure,
    survey_figure,
)
from tests.seisfacies.io.conftest import open_labelled

LINE = Line("inline", 0)


@pytest.fixture(scope="module")
def survey(synthetic):
    return open_seismic(synthetic / "survey.sgy", ReadOptions(inlines=(101, 103)))[0]


def test_saliency_lies_at_its_own_line_numbers_with_time_down(survey):
    seismic, saliency = saliency_figure(survey, LINE, np.ones((64, 32)), share=0.5).axes
    assert (seismic.get_xlabel(), seismic.get_ylabel()) == ("Crossline", "Time (ms)")
    first = survey.geometry.crosslines[16]
    assert saliency.images[0].get_extent() == [first - 0.5, first + 31.5, 254, -2]


@pytest.mark.parametrize("count", [12, 25])
def test_each_class_has_its_own_colour_in_every_figure(count):
    classes = np.tile(np.arange(count)[:, None], 3)
    ((survey, labels),) = open_labelled(classes / 2, classes, ReadOptions())
    picture = Picture(survey, LINE, classes, np.ones(classes.shape))
    figures = survey_figure(survey, labels, LINE), section_figure(picture, ["$x^^$ 砂"] * count)
    inspected, predicted = (
        [patch.get_facecolor() for patch in figure.legends[0].get_patches()] for figure in figures
    )
    assert inspected == predicted
    assert len(set(predicted)) == count
    png(figures[1])  # As mathematics, the name would not parse.
