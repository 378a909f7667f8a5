import yomp
from yomp._cli.options import Budget, Planning, Start


def reach(options: Planning, start: Start, budget: Budget) -> None:
    """How far and how high you can go and still be back in time."""
    from yomp._cli.job import Job

    with Job(yomp.Reach, options) as job:
        job.deliver(job.ask("reach", job.place(start, "--from"), budget))
