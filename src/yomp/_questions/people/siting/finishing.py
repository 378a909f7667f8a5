"""Among choices that cover the same people, the one that a planner would expect, in the order to build it."""

import functools
import heapq
import math

import numpy as np

from yomp._questions.people.population import Census
from yomp._questions.people.siting.runs import homes_in, runs_of
from yomp._questions.people.siting.sites import Sites, Trips
from yomp._runtime.arrays import Floats, Indices
from yomp._search.executor import Executor


class Plan:
    """Chosen sites, each with the homes that it reaches."""

    def __init__(self, executor: Executor, sites: Sites, trips: Trips, homes: Indices, people: Floats) -> None:
        self._executor, self._sites, self._trips, self._homes, self._people = executor, sites, trips, homes, people
        self._width = executor.graph.georef.shape[1]
        self._reached: dict[int, Indices] = {}

    def add(self, sites: list[int]) -> None:
        found = self._executor.run("Searching", [functools.partial(self._homes_of, site) for site in sites])
        self._reached.update(zip(sites, found, strict=True))

    def centre(self) -> None:
        """Move each site among the people who rely on it, where that loses none of them."""
        times = np.zeros(len(self._homes), np.int64)
        for reached in self._reached.values():
            times[reached] += 1
        for site, reached in list(self._reached.items()):
            if len(own := reached[times[reached] == 1]) == 0:
                continue
            cells, people = np.column_stack(np.divmod(self._homes[own], self._width)), self._people[own]
            for target in (np.average(cells, axis=0, weights=people), cells[people.argmax()]):
                if (other := int(((self._sites.cells - target) ** 2).sum(axis=1).argmin())) in self._reached:
                    break
                if np.isin(own, instead := self._homes_of(other, self._executor)).all():
                    times[self._reached.pop(site)] -= 1
                    times[instead] += 1
                    self._reached[other] = instead
                    break

    def pad(self, count: int, census: Census) -> None:
        """Sites that can gain nobody go where most people live."""
        if missing := count - len(self._reached):
            homes, cells = (each @ (self._width, 1) for each in (census.cells, self._sites.cells))
            at = homes.searchsorted(cells).clip(max=len(homes) - 1)
            order = np.argsort(-census.counts[at] * (homes[at] == cells), kind="stable")
            self.add(order[~np.isin(order, list(self._reached))][:missing].tolist())

    def by_gain(self) -> tuple[Indices, Floats]:
        """The sites and their gains. Each adds the most people to those before it."""
        left, gains, waiting = self._people.copy(), {}, [(-math.inf, site) for site in sorted(self._reached)]
        while waiting:
            site = heapq.heappop(waiting)[1]
            gain = float(left[self._reached[site]].sum())
            if waiting and (-gain, site) > waiting[0]:
                heapq.heappush(waiting, (-gain, site))
            else:
                left[self._reached[site]], gains[site] = 0, gain
        return np.array(list(gains)), np.array(list(gains.values()))

    def _homes_of(self, site: int, executor: Executor) -> Indices:
        return homes_in(runs_of(self._trips.from_any(self._sites, site, site + 1, executor), self._homes, self._width))
