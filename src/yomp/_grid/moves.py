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

ANY, WATERTIGHT, STRICT = range(3)
DIAGONALS = {"watertight": WATERTIGHT, "strict": STRICT, "any": ANY}
