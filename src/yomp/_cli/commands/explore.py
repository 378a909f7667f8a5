from typing import Annotated

from yomp._cli.options import PointOptions, RasterOptions, TerrainOptions
from yomp._cli.parsing import option

Port = Annotated[int | None, option("The explorer's port on 127.0.0.1; by default, a free one.", metavar="N")]
NoBrowser = Annotated[bool, option("Only print the explorer's address.", "--no-browser")]


def explore(
    layers: TerrainOptions,
    reading: RasterOptions,
    points: PointOptions,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Open a map on which the area in reach and the route follow the pointer."""
    from yomp._cli.exploring import run_explorer

    run_explorer(layers, reading, points, port, no_browser)
