import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of unpacked real samples that SUBSURFACE_SAMPLES names."""
    if not os.environ.get("SUBSURFACE_SAMPLES"):
        pytest.skip("SUBSURFACE_SAMPLES is not set")
    return Path(os.environ["SUBSURFACE_SAMPLES"])
