"""The tour solvers' compiled code."""

from yomp._runtime.kernel import Kernel

ANNEAL, FIND_SUBTOURS, EXTEND, CLOSE = (
    Kernel(f"_orienteer.kernels.{name}")
    for name in ("anneal.anneal", "flow.find_subtours", "subsets.extend", "subsets.close")
)
