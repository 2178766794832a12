import numpy as np
import pytest
from scipy import ndimage


@pytest.fixture(scope="session")
def cubes():
    """(4, 6, 200) values of a stack, of two angle stacks, and of two properties."""
    random = np.random.default_rng(0)
    stack, *others = ndimage.gaussian_filter1d(random.normal(size=(4, 4, 6, 200)), 1.5, order=2)
    return {
        "stack": stack,
        "near": 50 * (stack + 0.2 * others[0]),
        "far": 9 * (stack + 2 * others[1]),
        "impedance": np.linspace(4000, 9000, 200) + 900 * others[2],
        "density": np.linspace(2, 2.6, 200) + 0.1 * others[2],
    }
