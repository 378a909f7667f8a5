"""Plan journeys across grids and terrain.

The names in `__all__` are the public interface. Modules and attributes that start with `_` may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from yomp._runtime.errors import InputError, NoRouteError, YompError, YompWarning

if TYPE_CHECKING:
    from yomp import cluster as cluster
    from yomp import judge
    from yomp._grid.grid import Grid
    from yomp._grid.places import XY, LonLat
    from yomp._io.reading import read
    from yomp._io.track_questions import fit, follow
    from yomp._io.ways import read_barriers, read_ways
    from yomp._io.writing import write
    from yomp._maps.figure import draw
    from yomp._orienteer import Itinerary, orienteer
    from yomp._questions.areas import Catchments, Isochrones
    from yomp._questions.climb import Climb, climb
    from yomp._questions.corridor import Corridor, corridor
    from yomp._questions.matrix import Matrix, matrix
    from yomp._questions.networks.network import network
    from yomp._questions.networks.network_result import Network
    from yomp._questions.people.coverage import coverage
    from yomp._questions.people.coverage_result import Coverage
    from yomp._questions.people.locate import locate
    from yomp._questions.people.locate_result import Locations
    from yomp._questions.reach import Reach, reach
    from yomp._questions.route import route, routes
    from yomp._questions.route_result import Route
    from yomp._questions.sources import Site
    from yomp._questions.surface import Surface, surface
    from yomp._questions.tour import tour
    from yomp._questions.tour_result import Tour
    from yomp._questions.tracks.fit_result import Fit
    from yomp._terrain.terrain import Terrain

__version__ = "0.1.0"

__all__ = [
    "XY",
    "Catchments",
    "Climb",
    "Corridor",
    "Coverage",
    "Fit",
    "Grid",
    "InputError",
    "Isochrones",
    "Itinerary",
    "Locations",
    "LonLat",
    "Matrix",
    "Network",
    "NoRouteError",
    "Reach",
    "Route",
    "Site",
    "Surface",
    "Terrain",
    "Tour",
    "YompError",
    "YompWarning",
    "climb",
    "corridor",
    "coverage",
    "draw",
    "fit",
    "follow",
    "judge",
    "locate",
    "matrix",
    "network",
    "orienteer",
    "reach",
    "read",
    "read_barriers",
    "read_ways",
    "route",
    "routes",
    "surface",
    "tour",
    "write",
]

# Each name is loaded on first use, so that a program or command pays only for what it calls.
_HOMES = {
    "_grid.grid": ("Grid",),
    "_grid.places": ("XY", "LonLat"),
    "_io.reading": ("read",),
    "_io.track_questions": ("fit", "follow"),
    "_io.ways": ("read_ways", "read_barriers"),
    "_io.writing": ("write",),
    "_maps.figure": ("draw",),
    "_terrain.terrain": ("Terrain",),
    "_questions.areas": ("Catchments", "Isochrones"),
    "_questions.climb": ("Climb", "climb"),
    "_questions.corridor": ("Corridor", "corridor"),
    "_questions.people.coverage": ("coverage",),
    "_questions.people.coverage_result": ("Coverage",),
    "_questions.tracks.fit_result": ("Fit",),
    "_questions.people.locate": ("locate",),
    "_questions.people.locate_result": ("Locations",),
    "_questions.matrix": ("Matrix", "matrix"),
    "_questions.networks.network": ("network",),
    "_questions.networks.network_result": ("Network",),
    "_orienteer": ("Itinerary", "orienteer"),
    "_questions.reach": ("Reach", "reach"),
    "_questions.route": ("route", "routes"),
    "_questions.route_result": ("Route",),
    "_questions.sources": ("Site",),
    "_questions.surface": ("Surface", "surface"),
    "_questions.tour": ("tour",),
    "_questions.tour_result": ("Tour",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("judge", "cluster"):
            return importlib.import_module(f"yomp.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f"yomp.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'yomp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
