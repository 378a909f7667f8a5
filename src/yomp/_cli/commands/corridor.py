import yomp
from yomp._cli.options import Goal, Planning, Start


def corridor(options: Planning, start: Start, goal: Goal) -> None:
    """For each cell, the cost of the best trip between two points that passes through it."""
    from yomp._cli.job import Job

    with Job(yomp.Corridor, options) as job:
        job.deliver(job.ask("corridor", job.place(start, "--from"), job.place(goal, "--to")))
