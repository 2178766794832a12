"""Settings of the whole process that make a command quicker. The Python API leaves them alone."""

import atexit
import ctypes
import gc
import os
import platform
from importlib import import_module
from importlib.util import find_spec

# The numbers of glibc's settings, and their values in bytes.
MALLOC_OPTIONS = {"M_TRIM_THRESHOLD": (-1, 256 * 2**20), "M_MMAP_THRESHOLD": (-3, 32 * 2**20)}
SPIN_COUNT = 10_000  # GNU OpenMP's own is 300,000.


def import_for_good(module: str) -> None:
    """Import `module`, if there is one, and keep the garbage collector away from all that loads.

    A library's objects never become garbage, yet searching them is a third of a short command.
    """
    gc.disable()
    if find_spec(module):
        import_module(module)
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)


def share_the_cores() -> None:
    """Make torch's idle threads sleep soon. Call it before torch is imported.

    While they spin they hold a core, which slows two commands on the same cores many times over.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", str(SPIN_COUNT))


def keep_freed_memory() -> None:
    """Stop glibc from returning each batch's memory to the system, and faulting it in again."""
    if platform.libc_ver()[0] == "glibc":
        for option in MALLOC_OPTIONS.values():
            ctypes.CDLL(None).mallopt(*option)
