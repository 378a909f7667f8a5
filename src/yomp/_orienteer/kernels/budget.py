"""The refill rule, shared by the exact and the heuristic kernels."""

from yomp._orienteer.kernels.problem import Problem
from yomp._runtime.compiler import inline


@inline
def refilled(problem: Problem, spent: float, allowance: float, refill: float) -> float:
    """The allowance after a visit. A budget that is already above the capacity is kept."""
    return max(allowance, min(allowance + refill, spent + problem.capacity, problem.deadline))
