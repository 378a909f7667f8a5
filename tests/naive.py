"""Plain, slow twins of the algorithms, written from the rules and sharing no code with the package."""

import heapq
import itertools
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


def moves_up_to(span):
    sizes = range(-span, span + 1)
    return [(down, across) for down in sizes for across in sizes if math.gcd(down, across) == 1]


SLOPE_MOVES = [move for move in moves_up_to(5) if 5 not in map(abs, move) or 1 in map(abs, move)]
LEVEL_MOVES = [move for move in SLOPE_MOVES if 4 not in map(abs, move)]


class Lines(Graph):
    """Straight pieces between any two points."""

    def __init__(self, **given):
        super().__init__(**given)
        self.moves = LEVEL_MOVES if self.elevation is None else SLOPE_MOVES

    def step(self, a, b):
        crossed = [cell for cell, _ in cells_along(a, b)]
        if not self.open.issuperset(crossed):
            return math.inf
        for one, other in itertools.pairwise(crossed):
            sides = ((one[0], other[1]) in self.open) + ((other[0], one[1]) in self.open)
            if sides < {"any": 0, "watertight": 1, "strict": 2}[self.diagonals]:
                return math.inf
            if self.elevation is not None and abs(self.elevation[one] - self.elevation[other]) > self.max_step:
                return math.inf
        down, across = b[0] - a[0], b[1] - a[1]
        count, total = math.ceil(max(abs(down), abs(across)) - 1e-9), 0.0
        cuts = [(a[0] + down * part / count, a[1] + across * part / count) for part in range(count + 1)]
        for tail, head in itertools.pairwise(cuts):
            cost = math.hypot(down * self.cell_size[0], across * self.cell_size[1]) / count
            if self.elevation is not None:
                rise = self.height(head) - self.height(tail)
                cost = self.model(rise, cost) if abs(rise) <= self.max_step else math.inf
            if self.friction is not None and cost < math.inf:
                cost *= sum(self.friction[cell] * share for cell, share in cells_along(tail, head))
            total += cost
        return total

    def height(self, point):
        total = weights = 0.0
        for row in (math.floor(point[0]), math.floor(point[0]) + 1):
            for col in (math.floor(point[1]), math.floor(point[1]) + 1):
                if 0 <= row < self.shape[0] and 0 <= col < self.shape[1] and math.isfinite(self.elevation[row, col]):
                    weight = (1 - abs(point[0] - row)) * (1 - abs(point[1] - col))
                    total, weights = total + weight * self.elevation[row, col], weights + weight
        return total / weights


def cells_along(a, b):
    """The cells that a segment crosses, each with its share of the length."""
    shares = {0.0, 1.0}
    for start, end in zip(a, b, strict=True):
        edges = range(math.ceil(min(start, end) - 0.5), math.floor(max(start, end) - 0.5) + 1)
        shares |= {(edge + 0.5 - start) / (end - start) for edge in edges if start != end}
    stretches = [(first, last) for first, last in itertools.pairwise(sorted(shares)) if last - first > 1e-12]
    middles = [[p + (q - p) * (first + last) / 2 for p, q in zip(a, b, strict=True)] for first, last in stretches]
    return [
        ((round(row), round(col)), last - first) for (row, col), (first, last) in zip(middles, stretches, strict=True)
    ]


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
