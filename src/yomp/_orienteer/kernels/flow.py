"""Finds the groups of sites that a fractional tour visits more than it enters."""

from yomp._runtime.abi import FlagMatrix, FlagVector, FloatMatrix, FloatVector, IntegerMatrix, IntegerVector
from yomp._runtime.compiler import helper, kernel

_EMPTY = 1e-9
_SHORTFALL = 1e-3


@kernel
def find_subtours(
    flow: FloatMatrix, visited: FloatVector, residual: FloatMatrix, scratch: IntegerMatrix, groups: FlagMatrix
) -> int:
    """Mark groups round each site into which less flows than `visited[site]`, if there are any.

    They are minimum cuts between the start and the site, found by augmenting paths: the smallest goes in
    `groups[site]`, and the largest in the second half of `groups`. Sites that an earlier group covers are
    skipped. `scratch` has a row of adjacent nodes per node, and three rows more.
    """
    count = len(flow)
    start = count - 2
    degree, queue, onward = scratch[count], scratch[count + 1], scratch[count + 2]
    for node in range(count):
        degree[node] = 0
        for other in range(count):
            if flow[node, other] + flow[other, node] > _EMPTY:
                scratch[node, degree[node]] = other
                degree[node] += 1

    for site in range(start):
        missing = visited[site]
        for earlier in range(site):
            if groups[earlier, site] and visited[earlier] >= visited[site] - _EMPTY:
                missing = 0.0
        for node in range(count):
            for index in range(degree[node]):
                residual[node, scratch[node, index]] = flow[node, scratch[node, index]]
        while missing > _SHORTFALL:
            for node in range(count):
                onward[node] = -1
            queue[0] = onward[site] = site
            head, tail = 0, 1
            while head < tail and onward[start] < 0:
                node = queue[head]
                head += 1
                for index in range(degree[node]):
                    other = scratch[node, index]
                    if onward[other] < 0 and residual[other, node] > _EMPTY:
                        onward[other], queue[tail] = node, other
                        tail += 1
            if onward[start] < 0:
                for index in range(tail):
                    groups[site, queue[index]] = True
                _mark_unreachable(residual, scratch, groups[count + site])
                break
            node, amount = start, missing
            while node != site:
                amount = min(amount, residual[node, onward[node]])
                node = onward[node]
            node = start
            while node != site:
                residual[node, onward[node]] -= amount
                residual[onward[node], node] += amount
                node = onward[node]
            missing -= amount
    return 0


@helper
def _mark_unreachable(residual: FloatVector, scratch: IntegerVector, group: FlagVector) -> None:
    """Mark the sites that the start cannot reach in the residual network."""
    count = len(residual)
    degree, queue = scratch[count], scratch[count + 1]
    for node in range(count):
        group[node] = node < count - 2
    queue[0] = count - 2
    head, tail = 0, 1
    while head < tail:
        node = queue[head]
        head += 1
        for index in range(degree[node]):
            other = scratch[node, index]
            if group[other] and residual[node, other] > _EMPTY:
                group[other], queue[tail] = False, other
                tail += 1
