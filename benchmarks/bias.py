"""How far each neighbourhood overstates Tobler times. Prints a table, and draws benchmarks/out/neighbours.png."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
from matplotlib.figure import Figure
from measuring import DATA
from scipy.ndimage import map_coordinates
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import yomp

SIDE, FAR = 301, 50  # cells
CENTRE = SIDE // 2, SIDE // 2
NEIGHBOURS: tuple[Any, ...] = (8, 16, "any")
REAL = {"jasper_srtm.tif": (210, 180), "N44W072.hgt": (891, 896), "adirondack.tif": None, "zion_srtm.tif": None}


def reference(heights: Any, cell_size: tuple[float, float]) -> Any:
    """Dijkstra from the centre over all moves of up to five cells, with none of yomp's code."""
    cells, edges = np.indices(heights.shape).reshape(2, -1), []
    for step in (np.array([[down], [across]]) for down in range(-5, 6) for across in range(-5, 6)):
        if math.gcd(*step.ravel()) == 1:
            tails, parts = cells[:, ((cells + step >= 0) & (cells + step < SIDE)).all(axis=0)], np.abs(step).max()
            cuts = [map_coordinates(heights, tails + step * part / parts, order=1) for part in range(parts + 1)]
            run = math.hypot(*step.ravel() * cell_size) / parts
            costs = (run * 0.6 * np.exp(3.5 * np.abs(np.diff(cuts, axis=0) / run + 0.05))).sum(axis=0)
            edges.append((costs, (SIDE, 1) @ tails, (SIDE, 1) @ (tails + step)))
    costs, tails, heads = map(np.concatenate, zip(*edges, strict=True))
    graph = csr_array((costs, (tails.astype(np.int32), heads.astype(np.int32))))
    return dijkstra(graph, indices=CENTRE[0] * SIDE + CENTRE[1]).reshape(heights.shape)


def grounds() -> Iterator[tuple[str, Any, tuple[float, float]]]:
    rows, cols = np.indices((SIDE, SIDE)) * 30.0
    yield "Flat", 0 * rows, (30, 30)
    for degrees in (0, 20, 45):
        heading = math.radians(degrees)
        yield (
            f"A plane at 60%, turned {degrees}°",
            0.6 * (rows * math.cos(heading) + cols * math.sin(heading)),
            (30, 30),
        )
    for name, centre in REAL.items():
        if (path := DATA / "dem" / name).exists():
            grid = yomp.read(path)
            row, col = centre or (grid.shape[0] // 2, grid.shape[1] // 2)
            points = np.array([grid.transform @ place for place in ((col, row + 1), (col, row), (col + 1, row))])
            lons, lats = pyproj.Transformer.from_crs(grid.crs, 4326, always_xy=True).transform(*points.T)
            heights = grid.values[row - CENTRE[0] :, col - CENTRE[1] :][:SIDE, :SIDE].astype(float)
            yield f"`{name}`", heights, tuple(pyproj.Geod(ellps="WGS84").line_lengths(lons, lats))


def table() -> None:
    is_far = np.hypot(*np.indices((SIDE, SIDE)) - CENTRE[0]) >= FAR
    print("| Ground | " + " | ".join(map(str, NEIGHBOURS)) + " |\n|---|--:|--:|--:|")
    for name, heights, cell_size in grounds():
        best, figures = reference(heights, cell_size)[is_far], []
        for neighbours in NEIGHBOURS:
            terrain = yomp.Terrain(elevation=yomp.Grid(heights, cell_size=cell_size), neighbours=neighbours)
            excess = 100 * (yomp.surface(terrain, [CENTRE]).values[is_far] / best - 1)
            figures.append(f"{excess.mean():.2f} / {excess.max():.1f}")
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


def picture(path: Path) -> None:
    lake = np.zeros((241, 241), bool)
    lake[60:100, 150:165] = True
    figure = Figure(figsize=(9, 4.8), layout="constrained")
    for axes, neighbours in zip(figure.subplots(1, 2), (8, "any"), strict=True):
        terrain = yomp.Terrain(barriers=lake, neighbours=neighbours)
        costs = yomp.surface(terrain, [(120, 120)])
        axes.set_facecolor("0.25")
        axes.contourf(
            costs.values,
            [0, 22, 44, 66, 88, 110, 1000],
            colors=["#fde9a9", "#cfe8a9", "#9fd5b5", "#7bbccb", "#8fa5d4", "#f4f4f4"],
        )
        for goal in ((45, 200), (215, 80), (85, 15)):
            cols, rows = np.array(costs.route_to(goal).line.coords).T
            axes.plot(cols - 0.5, len(lake) - rows - 0.5, color="#b2182b", linewidth=1.5)
        axes.set(title=f"neighbours={neighbours!r}", xticks=[], yticks=[], aspect="equal", ylim=(240, 0))
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    warnings.simplefilter("ignore", yomp.YompWarning)
    table()
    (folder := Path(__file__).parent / "out").mkdir(exist_ok=True)
    picture(folder / "neighbours.png")
