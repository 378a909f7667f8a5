"""Many small routes, as games and robots ask for them. Each peer also has its grid made beforehand."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import rasters
from measuring import DATA, Row, compare, labelled, optional
from numpy.testing import assert_allclose

import yomp

CALLS = 200  # in a round
pyastar2d, tcod = optional("pyastar2d"), optional("tcod.path")
w9, w9_grids = optional("w9_pathfinding.pf"), optional("w9_pathfinding.envs")
Peer = tuple[Callable[[], Any], Callable[[int, int, float], None]]  # finds the path's cells; changes a cell


def _pyastar2d(weights: Any, goal: tuple[int, int]) -> Peer:
    own = weights.copy()
    return lambda: pyastar2d.astar_path(own, (0, 0), goal, allow_diagonal=True), functools.partial(_set, own)


def _tcod(weights: Any, goal: tuple[int, int]) -> Peer:
    own = weights.copy()
    finder = tcod.AStar(own, diagonal=1)
    return lambda: [(0, 0), *finder.get_path(0, 0, *goal)], functools.partial(_set, own)


def _w9(weights: Any, goal: tuple[int, int]) -> Peer:
    grid = w9_grids.Grid(weights.T.tolist(), diagonal_movement=w9_grids.DiagonalMovement.always)
    finder = w9.AStar(grid)
    return lambda: finder.find_path((0, 0), goal), lambda row, col, value: grid.update_weight((row, col), value)


def _set(weights: Any, row: int, col: int, value: float) -> None:
    weights[row, col] = value


def _checked_peers(weights: Any, goal: tuple[int, int]) -> dict[str, Peer | None]:
    """They all charge the cell entered. tcod's A* is not exact, so it is only held to finding a path."""
    cheapest, peers = yomp.route(yomp.Terrain(toll=weights), (0, 0), goal).cost, {}
    for name, module, make in (
        ("pyastar2d", pyastar2d, _pyastar2d),
        ("tcod", tcod, _tcod),
        ("w9-pathfinding", w9, _w9),
    ):
        peers[labelled(name)] = peer = module and make(weights, goal)
        if peer:
            cost = weights[tuple(np.transpose(peer[0]()))].sum(dtype=float)
            assert_allclose(cost, cheapest, rtol=0.2 if name == "tcod" else 1e-4)
    return peers


def _each(rows: list[Row], count: int) -> list[Row]:
    return [row._replace(ours=row.ours / count, theirs=row.theirs / count) for row in rows]


def _reused(side: int) -> list[Row]:
    weights, goal = rasters.noise(side), (side - 1, side - 1)
    terrain = yomp.Terrain(friction=weights)
    peers = {
        name: peer and (lambda find=peer[0]: [find() for _ in range(CALLS)])
        for name, peer in _checked_peers(weights, goal).items()
    }
    work = f"A route, {side} x {side}"
    return _each(
        compare(work, lambda: [yomp.route(terrain, (0, 0), goal).cells for _ in range(CALLS)], peers, 15), CALLS
    )


def _changing(side: int) -> list[Row]:
    weights, goal, rng = rasters.noise(side), (side - 1, side - 1), np.random.default_rng(0)
    changes = [(*rng.integers(side, size=2).tolist(), float(rng.uniform(1, 10))) for _ in range(CALLS)]
    first = yomp.Terrain(friction=weights)

    def ours() -> None:
        terrain = first
        for row, col, value in changes:
            terrain = terrain.replace([(row, col)], friction=value)
            _ = yomp.route(terrain, (0, 0), goal).cells

    def theirs(peer: Peer) -> None:
        for change in changes:
            peer[1](*change)
            peer[0]()

    peers = {name: peer and functools.partial(theirs, peer) for name, peer in _checked_peers(weights, goal).items()}
    return _each(compare(f"A cell changed and a route, {side} x {side}", ours, peers, 15), CALLS)


def small() -> Iterator[Row]:
    yield from _reused(32) + _reused(64) + _changing(64)


def scenarios() -> Iterator[Row]:
    """yomp's costs are checked against the published ones. pyastar2d's diagonals cost 1, which is less work."""
    for name in ("arena", "den520d", "Berlin_0_256", "maze512-8-0"):
        if not (path := DATA / f"movingai/{name}.map").exists():
            yield Row(f"Moving AI, {name}", "the map")
            continue
        weights, table = (
            yomp.read(path).values.astype(np.float32),
            np.loadtxt(f"{path}.scen", skiprows=1, usecols=range(4, 9)),
        )
        pairs = [((row, col), (to_row, to_col)) for col, row, to_col, to_row in table[:, :4].astype(int).tolist()]

        def ours(weights: Any = weights, pairs: Any = pairs) -> list[Any]:
            return [
                (way.cost, way.cells) for way in yomp.routes(yomp.Terrain(friction=weights, diagonals="strict"), pairs)
            ]

        def theirs(weights: Any = weights, pairs: Any = pairs) -> list[Any]:
            return [pyastar2d.astar_path(weights, *pair, allow_diagonal=True) for pair in pairs]

        assert_allclose([cost for cost, _ in ours()], table[:, 4], rtol=1e-5)
        work, peers = f"Moving AI, {name}, {len(pairs):,} routes", {labelled("pyastar2d"): pyastar2d and theirs}
        yield from compare(work, ours, peers, 1 if len(pairs) > 2000 else 5)
