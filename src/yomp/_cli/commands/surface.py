import math
import re
from pathlib import Path
from typing import Annotated

import yomp
from yomp._cli.options import POINT_HELP, Cluster, Layers, Outputs, Points, Reading, Threads, option
from yomp._cli.reporting import ProgressBar


def surface(
    layers: Layers,
    reading: Reading,
    points: Points,
    outputs: Outputs,
    blocks: Cluster,
    starts: Annotated[
        list[str] | None, option(f"A source: {POINT_HELP} Repeatable.", "--from", metavar="POINT")
    ] = None,
    sources: Annotated[str | None, option("A table, vector file or raster of sources.", metavar="FILE")] = None,
    direction: Annotated[str, option("From the sources, to them, or both.", metavar="out|back|round-trip")] = "out",
    budget: Annotated[str | None, option("Stop at this duration or cost.", metavar="AMOUNT")] = None,
    nearest: Annotated[
        list[Path] | None, option("Write catchments: a raster, polygons or a map.", metavar="FILE")
    ] = None,
    isochrones: Annotated[str | None, option("Levels for polygons and maps, such as 1h,2h.", metavar="LEVELS")] = None,
    threads: Threads = None,
) -> None:
    """The cost of every cell from or to the nearest source, with catchments and isochrones."""
    from yomp._cli.clusters import planner
    from yomp._cli.job import Job
    from yomp._io.sites import read_sources
    from yomp._questions.surface import as_levels, check_direction
    from yomp._text.quantities import as_amount

    if bool(starts) == bool(sources):
        raise yomp.InputError("Give the sources with either --from or --sources.")
    check_direction(direction)
    catchments = [(yomp.Catchments, path) for path in nearest or ()]
    job = Job.load(yomp.Surface, layers, reading, points, outputs, sources, also_writes=catchments)
    unit = job.terrain.unit
    limit = math.inf if budget is None else as_amount(budget, unit, "--budget")
    levels = (
        None if isochrones is None else as_levels(re.split(";" if ";" in isochrones else ",", isochrones), unit, limit)
    )
    given, start_costs = (
        read_sources(sources, job.style, unit)
        if sources
        else ([job.place(text, "--from") for text in starts or ()], None)
    )

    with planner(blocks, threads) as (plan, keywords):
        with ProgressBar() as progress:
            question = {"direction": direction, "budget": limit, "start_costs": start_costs}
            found = plan.surface(job.terrain, job.snapped(given), progress=progress, **question, **keywords)
        job.deliver(
            found, found.isochrones(levels) if levels else None, [(found.catchments(), path) for path in nearest or ()]
        )
