"""Dijkstra along the ways, kept a little ahead of the tiles. The two lower each other's values through the links.

It runs under the tile queue's lock. A tile's taker may overwrite a cell that a link lowered meanwhile, so after
each visit the tile's links are tried again, in both directions.
"""

from math import inf

from yomp._runtime.abi import IntegerPointer
from yomp._runtime.compiler import inline, kernel
from yomp._runtime.intrinsics import float64_at, uint32_at
from yomp._search.kernels.tile_queue import lower_cell, offer, take
from yomp._search.layout import FLOAT64, IDLE, SIZE, WAITING_NODES, WORKING, Steps, Tiles, Ways

_MOST_NODES = 2048  # in one turn with the lock


@kernel
def follow(steps: Steps, tiles: Tiles, ways: Ways, tile: int) -> int:
    """Cross the links of a tile that has been visited or, given -1, go on along the ways. Gives the nodes done."""
    queue, nodes, done = tiles.queue, ways.nodes, 0
    if tile >= 0:
        for index in range(ways.first_tile_links[tile], ways.first_tile_links[tile + 1]):
            link = ways.tile_links[index]
            row, col = ways.link_cells[2 * link] - ways.top, ways.link_cells[2 * link + 1] - ways.left
            _lower_node(ways, ways.link_nodes[link], _value(tiles, row, col) + ways.onto[link])
            _leave(steps, tiles, ways, link)
    while tile < 0 and nodes.state[SIZE] and done < _MOST_NODES:
        front = queue.keys[0] + ways.lead if queue.state[SIZE] else -inf if queue.state[WORKING] else inf
        if nodes.keys[0] > front:
            break
        node, done = _expand(ways), done + 1
        for link in range(ways.first_links[node], ways.first_links[node + 1]):
            _leave(steps, tiles, ways, link)
    queue.state[WAITING_NODES] = nodes.state[SIZE]
    return done


@kernel
def spread(ways: Ways, lowered: IntegerPointer, count: int, most: int) -> int:
    """Queue some nodes whose values were lowered, and expand up to `most`. Gives how many are left waiting."""
    for index in range(count):
        offer(ways.nodes, lowered[index])
    while most > 0 and ways.nodes.state[SIZE]:
        _expand(ways)
        most -= 1
    return ways.nodes.state[SIZE]


@inline
def _expand(ways: Ways) -> int:
    nodes = ways.nodes
    node = take(nodes)
    nodes.places[node] = IDLE
    value = nodes.pending[node]
    for arc in range(ways.first_arcs[node], ways.first_arcs[node + 1]):
        _lower_node(ways, ways.arc_heads[arc], value + ways.arc_prices[arc])
    return node


@inline
def _lower_node(ways: Ways, node: int, value: float) -> None:
    if value < ways.nodes.pending[node]:
        ways.nodes.pending[node] = value
        offer(ways.nodes, node)


@inline
def _leave(steps: Steps, tiles: Tiles, ways: Ways, link: int) -> None:
    row, col = ways.link_cells[2 * link] - ways.top, ways.link_cells[2 * link + 1] - ways.left
    value = ways.nodes.pending[ways.link_nodes[link]] + ways.off[link]
    is_inside = steps.halo <= row < tiles.rows - steps.halo and steps.halo <= col < tiles.cols - steps.halo
    if is_inside and value < _value(tiles, row, col):
        lower_cell(steps, tiles, row, col, value, steps.ground < inf)


@inline
def _value(tiles: Tiles, row: int, col: int) -> float:
    if tiles.values.kind == FLOAT64:
        return float64_at(tiles.values.address)[row * tiles.values.pitch + col]
    return float(uint32_at(tiles.values.address)[row * tiles.values.pitch + col])
