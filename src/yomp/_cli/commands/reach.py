from yomp._cli.options import BackBy, Budget, Planning, Start


def reach(options: Planning, start: Start, budget: Budget = None, back_by: BackBy = None) -> None:
    """How far and how high you can go and still be back in time."""
    from yomp._cli.budgets import settle_budget
    from yomp._cli.job import Job

    amount = settle_budget(budget, back_by, options.outputs)
    with Job("reach", options) as job:
        job.deliver(job.ask("reach", job.place(start, "--from"), amount))
