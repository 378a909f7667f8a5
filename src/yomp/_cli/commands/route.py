from typing import Annotated

import yomp
from yomp._cli.options import Goal, Planning, Start
from yomp._cli.parsing import option


def route(
    options: Planning,
    start: Start,
    goal: Goal,
    via: Annotated[list[str] | None, option("A point to pass through. Repeatable.", metavar="POINT")] = None,
) -> None:
    """The cheapest way from one point to another."""
    from yomp._cli.job import Job

    with Job(yomp.Route, options) as job:
        ends = job.place(start, "--from"), job.place(goal, "--to")
        job.deliver(job.ask("route", *ends, via=[job.place(text, "--via") for text in via or ()]))
