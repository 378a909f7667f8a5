from typing import Annotated

from yomp._cli.ends import Goal, Start, end_of, files_among
from yomp._cli.options import Planning
from yomp._cli.parsing import Kind, option


def route(
    options: Planning,
    start: Start,
    goal: Goal,
    via: Annotated[
        list[str] | None,
        option("A point to pass through. Repeatable.", metavar="POINT", takes=(Kind.POINT, Kind.POINTS)),
    ] = None,
) -> None:
    """The cheapest way from one point or area to another."""
    from yomp._cli.job import Job

    with Job("route", options, *files_among(start, goal)) as job:
        ends = end_of(job, start, "--from"), end_of(job, goal, "--to")
        job.deliver(job.ask("route", *ends, via=[job.place(text, "--via") for text in via or ()]))
