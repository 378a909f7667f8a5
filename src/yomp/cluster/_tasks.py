"""What workers do. Every task may be run again after a failure, with the same outcome."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yomp._grid.window import Cell, CellArray
from yomp._questions.result import touches_edge
from yomp._runtime.threads import ThreadPool
from yomp._search.in_memory import drop_above
from yomp._search.layout import COSTS
from yomp._search.search import Flood, blank_field, field_along, rim_cells
from yomp._search.solver import descend_from
from yomp._search.tiled import Field, Seeds
from yomp._terrain.terrain import Terrain
from yomp.cluster._store import Block, DamagedBlockError, Store


@dataclass(frozen=True)
class Pass:
    """One search over the blocks. Unless it measures costs, it keeps to the cheapest ways of `settled`."""

    store: Store
    reverse: bool = False
    measure: int = COSTS
    settled: Store | None = None


class Report(NamedTuple):
    """A block as it is stored."""

    border: Seeds  # the values on both sides of its edge, and at the cells watched, where there are any
    reached: int


def visit(
    terrain: Terrain, work: Pass, block: Block, true_halo: Seeds, watched: CellArray, offers: Seeds, limit: float
) -> Report:
    """Take in what neighbours and sources offer, with the ordinary engine, and save the block."""
    field = _field(terrain, work, block, true_halo)
    flood = Flood(field, limit)
    flood.seed(offers)
    flood.run(ThreadPool())
    drop_above(field, limit)
    values = field.over(work.store.tiling.with_halo(block))
    work.store.save(block, values)
    return _report(work.store, block, values, watched)


def survey(store: Store, block: Block, watched: CellArray) -> Report | None:
    """A damaged block is dropped: its neighbours' offers will make it again."""
    try:
        values = store.load(block)
    except DamagedBlockError:
        store.forget(block)
        return None
    return None if values is None else _report(store, block, values, watched)


def trace(terrain: Terrain, work: Pass, block: Block, true_halos: tuple[Seeds, Seeds], cell: Cell) -> Seeds:
    """The way down to a cell from where it enters the block, with the cost at each cell."""
    field = _field(terrain, work, block, true_halos[0])
    _overwrite(field, true_halos[1])
    cells = descend_from(field, cell)
    return Seeds(cells, (field.settled or field).at(cells))


def add_round_trips(
    out: Store, back: Store, best: Store, labels: Store, block: Block, label: int, budget: float
) -> None:
    """Sources come in order, so the first keeps a tie."""
    there, home = out.load(block), back.load(block)
    if there is None or home is None:
        return
    costs, old_costs, old_labels = there + home, best.load(block), labels.load(block)
    old_costs = np.full(costs.shape, math.inf) if old_costs is None else old_costs
    wins = (costs < old_costs) & (costs <= budget)
    # Labels go first: if the costs are then lost, the same cells win again.
    labels.save(
        block, np.where(wins, np.uint32(label), np.uint32(labels.missing) if old_labels is None else old_labels)
    )
    best.save(block, np.where(wins, costs, old_costs))


def summarise(store: Store, block: Block) -> tuple[int, float, bool]:
    """How many cells were reached, the highest cost, and whether any is on the raster's edge."""
    tiling, values = store.tiling, store.load(block)
    assert values is not None
    costs = values[tiling.window(block).within(tiling.with_halo(block))]
    reached = costs < math.inf
    return (
        int(reached.sum()),
        float(costs.max(initial=0, where=reached)),
        touches_edge(tiling.raster, tiling.window(block), reached),
    )


def _field(terrain: Terrain, work: Pass, block: Block, true_halo: Seeds) -> Field:
    window = work.store.tiling.with_halo(block).intersection(work.store.tiling.raster)
    field = blank_field(terrain, window, ThreadPool(), reverse=work.reverse)
    if work.settled is not None:
        _restore(field, work.settled, block)
        _overwrite(field, true_halo)
        field = field_along(field, work.measure, ThreadPool())
    _restore(field, work.store, block)
    return field


def _restore(field: Field, store: Store, block: Block) -> None:
    if (values := store.load(block)) is not None:
        field.array[store.tiling.with_halo(block).within(field.padded)] = values


def _overwrite(field: Field, true_halo: Seeds) -> None:
    """A block's own idea of its halo is only an upper bound; following cheapest ways needs the real costs."""
    field.array[tuple((true_halo.cells - field.padded.corner).T)] = true_halo.values


def _report(store: Store, block: Block, values: NDArray[np.float64], watched: CellArray) -> Report:
    window = store.tiling.with_halo(block)
    cells = np.concatenate([rim_cells(window, 2 * store.tiling.halo), watched])
    border = Seeds(cells, values[tuple((cells - window.corner).T)])
    return Report(border.where(border.values != store.missing), int(np.count_nonzero(values != store.missing)))
