"""Local search on the order of a tour, around active nodes: 2-opt, or-opt and string swaps."""

from yomp._orienteer.kernels.tour import pop, reverse
from yomp._orienteer.kernels.workspace import ArrayTour, Workspace
from yomp._runtime.abi import FloatVector, IntegerVector
from yomp._runtime.compiler import helper, inline

_LONGEST_SHIFT = 3
_SWAP_BREADTH = 6


@helper
def local_search(costs: FloatVector, workspace: Workspace, tour: ArrayTour, least: float) -> None:
    """Make moves that save more than `least` until no active node has one.

    `workspace.reversal` prices a reversal in O(1). On a symmetric matrix it stays at zero.
    """
    order, reversal = tour.order, workspace.reversal
    end = tour.position[-1]
    stale = workspace.directed
    # The count is never reached, unless rounding in `reversal` makes two moves undo each other.
    for _ in range(100 * len(order)):
        if not tour.active[0]:
            break
        node = pop(tour.active, tour.active[0])
        here = tour.position[node]
        # Most repairs put most nodes back where they were.
        adjacent = order[max(here - 1, 0)] * len(order) + order[min(here + 1, end)]
        if here < 0 or workspace.last_adjacent[node] == adjacent:
            continue
        if stale:
            for index in range(1, end - 1):
                source, target = order[index], order[index + 1]
                reversal[index + 1] = reversal[index] + costs[target, source] - costs[source, target]
        moved = _improve(costs, workspace.neighbours, tour, reversal, least, node)
        if workspace.directed and not moved and here < end:
            moved = _swap_strings(costs, workspace.neighbours, tour, least, node)
        if not moved:
            workspace.last_adjacent[node] = adjacent
        stale = moved and workspace.directed


@inline
def _swap_strings(costs: FloatVector, neighbours: IntegerVector, tour: ArrayTour, least: float, node: int) -> bool:
    """Exchange two adjacent strings of any length: the one change of three legs that reverses nothing."""
    order, position = tour.order, tour.position
    first = position[node]
    follower = order[first + 1]
    breadth = min(_SWAP_BREADTH, neighbours.shape[1])
    for rank in range(breadth):
        second = position[neighbours[node, rank]] - 1
        saving = costs[node, follower] - costs[node, neighbours[node, rank]]
        if second < 0 or saving <= 0:
            continue
        loose = order[second]
        saving += costs[loose, order[second + 1]]
        for other in range(breadth):
            target = neighbours[loose, other]
            third = position[target] - 1
            if third < 0 or (first < second) + (second < third) + (third < first) != 2:
                continue
            if saving - costs[loose, target] + costs[order[third], target] - costs[order[third], follower] > least:
                low, high = min(first, second, third), max(first, second, third)
                _shift(tour, low + 1, first + second + third - low - high, high)
                return True
    return False


@inline
def _improve(
    costs: FloatVector, neighbours: IntegerVector, tour: ArrayTour, reversal: FloatVector, least: float, node: int
) -> bool:
    """Make the first saving reversal or short shift that puts `node` beside one of its neighbours."""
    order, position = tour.order, tour.position
    here, end = position[node], position[-1]
    for side in range(2):
        cut = here - side
        if not 0 <= cut < end:
            continue
        leg = costs[order[cut], order[cut + 1]]
        for rank in range(neighbours.shape[1]):
            near = neighbours[node, rank]
            if min(costs[node, near], costs[near, node]) >= leg:
                break
            there = position[near]
            if there < 0:
                continue
            first, last = min(here, there) - side + 1, max(here, there) - side
            if 0 < first < last < end:
                before, head, tail, after = order[first - 1], order[first], order[last], order[last + 1]
                change = costs[before, tail] + costs[head, after] - costs[before, head] - costs[tail, after]
                if change + reversal[last] - reversal[first] < -least:
                    reverse(tour, first, last)
                    return True
            for extra in range(_LONGEST_SHIFT):
                # Either the string behind the cut goes to `near`, or a string from `near` fills the cut.
                for variant in range(4):
                    if variant < 2:
                        first, gap = here - extra * (1 - side), there - variant
                    else:
                        first, gap = there - extra * (variant - 2), cut
                    last = first + extra
                    if first < 1 or last >= end or not 0 <= gap < end or first - 1 <= gap <= last:
                        continue
                    before, head, tail, after = order[first - 1], order[first], order[last], order[last + 1]
                    left, right = order[gap], order[gap + 1]
                    change = costs[before, after] - costs[before, head] - costs[tail, after] - costs[left, right]
                    backwards = variant in (side, 3 - side)
                    if backwards:
                        change += costs[left, tail] + costs[head, right] + reversal[last] - reversal[first]
                    else:
                        change += costs[left, head] + costs[tail, right]
                    if change < -least:
                        if backwards:
                            reverse(tour, first, last)
                        _shift(tour, first, last, gap)
                        return True
    return False


@helper
def _shift(tour: ArrayTour, first: int, last: int, gap: int) -> None:
    """Move the stops from `first` to `last` to just after the stop `gap`."""
    low, middle, high = (first, last, gap) if gap > last else (gap + 1, first - 1, last)
    reverse(tour, low, middle)
    reverse(tour, middle + 1, high)
    reverse(tour, low, high)
