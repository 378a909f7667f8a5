from yomp._cli.ends import Goal, Start, end_of, files_among
from yomp._cli.options import Planning


def corridor(options: Planning, start: Start, goal: Goal) -> None:
    """For each cell, the cost of the best trip between two points or areas that passes through it."""
    from yomp._cli.job import Job

    with Job("corridor", options, *files_among(start, goal)) as job:
        job.deliver(job.ask("corridor", end_of(job, start, "--from"), end_of(job, goal, "--to")))
