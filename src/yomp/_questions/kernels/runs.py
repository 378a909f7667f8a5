"""Sums over sets that are stored as runs."""

from yomp._runtime.abi import FloatVector, IntegerVector
from yomp._runtime.compiler import kernel
from yomp._runtime.intrinsics import uint32_at


@kernel
def sum_runs(addresses: IntegerVector, lengths: IntegerVector, running_totals: FloatVector, sums: FloatVector) -> int:
    """Each set is `lengths` numbers at an address: the first and the end of each of its runs."""
    for index in range(len(sums)):
        edges, total = uint32_at(addresses[index]), 0.0
        for run in range(lengths[index] // 2):
            total += running_totals[edges[2 * run + 1]] - running_totals[edges[2 * run]]
        sums[index] = total
    return 0
