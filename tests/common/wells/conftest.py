"""The formats are tested through `read_wells`, with the fixtures of its own tests."""

from tests.lithogiat.io.conftest import gamma, las, read, write  # noqa: F401
