"""The large arrays that kernels work on."""

import collections
import contextlib
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

_HUGE_PAGE = 1 << 21
_LARGEST_KEPT = 20 * _HUGE_PAGE
# Having the system hand out fresh pages can take a third as long as the search, so the last few buffers are reused.
_free: collections.deque[NDArray[np.uint8]] = collections.deque(maxlen=3)


def padded_array(shape: tuple[int, int], dtype: Any) -> NDArray[Any]:
    """Rows are an odd number of cache lines apart: at a power of two, a tile's rows evict one another."""
    row = (-(-shape[1] * np.dtype(dtype).itemsize // 64) | 1) * 64
    size = shape[0] * row
    memory = np.empty(size, np.uint8) if size < _HUGE_PAGE else _buffer(-(-size // _HUGE_PAGE) * _HUGE_PAGE)[:size]
    return memory.view(dtype).reshape(shape[0], -1)[:, : shape[1]]


def _buffer(size: int) -> NDArray[np.uint8]:
    """Whole huge pages, which the system hands out in far fewer pieces."""
    owner = None
    with contextlib.suppress(IndexError):  # another thread took the last
        for _ in range(len(_free)):
            if len(owner := _free.popleft()) == size + _HUGE_PAGE:
                break
            _free.append(owner)
            owner = None
    owner = np.empty(size + _HUGE_PAGE, np.uint8) if owner is None else owner
    # Through a memoryview, every later view refers to this array and not to the owner, so its end frees the buffer.
    lent = np.frombuffer(owner.data, np.uint8, size, -owner.ctypes.data % _HUGE_PAGE)
    if size <= _LARGEST_KEPT:
        weakref.finalize(lent, _free.append, owner).atexit = False
    return lent
