"""The search's compiled code. Kernels call one another by address, so each is compiled once, and only if needed."""

from yomp._runtime.kernel import Kernel


def _kernel(name: str) -> Kernel:
    return Kernel(f"_search.kernels.{name}")


SEED, WORK, DESCEND = map(_kernel, ("tile_queue.seed", "tiles.work", "tracing.descend"))
FIND_PATHS, RELAX_CELLS = map(_kernel, ("batch.find_paths", "dijkstra.relax_cells"))
KEEP_CHEAPEST_WAYS = _kernel("pricing.keep_cheapest_ways")
PRICING = {rule: _kernel(f"pricing.price_{rule}") for rule in ("friction", "tolls", "slopes")}
