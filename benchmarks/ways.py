"""What ways add to a surface, how they scale, and the ways alone beside SciPy."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from measuring import DATA, Row, compare, labelled
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import yomp
from yomp._terrain.terrain import graph_of


def streets(side: int) -> list[Any]:
    """A crooked street every 16 cells each way, with a vertex every 2. They meet at vertices."""
    count = side // 2
    points = np.stack(np.mgrid[:count, :count], axis=-1) * 2 + np.random.default_rng(0).uniform(
        0.2, 1.8, (count, count, 2)
    )
    return list(shapely.linestrings(np.concatenate([points[::8], points[:, ::8].swapaxes(0, 1)])))


def _town(side: int, lines: list[Any], **more: Any) -> yomp.Terrain:
    return yomp.Terrain(friction=np.full((side, side), 3, np.float32), ways=lines, **more)


def _surface(terrain: yomp.Terrain, source: Any) -> Any:
    return yomp.surface(terrain, [source]).values


def _beside_scipy(work: str, terrain: yomp.Terrain, source: tuple[int, int]) -> list[Row]:
    network = graph_of(terrain).ways
    graph = csr_array((network.arc_costs[0], network.arc_heads, network.first_arcs.astype(np.int32)))
    link = np.hypot(*(network.link_cells - source).T).argmin()
    ours = functools.partial(_surface, terrain, tuple(network.link_cells[link]))
    theirs = functools.partial(dijkstra, graph, indices=network.link_nodes[link])
    assert_allclose(ours()[tuple(network.link_cells.T)], theirs()[network.link_nodes], rtol=1e-9)
    return compare(work, ours, {f"{labelled('scipy')} csgraph": theirs}, 7)


def _walls(path: Any) -> Iterator[Row]:
    heights, lines, walls = yomp.read(DATA / "dem/N42E001.hgt"), yomp.read_ways(path), yomp.read_barriers(path)
    burnt = [dataclasses.replace(shape, is_wall=False) for shape in walls]
    for neighbours in (8, "any"):
        ours, theirs = (
            functools.partial(
                _surface, yomp.Terrain(elevation=heights, ways=lines, barriers=each, neighbours=neighbours), (588, 625)
            )
            for each in (walls, burnt)
        )
        yield from compare(f"Andorra's walls, neighbours {neighbours}", ours, {"yomp, burnt into cells": theirs}, 7)


def ways() -> Iterator[Row]:
    if (path := DATA / "ways/andorra.osm.pbf").exists():
        for name, heights, source, lines in (
            ("Andorra", yomp.read(DATA / "dem/N42E001.hgt"), (588, 625), yomp.read_ways(path)),
            (
                "Adirondacks",
                yomp.read(DATA / "dem/adirondack.tif"),
                (998, 1214),
                yomp.read_ways(DATA / "ways/adirondack.geojson"),
            ),
        ):
            joined, bare = (
                functools.partial(_surface, yomp.Terrain(elevation=heights, ways=given), source)
                for given in (lines, None)
            )
            yield from compare(f"Surface with ways, {name}", joined, {"yomp, without": bare}, 7)
        yield from _walls(path)
    small, large = streets(1265), streets(4000)
    yield from _beside_scipy("A million segments alone", _town(4000, large, off_way=0), (2000, 2000))
    tenths = {"yomp, a tenth of it, times ten": lambda: [_town(1265, small) and None for _ in range(10)]}
    yield from compare("A terrain with a million segments", lambda: _town(4000, large), tenths, 1)
