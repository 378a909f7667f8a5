"""The moves between cells, and the rules for diagonal ones."""

import numpy as np

# An edge joins a tail cell to a head cell below it (or right of it), and is stored at the top left of its
# bounding box. Columns: the (row, col) in that box of the tail, the head, and the two cells that it passes.
# 4 neighbours use the first two edges, 8 the first four.
EDGES = np.array(
    [
        (0, 0, 1, 0, 0, 0, 1, 0),
        (0, 0, 0, 1, 0, 0, 0, 1),
        (0, 0, 1, 1, 0, 1, 1, 0),
        (0, 1, 1, 0, 0, 0, 1, 1),
        (0, 0, 2, 1, 1, 0, 1, 1),
        (0, 1, 2, 0, 1, 0, 1, 1),
        (0, 0, 1, 2, 0, 1, 1, 1),
        (0, 2, 1, 0, 0, 1, 1, 1),
    ]
)
EDGE_STEPS = EDGES[:, 2:4] - EDGES[:, 0:2]
FIRST_DIAGONAL, FIRST_KNIGHT = 2, 4
AROUND = np.array([(row, col) for row in (-1, 0, 1) for col in (-1, 0, 1) if row or col])  # to the eight next cells

# Any-angle travel adds these, turned and mirrored. With the first three no two headings are over 11.3 degrees apart,
# which on the flat costs 0.49% at most. The rest are for slopes, where the best line holds one gradient.
_LONG = ((3, 1), (3, 2), (5, 1), (4, 1), (4, 3))
ALL_STEPS = np.array(
    [*EDGE_STEPS, *((rows, side * cols) for step in _LONG for rows, cols in (step, step[::-1]) for side in (1, -1))]
)
LEVEL_EDGES = len(EDGES) + 3 * 4
LONGEST_MOVE = 5  # rows or columns

ANY, WATERTIGHT, STRICT = range(3)
DIAGONALS = {"watertight": WATERTIGHT, "strict": STRICT, "any": ANY}
