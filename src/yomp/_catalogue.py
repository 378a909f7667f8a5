"""The table of questions. The command, its cluster options, the QGIS plugin and the reports all go by it.

For a question `name`, `yomp.name` asks it, `yomp._cli.commands.name` is its command, and `yomp._report.name` has a
class that reports on each of its results: `RouteReport` for a `Route`.
"""

from typing import Literal, NamedTuple


class Question(NamedTuple):
    results: tuple[str, ...]  # the names of their classes; it gives the first
    cluster: Literal["blocks", "searches"] | None = None  # what each task of a cluster gets, if it runs on one
    qgis: Literal["vector", "raster"] | None = None  # if the plugin has it, whether a raster is wanted by default too


QUESTIONS = {
    "route": Question(("Route",), "blocks", "vector"),
    "reach": Question(("Reach",), "blocks", "vector"),
    "surface": Question(("Surface", "Isochrones", "Catchments"), "blocks", "raster"),
    "matrix": Question(("Matrix",), "searches"),
    "network": Question(("Network",), "searches", "raster"),
    "corridor": Question(("Corridor",), "blocks"),
    "coverage": Question(("Coverage",), "blocks", "raster"),  # it is its surface that runs on the cluster
    "tour": Question(("Tour",), "blocks", "vector"),
    "follow": Question(("FollowedRoute",)),
    "fit": Question(("Fit",)),
    "locate": Question(("Locations",)),
    "climb": Question(("Climb",)),
}
