import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import InputError


def plane(x, y):
    return 500 + 0.1 * (x - 600_500) - 0.3 * (y - 6_000_250)


def irap(degrees=0, step=40):
    i, j = np.meshgrid(step * np.arange(-8, 9), 30 * np.arange(-10, 11))
    places = 600_550 + 6_000_300j + (i + 1j * j) * np.exp(1j * np.radians(degrees))
    x, y, z = places[0, 0].real, places[0, 0].imag, plane(places.real, places.imag)
    header = (
        f"-996 21 {step} 30\n{x} {x + 640} {y} {y + 600}\n17 {degrees} {x} {y}\n0 0 0 0 0 0 0\n"
    )
    return header + " ".join(f"{value:.4f}" for value in z.ravel())


def zmap(sign=1, null=None):
    y, x = np.meshgrid(np.linspace(6_000_400, 6_000_200, 5), np.linspace(600_450, 600_700, 6))
    z = sign * plane(x, y)
    z[1, 3] = null or z[1, 3]
    header = f"! Made up\n@top HEADER, GRID, 5\n9, {null or ''}, 1E30, 4, 1\n"
    header += "5, 6, 600450, 600700, 6000200, 6000400\n0, 0, 0\n@\n"
    return header + "\n".join("".join(f"{value:9.4f}" for value in column) for column in z)


@given(
    st.builds(irap, st.integers(-180, 180), st.sampled_from([20, 40]))
    | st.builds(zmap, st.sampled_from([1, -1]))
)
def test_a_grid_is_sampled_at_each_trace(read, geometry_of, text):
    [horizon] = read(text).horizons
    assert np.allclose(4 * horizon.positions, plane(*geometry_of().xy.T).T, atol=1e-3)


def test_the_remark_before_a_zmap_grid_is_skipped(read, picks_of):
    text = zmap().replace("@\n", "@\n+ Grid data starts after this line\n")
    assert picks_of(read(text)) == picks_of(read(zmap()))


def test_traces_beside_a_null_are_unpicked(read):
    [horizon] = read(zmap(null=-77)).horizons
    assert np.argwhere(np.isnan(horizon.positions)).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (irap()[:-200], "21 by 17 nodes.*cut off"),
        (zmap().replace("5, 6,", "5, six,"), "damaged"),
        (zmap().replace("600450, 600700", "300450, 300700"), "no value on the survey"),
        (zmap().replace("Made up", "Z unit: ft"), "in ft, but the survey is in ms"),
    ],
    ids=lambda value: value[-12:],
)
def test_unfit_grids_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
