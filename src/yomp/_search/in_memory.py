"""Search from seeds, on a window that grows only as far as the question needs."""

import functools
import math

import numpy as np

from yomp._grid.window import CellArray, Window
from yomp._runtime.threads import ThreadPool
from yomp._search.layout import LABELS, SIDE
from yomp._search.search import NO_GOALS, Flood, blank_field, field_along, rim_cells
from yomp._search.tiled import Field, Seeds
from yomp._terrain.layer_window import LayerWindow
from yomp._terrain.terrain import Terrain

_GOAL_MARGIN, _BUDGET_MARGIN = 32, 96  # cells round the places, in the first window


def start_from(terrain: Terrain, cells: CellArray, costs: np.ndarray | None = None) -> Seeds:
    """Seeds at open cells. On a toll grid the first cell is paid too."""
    values = np.zeros(len(cells)) if costs is None else costs
    return Seeds(cells, values + tolls_at(terrain, cells))


def tolls_at(terrain: Terrain, cells: CellArray) -> np.ndarray:
    return terrain._sample(cells, LayerWindow.weights_at) if terrain._tolls else np.zeros(len(cells))


def search(
    terrain: Terrain,
    seeds: Seeds,
    pool: ThreadPool,
    *,
    reverse: bool = False,
    budget: float = math.inf,
    goals: CellArray = NO_GOALS,
    home: CellArray = NO_GOALS,
) -> Field:
    """Exact costs at the `goals` and on the ways to them or, with no goals, at every cell within `budget`.

    With a `home`, only cells on a trip to it within the budget matter. Cells that do not matter hold inf or,
    given goals or a home, an overestimate.
    """
    # Only slopes make the way back differ: friction is shared, and either way pays the same tolls.
    reverse = reverse and terrain._pricer is not None
    field = blank_field(terrain, _first_window(terrain, seeds.cells, goals, budget), pool, reverse=reverse)
    while True:
        flood = Flood(field, budget, home, False) if len(home) else Flood(field, budget, goals)
        flood.seed(seeds)
        flood.run(pool)
        if not any(sides := flood.open_sides()):
            break
        field, seeds = _grow(field, sides, pool)
    drop_above(field, budget)
    return field


def out_and_back(
    terrain: Terrain, start: Seeds, end: Seeds, pool: ThreadPool, budget: float = math.inf
) -> tuple[Field, Field]:
    """The costs from `start` and those to `end`, searched side by side. Both are exact where their sum fits."""
    # Between two single cells, each search can give up where the other end is too far for the rest of the budget.
    is_bounded = budget < math.inf and len(start.cells) == len(end.cells) == 1
    outward, homeward = (
        functools.partial(
            search, terrain, near, budget=budget, reverse=reverse, home=far.cells if is_bounded else NO_GOALS
        )
        for near, far, reverse in ((start, end, False), (end, start, True))
    )
    out, back = pool.side_by_side("Searching", [outward, homeward])
    return out, back


def drop_above(field: Field, budget: float) -> None:
    if budget < math.inf:
        for strip in field.padded.strips(1 << 17):
            costs = field.array[strip.within(field.padded)]
            costs[costs > budget] = math.inf


def spread_labels(field: Field, seeds: Seeds, labels: np.ndarray, pool: ThreadPool) -> Field:
    """For each cell, the lowest label among the seeds that its cheapest ways come from."""
    flood = Flood(field_along(field, LABELS, pool))
    flood.seed(Seeds(seeds.cells, labels).where(field.at(seeds.cells) == seeds.values))
    flood.run(pool, "Finding catchments")
    return flood.field


def _first_window(terrain: Terrain, sources: CellArray, goals: CellArray, budget: float) -> Window:
    raster = terrain._georef.window
    if len(goals) == 0 and budget == math.inf:
        return raster
    window = Window.around(np.concatenate([sources, goals]))
    margin = _GOAL_MARGIN + max(window.shape) // 2 if len(goals) else _BUDGET_MARGIN
    return _rounded_up(window.grown(margin), raster)


def _grow(field: Field, sides: tuple[bool, ...], pool: ThreadPool) -> tuple[Field, Seeds]:
    """Widen the window by half towards each open side, keeping all that has been found."""
    terrain, (top, left, bottom, right), reach = field.terrain, field.window, max(*field.window.shape, SIDE) // 2
    up, back, down, on = (reach * side for side in sides)
    window = _rounded_up(Window(top - up, left - back, bottom + down, right + on), terrain._georef.window)
    grown = blank_field(terrain, window, pool, reverse=field.reverse)
    common = field.padded.intersection(grown.padded)
    grown.array[common.within(grown.padded)] = field.array[common.within(field.padded)]
    rim = rim_cells(field.padded, 2 * terrain._halo)
    return grown, Seeds(rim, grown.at(rim)).where(np.isfinite(grown.at(rim)))


def _rounded_up(window: Window, raster: Window) -> Window:
    window = window.intersection(raster)
    return raster if window.size > raster.size // 2 else window
