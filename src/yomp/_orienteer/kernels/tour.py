"""The edits that the heuristic makes to a tour, and its random numbers."""

import math

import numpy as np

from yomp._orienteer.kernels.workspace import ArrayTour, Generator
from yomp._runtime.abi import IntegerVector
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
def push(worklist: IntegerVector, node: int) -> None:
    """Add a node once. A worklist is a count, that many nodes, and from the far end a flag per node."""
    if not worklist[-1 - node]:
        worklist[-1 - node] = 1
        worklist[0] += 1
        worklist[worklist[0]] = node


@inline
def pop(worklist: IntegerVector, index: int) -> int:
    """Take out the node at `index`, counted from 1."""
    node = worklist[index]
    worklist[index] = worklist[worklist[0]]
    worklist[0] -= 1
    worklist[-1 - node] = 0
    return node


@helper
def load(tour: ArrayTour, order: IntegerVector) -> None:
    """Load the tour that `order` begins with."""
    for node in range(len(tour.position)):
        tour.position[node] = -1
    for index in range(len(order)):
        tour.order[index] = order[index]
        tour.position[order[index]] = index
        if order[index] == len(order) - 1:
            break


@inline
def store(tour: ArrayTour, order: IntegerVector) -> None:
    for index in range(tour.position[-1] + 1):
        order[index] = tour.order[index]


@helper
def insert(tour: ArrayTour, site: int, after: int) -> None:
    order, position = tour.order, tour.position
    for index in range(position[-1], after, -1):
        node = order[index]
        order[index + 1] = node
        position[node] = index + 1
    order[after + 1] = site
    position[site] = after + 1
    for index in range(after, after + 3):
        push(tour.active, order[index])


@inline
def mark_removed(tour: ArrayTour, site: int) -> None:
    """Mark a site for `compact` to remove, and as one to try again."""
    tour.position[site] = -1
    push(tour.candidates, site)


@helper
def add_candidates(neighbours: IntegerVector, tour: ArrayTour, centre: int, count: int) -> None:
    """Add whichever of the `count` nearest neighbours of `centre` are not on the tour."""
    for rank in range(min(count, neighbours.shape[1])):
        if tour.position[neighbours[centre, rank]] < 0:
            push(tour.candidates, neighbours[centre, rank])


@helper
def compact(tour: ArrayTour) -> None:
    order, position = tour.order, tour.position
    kept = 0
    for index in range(1, position[-1] + 1):
        node = order[index]
        if position[node] >= 0:
            if position[order[index - 1]] < 0:
                push(tour.active, order[kept])
                push(tour.active, node)
            kept += 1
            order[kept] = node
            position[node] = kept


@helper
def reverse(tour: ArrayTour, first: int, last: int) -> None:
    """Reverse the stops from `first` to `last`, both included."""
    order, position = tour.order, tour.position
    for index in (first - 1, first, last, last + 1):
        push(tour.active, order[index])
    while first < last:
        head, tail = order[first], order[last]
        order[first], order[last] = tail, head
        position[tail], position[head] = first, last
        first += 1
        last -= 1
