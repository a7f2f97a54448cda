"""When freed memory goes back to the system. Only Linux's glibc needs to be told."""

import ctypes
import platform
from functools import cache

lazy import pyarrow as pa

# These are the numbers of `mallopt`'s settings, from malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def share_one_heap() -> None:
    """Otherwise Arrow and each thread have a heap, and what one frees is no use to the others."""
    if glibc := _glibc():
        glibc.mallopt(_ARENA_MAX, 1)
        # Large arrays stay out of the heap, where they would leave holes once they are freed.
        glibc.mallopt(_MMAP_THRESHOLD, 4 << 20)
        glibc.mallopt(_TRIM_THRESHOLD, 32 << 20)
        pa.set_memory_pool(pa.system_memory_pool())


def release_freed_memory() -> None:
    if "mimalloc" in pa.supported_memory_backends():  # Parts of Arrow use it whatever is set.
        pa.mimalloc_memory_pool().release_unused()
    if glibc := _glibc():
        glibc.malloc_trim(0)


def reuse_freed_memory() -> None:
    """Keep freed arrays' memory for the next ones, as getting it anew costs as much as the work."""
    if glibc := _glibc():
        glibc.mallopt(_TRIM_THRESHOLD, 256 << 20)
        glibc.mallopt(_MMAP_THRESHOLD, 32 << 20)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
