"""The shared heap of tiles. Every function but `lock` expects the lock to be held."""

from yomp._runtime.compiler import inline
from yomp._runtime.intrinsics import atomic_read, atomic_swap
from yomp._search.layout import IDLE, LOCK, SIZE, TAKEN, Queue


@inline
def lock(queue: Queue) -> None:
    while atomic_swap(queue.state, LOCK, 1):
        while atomic_read(queue.state, LOCK):
            pass


@inline
def unlock(queue: Queue) -> None:
    atomic_swap(queue.state, LOCK, 0)


@inline
def offer(queue: Queue, tile: int) -> None:
    """Queue a tile that has work pending, or move it up. A taken tile is offered again by its taker."""
    key, place = atomic_read(queue.pending, tile), queue.places[tile]
    if place == TAKEN or not key < queue.limit[0]:
        return
    if place == IDLE:
        place = queue.state[SIZE]
        queue.state[SIZE] += 1
    _sift_up(queue, place, key, tile)


@inline
def take(queue: Queue) -> int:
    tile = queue.tiles[0]
    size = queue.state[SIZE] - 1
    queue.state[SIZE] = size
    # The hole sinks to a leaf without a guess at each level, and the last entry rises from there.
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += queue.keys[child + 1] < queue.keys[child]
        _put(queue, place, queue.keys[child], queue.tiles[child])
        place = child
    if place < size:
        _sift_up(queue, place, queue.keys[size], queue.tiles[size])
    queue.places[tile] = TAKEN
    return tile


@inline
def _sift_up(queue: Queue, place: int, key: float, tile: int) -> None:
    while place > 0 and key < queue.keys[(place - 1) >> 1]:
        parent = (place - 1) >> 1
        _put(queue, place, queue.keys[parent], queue.tiles[parent])
        place = parent
    _put(queue, place, key, tile)


@inline
def _put(queue: Queue, place: int, key: float, tile: int) -> None:
    queue.keys[place] = key
    queue.tiles[place] = tile
    queue.places[tile] = place
