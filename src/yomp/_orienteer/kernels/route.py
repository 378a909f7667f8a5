"""The edits that the heuristic makes to a route, and its random numbers."""

import math

import numpy as np

from yomp._orienteer.kernels.problem import Integers
from yomp._orienteer.kernels.workspace import Generator, Route
from yomp._runtime.compiler import helper, inline


@inline
def uniform(generator: Generator) -> float:
    """From 0 up to 1: the high bits of a linear congruential generator."""
    generator[0] = generator[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(generator[0] >> np.uint64(11))) * 2.0**-53


@inline
def exponential(generator: Generator) -> float:
    return -math.log(1 - uniform(generator))


@inline
def below(generator: Generator, count: int) -> int:
    return int(uniform(generator) * count)


@inline
def push(pile: Integers, node: int) -> None:
    """Add a node once. A pile is a count, that many nodes, and from the far end a flag per node."""
    if not pile[-1 - node]:
        pile[-1 - node] = 1
        pile[0] += 1
        pile[pile[0]] = node


@inline
def pop(pile: Integers, index: int) -> int:
    """Take out the node at `index`, counted from 1."""
    node = pile[index]
    pile[index] = pile[pile[0]]
    pile[0] -= 1
    pile[-1 - node] = 0
    return node


@helper
def load(route: Route, order: Integers) -> None:
    """Become the tour that `order` begins with."""
    for node in range(len(route.place)):
        route.place[node] = -1
    for index in range(len(order)):
        route.order[index] = order[index]
        route.place[order[index]] = index
        if order[index] == len(order) - 1:
            break


@inline
def store(route: Route, order: Integers) -> None:
    for index in range(route.place[-1] + 1):
        order[index] = route.order[index]


@helper
def insert(route: Route, site: int, after: int) -> None:
    order, place = route.order, route.place
    for index in range(place[-1], after, -1):
        node = order[index]
        order[index + 1] = node
        place[node] = index + 1
    order[after + 1] = site
    place[site] = after + 1
    for index in range(after, after + 3):
        push(route.touched, order[index])


@inline
def evict(route: Route, site: int) -> None:
    """Mark a site for `close_gaps` to remove, and as one to try again."""
    route.place[site] = -1
    push(route.wanted, site)


@helper
def want_nearby(neighbours: Integers, route: Route, centre: int, count: int) -> None:
    """Want whichever of the `count` nearest neighbours of `centre` are not on the route."""
    for rank in range(min(count, neighbours.shape[1])):
        if route.place[neighbours[centre, rank]] < 0:
            push(route.wanted, neighbours[centre, rank])


@helper
def close_gaps(route: Route) -> None:
    order, place = route.order, route.place
    kept = 0
    for index in range(1, place[-1] + 1):
        node = order[index]
        if place[node] >= 0:
            if place[order[index - 1]] < 0:
                push(route.touched, order[kept])
                push(route.touched, node)
            kept += 1
            order[kept] = node
            place[node] = kept


@helper
def reverse(route: Route, first: int, last: int) -> None:
    """Turn round the stops from `first` to `last`, both included."""
    order, place = route.order, route.place
    for index in (first - 1, first, last, last + 1):
        push(route.touched, order[index])
    while first < last:
        head, tail = order[first], order[last]
        order[first], order[last] = tail, head
        place[tail], place[head] = first, last
        first += 1
        last -= 1
