"""How much an answer depends on the cell size: southern Malawi at 1 km, against the same with each cell split."""

import numpy as np
import pyogrio
import shapely
from measuring import DATA

import yomp

SPLIT, LEVELS = 11, (1800, 3600, 7200)
SPEEDS = {"Main road": (80, "drive"), "Secondary": (50, "drive"), "Tertiary": (12, "cycle")}


def seconds(split: int) -> np.ndarray:
    """To the nearest facility from each coarse centre, on the flat, at 5 km/h off the roads."""
    folder = DATA / "access"
    heights = yomp.read(folder / "dem.tif")
    speeds = np.where(np.isfinite(heights.values), 5, np.nan).repeat(split, 0).repeat(split, 1)
    ground = yomp.Grid(speeds, transform=heights.transform * heights.transform.scale(1 / split), crs=heights.crs)
    ways = yomp.read_ways(f"{folder}/malawi.gpkg#roads", classes=SPEEDS)
    about, _, points, _ = pyogrio.raw.read(folder / "malawi.gpkg", layer="facilities")
    sources = [yomp.XY(*xy, about["crs"]) for xy in shapely.get_coordinates(shapely.from_wkb(points))]
    terrain = yomp.Terrain(speed=ground, ways=ways, neighbours="any")
    return yomp.surface(terrain, sources, direction="back").values[split // 2 :: split, split // 2 :: split]


def main() -> None:
    coarse, fine, people = seconds(1), seconds(SPLIT), yomp.read(DATA / "access/population.tif").values
    print(f"Mean excess within 2 h: {(coarse[fine <= LEVELS[-1]] - fine[fine <= LEVELS[-1]]).mean():.0f} s")
    for level in LEVELS:
        found, true = (np.nansum(people[each <= level]) for each in (coarse, fine))
        print(f"Within {level // 60} min: {found:,.0f} people, against {true:,.0f} ({found / true - 1:+.1%})")


if __name__ == "__main__":
    main()
