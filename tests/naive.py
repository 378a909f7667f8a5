"""Plain, slow twins of the algorithms, written from the rules and sharing no code with the package."""

import heapq
import math

import numpy as np

STRAIGHT = [(0, 1), (1, 0), (0, -1), (-1, 0)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
KNIGHT = [(r, c) for r in (-2, -1, 1, 2) for c in (-2, -1, 1, 2) if abs(r) != abs(c)]
MOVES = {4: STRAIGHT, 8: STRAIGHT + DIAGONAL, 16: STRAIGHT + DIAGONAL + KNIGHT}


def tobler(rise, run):
    return run * 3.6 / (6 * math.exp(-3.5 * abs(rise / run + 0.05)))


class Graph:
    def __init__(
        self,
        friction=None,
        toll=None,
        elevation=None,
        neighbours=8,
        diagonals="watertight",
        max_step=math.inf,
        model=tobler,
        cell_size=(1.0, 1.0),
    ):
        layers = [np.asarray(layer, float) for layer in (friction, toll, elevation) if layer is not None]
        self.shape = layers[0].shape
        self.open = {tuple(cell) for cell in np.argwhere(np.isfinite(layers).all(axis=0)).tolist()}
        self.friction, self.toll, self.elevation = (
            None if layer is None else np.asarray(layer, float) for layer in (friction, toll, elevation)
        )
        self.moves, self.diagonals, self.max_step = MOVES[neighbours], diagonals, max_step
        self.model, self.cell_size = model, cell_size

    def step(self, a, b):
        down, across = b[0] - a[0], b[1] - a[1]
        if a not in self.open or b not in self.open or (down, across) not in self.moves:
            return math.inf
        touched = [a, b]
        if (down, across) in DIAGONAL:
            sides = ((a[0], b[1]) in self.open) + ((b[0], a[1]) in self.open)
            if sides < {"any": 0, "watertight": 1, "strict": 2}[self.diagonals]:
                return math.inf
        if (down, across) in KNIGHT:
            row, col = (a[0] + b[0]) // 2, (a[1] + b[1]) // 2
            touched += [(row, a[1]), (row, b[1])] if abs(down) == 2 else [(a[0], col), (b[0], col)]
            if not self.open.issuperset(touched):
                return math.inf
        if self.toll is not None:
            return self.toll[b]
        cost = run = math.hypot(down * self.cell_size[0], across * self.cell_size[1])
        if self.elevation is not None:
            first, last, *passed = (self.elevation[cell] for cell in touched)
            rises = [sum(passed) / 2 - first, last - sum(passed) / 2] if passed else [last - first]
            if max(abs(rise) for rise in [*rises, last - first]) > self.max_step:
                return math.inf
            cost = sum(self.model(rise, run / len(rises)) for rise in rises)
        if self.friction is not None and cost < math.inf:
            cost *= sum(self.friction[cell] for cell in touched) / len(touched)
        return cost

    def path_cost(self, cells):
        cells = [tuple(cell) for cell in np.asarray(cells).tolist()]
        first = 0 if self.toll is None else self.toll[cells[0]]
        return first + sum(map(self.step, cells[:-1], cells[1:]))

    def dijkstra(self, sources, start_costs=None, back=False):
        starts = start_costs if start_costs is not None else [0.0] * len(sources)
        pays_first = self.toll is not None and not back
        heap = [
            (cost + (self.toll[cell] if pays_first else 0), cell) for cost, cell in zip(starts, sources, strict=True)
        ]
        heapq.heapify(heap)
        costs = np.full(self.shape, math.inf)
        while heap:
            cost, cell = heapq.heappop(heap)
            if cost < costs[cell]:
                costs[cell] = cost
                for down, across in self.moves:
                    other = (cell[0] + down, cell[1] + across)
                    if other in self.open and costs[other] == math.inf:
                        price = self.step(other, cell) if back else self.step(cell, other)
                        heapq.heappush(heap, (cost + price, other))
        return costs + np.nan_to_num(self.toll) if back and self.toll is not None else costs


def longest_chains(heights, can_move):
    """For each open cell, the most cells in a strictly rising chain from it."""
    cells = [tuple(cell) for cell in np.argwhere(np.isfinite(heights)).tolist()]
    counts = {}
    for cell in sorted(cells, key=lambda cell: -heights[cell]):
        onward = (
            count
            for other, count in counts.items()
            if heights[other] > heights[cell] and can_move(other[0] - cell[0], other[1] - cell[1])
        )
        counts[cell] = 1 + max(onward, default=0)
    return counts


def is_grasshopper_jump(down, across):
    return (abs(down) == 1 and abs(across) > 1) or (abs(across) == 1 and abs(down) > 1)
