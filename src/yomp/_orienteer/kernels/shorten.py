"""Local search on the order of a route, around touched nodes: 2-opt, or-opt and string swaps."""

from yomp._orienteer.kernels.problem import Floats, Integers
from yomp._orienteer.kernels.route import pop, reverse
from yomp._orienteer.kernels.workspace import Route, Workspace
from yomp._runtime.compiler import helper, inline

_LONGEST_SHIFT = 3
_SWAP_BREADTH = 6


@helper
def shorten(costs: Floats, shop: Workspace, route: Route, least: float) -> None:
    """Make moves that save more than `least` until no touched node has one.

    `shop.skew` prices a reversal in O(1). On a symmetric matrix it stays at zero.
    """
    order, skew = route.order, shop.skew
    end = route.place[-1]
    stale = shop.directed
    # The count is never reached, unless rounding in `skew` makes two moves undo each other.
    for _ in range(100 * len(order)):
        if not route.touched[0]:
            break
        node = pop(route.touched, route.touched[0])
        here = route.place[node]
        # Most repairs put most nodes back where they were.
        company = order[max(here - 1, 0)] * len(order) + order[min(here + 1, end)]
        if here < 0 or shop.settled[node] == company:
            continue
        if stale:
            for index in range(1, end - 1):
                source, target = order[index], order[index + 1]
                skew[index + 1] = skew[index] + costs[target, source] - costs[source, target]
        moved = _improve(costs, shop.neighbours, route, skew, least, node)
        if shop.directed and not moved and here < end:
            moved = _swap_strings(costs, shop.neighbours, route, least, node)
        if not moved:
            shop.settled[node] = company
        stale = moved and shop.directed


@inline
def _swap_strings(costs: Floats, neighbours: Integers, route: Route, least: float, node: int) -> bool:
    """Exchange two adjacent strings of any length: the one change of three legs that turns nothing round."""
    order, place = route.order, route.place
    first = place[node]
    follower = order[first + 1]
    breadth = min(_SWAP_BREADTH, neighbours.shape[1])
    for rank in range(breadth):
        second = place[neighbours[node, rank]] - 1
        saving = costs[node, follower] - costs[node, neighbours[node, rank]]
        if second < 0 or saving <= 0:
            continue
        loose = order[second]
        saving += costs[loose, order[second + 1]]
        for other in range(breadth):
            target = neighbours[loose, other]
            third = place[target] - 1
            if third < 0 or (first < second) + (second < third) + (third < first) != 2:
                continue
            if saving - costs[loose, target] + costs[order[third], target] - costs[order[third], follower] > least:
                low, high = min(first, second, third), max(first, second, third)
                _shift(route, low + 1, first + second + third - low - high, high)
                return True
    return False


@inline
def _improve(costs: Floats, neighbours: Integers, route: Route, skew: Floats, least: float, node: int) -> bool:
    """Make the first saving reversal or short shift that puts `node` beside one of its neighbours."""
    order, place = route.order, route.place
    here, end = place[node], place[-1]
    for side in range(2):
        cut = here - side
        if not 0 <= cut < end:
            continue
        leg = costs[order[cut], order[cut + 1]]
        for rank in range(neighbours.shape[1]):
            near = neighbours[node, rank]
            if min(costs[node, near], costs[near, node]) >= leg:
                break
            there = place[near]
            if there < 0:
                continue
            first, last = min(here, there) - side + 1, max(here, there) - side
            if 0 < first < last < end:
                before, head, tail, after = order[first - 1], order[first], order[last], order[last + 1]
                change = costs[before, tail] + costs[head, after] - costs[before, head] - costs[tail, after]
                if change + skew[last] - skew[first] < -least:
                    reverse(route, first, last)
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
                        change += costs[left, tail] + costs[head, right] + skew[last] - skew[first]
                    else:
                        change += costs[left, head] + costs[tail, right]
                    if change < -least:
                        if backwards:
                            reverse(route, first, last)
                        _shift(route, first, last, gap)
                        return True
    return False


@helper
def _shift(route: Route, first: int, last: int, gap: int) -> None:
    """Move the stops from `first` to `last` to just after the stop `gap`."""
    low, middle, high = (first, last, gap) if gap > last else (gap + 1, first - 1, last)
    reverse(route, low, middle)
    reverse(route, middle + 1, high)
    reverse(route, low, high)
