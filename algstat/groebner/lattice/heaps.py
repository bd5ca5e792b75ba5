"""A binary heap in two arrays."""

import numpy as np

from algstat.groebner.jit import subroutine


@subroutine
def push(keys: np.ndarray, items: np.ndarray, at: int, key: float, item: int) -> None:
    """Put an item in the heap, whose place `at` is empty and has no children in use."""
    while at and keys[(at - 1) >> 1] > key:
        parent = (at - 1) >> 1
        keys[at], items[at] = keys[parent], items[parent]
        at = parent
    keys[at], items[at] = key, item


@subroutine
def pop(keys: np.ndarray, items: np.ndarray, last: int) -> int:
    """Take the item of least key from a heap that ends at place `last`."""
    first, at = items[0], 0
    while 2 * at + 1 < last:
        child = 2 * at + 1
        child += keys[child + 1] < keys[child]
        keys[at], items[at] = keys[child], items[child]
        at = child
    push(keys, items, at, keys[last], items[last])
    return first
