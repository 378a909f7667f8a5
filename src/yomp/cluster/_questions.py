"""`surface`, `route` and `matrix` on a cluster."""

import functools
import itertools
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from yomp._grid.places import Place
from yomp._grid.window import Cell, Window
from yomp._questions.matrix import Matrix, costs_between, ends_of, matrix_of, smaller_side_first
from yomp._questions.result import check_terrain, warn_of_budget
from yomp._questions.route import Route, join, stops_of, warn_of_steep_ground
from yomp._questions.sources import gather_sources
from yomp._questions.surface import Surface, check_question, halved
from yomp._runtime.progress import Progress
from yomp._runtime.threads import ThreadPool
from yomp._search.tiled import Seeds
from yomp._terrain.terrain import Terrain
from yomp.cluster import _tasks
from yomp.cluster._exchange import Exchange
from yomp.cluster._scheduler import Scheduler
from yomp.cluster._solver import Searches
from yomp.cluster._store import Store, StoredArray
from yomp.cluster._workspace import digest

DEFAULT_BLOCK_SIZE = 2048


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _StoredSurface(Surface):
    """A surface whose cells stay in the work folder until they are asked for."""

    _searches: Searches
    _searched: Exchange | None
    _find_labels: Callable[[], Store]
    _totals: tuple[int, float]

    @functools.cached_property
    def reachable(self) -> int:
        return self._totals[0]

    @functools.cached_property
    def highest(self) -> float:
        return self._totals[1]

    @functools.cached_property
    def _labels(self) -> Any:
        return StoredArray(self._find_labels(), self._window)

    def _way(self, seeds: Seeds, cell: Cell, *, homeward: bool) -> Route:
        searched = self._searched or self._searches.costs(seeds, reverse=homeward, goal=cell)
        return self._searches.route(searched, seeds, cell, homeward=homeward)


def surface(
    terrain: Terrain,
    sources: Any,
    *,
    client: Any,
    direction: str = "out",
    budget: Any = None,
    start_costs: Any = None,
    block_size: int = DEFAULT_BLOCK_SIZE,
    work_dir: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Surface:
    """As `yomp.surface`. `yomp.write` streams the result to GeoTIFF or Zarr; `.values` loads it whole.

    A run resumes from `work_dir`, which every worker must see. `.nearest` and `.route_to` need the client open.
    """
    limit = check_question(terrain, direction, budget)
    gathered = gather_sources(terrain, sources, start_costs)
    question = {"sources": digest(gathered.seeds, gathered.labels), "direction": direction, "budget": repr(limit)}
    searches = Searches(terrain, client, block_size, work_dir, progress, question)

    searched, scale = None, 1
    if direction == "round-trip" and terrain._pricer:
        store, labels = searches.round_trips(gathered, limit)
        find_labels: Callable[[], Store] = lambda: labels  # noqa: E731
    else:
        seeds, scale = (halved(gathered), 2) if direction == "round-trip" else (gathered.seeds, 1)
        searched = searches.costs(seeds, reverse=direction == "back", budget=limit / scale)
        store, find_labels = searched.work.store, functools.partial(searches.labels, searched, seeds, gathered)

    blocks = store.blocks()
    summaries = searches.scheduler.gather("Summing up", _tasks.summarise, [(store, block) for block in blocks])
    counts, highest, on_edge = zip((0, 0.0, False), *summaries, strict=True)
    if limit < math.inf:
        warn_of_budget(terrain, limit, on_edge=any(on_edge), reached=sum(counts), starts=gathered.cell_count)
    window = functools.reduce(Window.union, map(store.tiling.window, blocks or [(0, 0)]))
    costs: Any = StoredArray(store, window, scale)
    return _StoredSurface(
        unit=terrain.unit,
        direction=direction,
        budget=limit,
        _terrain=terrain,
        _sources=gathered,
        _window=window,
        _costs=costs,
        _searches=searches,
        _searched=searched if scale == 1 else None,
        _find_labels=find_labels,
        _totals=(sum(counts), max(highest) * scale),
    )


def route(
    terrain: Terrain,
    start: Place,
    goal: Place,
    *,
    client: Any,
    via: Sequence[Place] = (),
    block_size: int = DEFAULT_BLOCK_SIZE,
    work_dir: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Route:
    """As `yomp.route`, with the path traced across blocks."""
    check_terrain(terrain)
    stops = stops_of(terrain, start, goal, via)
    searches = Searches(terrain, client, block_size, work_dir, progress, {"stops": stops})
    found = join([searches.leg(*pair) for pair in itertools.pairwise(stops)])
    warn_of_steep_ground([found])
    return found


def matrix(
    terrain: Terrain, origins: Any, destinations: Any = None, *, client: Any, progress: Progress | None = None
) -> Matrix:
    """As `yomp.matrix`, with a whole search to each task. The area that one search covers must fit a worker."""
    starts, ends = ends_of(terrain, origins, destinations)
    near, far, reverse = smaller_side_first(starts, ends)
    scheduler = Scheduler(client, terrain, progress)
    lines = scheduler.gather("Searching", _line_of_matrix, [(scheduler.terrain, cell, far, reverse) for cell in near])
    return matrix_of(terrain, starts, ends, lines)


def _line_of_matrix(terrain: Terrain, cell: Any, others: Any, reverse: bool) -> Any:
    return costs_between(terrain, cell, others, ThreadPool(), reverse=reverse)
