import pytest

from common.reports.rocks import rock_colours


@pytest.mark.parametrize(
    ("name", "rock"),
    [
        ("Sandy shale", "shale"),
        ("Shaly_sand", "sandstone"),
        ("Dolomitic limestone", "limestone"),
        ("Silty clay", "claystone"),
        ("SST", "sandstone"),
        ("砂质泥岩", "shale"),
    ],
)
def test_a_class_takes_the_colour_of_its_noun(name, rock):
    assert rock_colours([name]) == rock_colours([rock])
