from typing import Annotated, Any

import yomp
from yomp._cli.options import Budget, Layers, Outputs, Points, Reading, Start, Threads, option
from yomp._cli.reporting import ProgressBar


def tour(
    layers: Layers,
    reading: Reading,
    points: Points,
    outputs: Outputs,
    start: Start,
    sites: Annotated[str, option("Points, with optional name, prize, visit, refill and required.", metavar="FILE")],
    budget: Budget,
    end: Annotated[str | None, option("Where to end, if not at the start.", "--to", metavar="POINT")] = None,
    visit: Annotated[str, option("The cost of a stop at a site that gives none.", metavar="AMOUNT")] = "0",
    capacity: Annotated[str | None, option("The most that refills can raise the budget to.", metavar="AMOUNT")] = None,
    time_limit: Annotated[str | None, option("How long to search; 10 s by default.", metavar="SECONDS")] = None,
    iterations: Annotated[int | None, option("Limit work instead of time, for a repeatable run.", metavar="N")] = None,
    seed: Annotated[int, option("Seeds the search.", metavar="N")] = 0,
    threads: Threads = None,
) -> None:
    """Which sites to visit on a budget, in what order, and by what way."""
    from yomp._cli.job import Job
    from yomp._cli.warming import solvers_compiled_aside
    from yomp._io.sites import read_sites
    from yomp._runtime.threads import ThreadPool
    from yomp._text.quantities import SECONDS, as_amount

    job = Job.load(yomp.Tour, layers, reading, points, outputs, sites)
    home, unit = job.place(start, "--from"), job.terrain.unit
    listed = job.snapped(read_sites(sites, job.style, unit, as_amount(visit, unit, "--visit")))
    settings: dict[str, Any] = {
        "capacity": capacity,
        "iterations": iterations,
        "seed": seed,
        "threads": threads,
    }
    if time_limit is not None:
        settings["time_limit"] = as_amount(
            time_limit + "s" * time_limit.replace(".", "").isdigit(), SECONDS, "--time-limit"
        )
    if end is not None:
        settings["end"] = job.place(end, "--to")
    has_spare_core = ThreadPool.of(threads, None).threads > 1
    with solvers_compiled_aside(has_spare_core), ProgressBar() as progress:
        found = yomp.tour(job.terrain, home, listed, budget, progress=progress, **settings)
    job.deliver(found)
