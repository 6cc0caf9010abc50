"""Tunes caches and the C allocator for a process that makes and drops large arrays all the time."""

import atexit
import ctypes
import gc
import os
import platform
from functools import cache

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def tune_memory() -> None:
    """Call it before the first network runs."""
    # Torch and oneDNN keep compiled kernels for each shape of tile, and a ragged survey has hundreds of shapes.
    os.environ.setdefault("LRU_CACHE_CAPACITY", "128")
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "384")
    # On Linux torch then asks for huge pages, and a first run faults a third as often.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # glibc hands each large array back to the system, and faulting it in again costs as much as the network.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 1 << 30)
        mallopt(M_TRIM_THRESHOLD, 1 << 30)
        # One thread can then reuse what another has freed.
        mallopt(M_ARENA_MAX, 1)


@cache
def spare_imports() -> None:
    """Call it once the libraries are imported. Each full collection would walk their objects for a quarter second."""
    gc.freeze()
    # Some libraries report whatever is still uncollected at the exit as a leak.
    atexit.register(gc.unfreeze)
