"""One row of a tile as a single SIMD value, with ordinary operators.

LLVM splits a row into whatever registers the processor has, so sweeps are vectorised by construction, and
each lane rounds exactly as a scalar would. Scalars are broadcast wherever a row is expected.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from yomp._runtime.lanes import LANES

DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
FLAGS = ir.VectorType(ir.IntType(1), LANES)
_WORDS = ir.VectorType(ir.IntType(64), LANES)


class _Vector(types.Type):
    def __init__(self, name: str, element: str) -> None:
        self.element = element
        super().__init__(name)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, DOUBLES if vector.element == "float" else FLAGS)


ROW, MASK = _Vector("Row", "float"), _Vector("Mask", "flag")
Row = Any


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(kind, _Vector):
        return value
    scalar = context.cast(builder, value, kind, types.float64)
    single = builder.insert_element(ir.Constant(DOUBLES, ir.Undefined), scalar, ir.IntType(32)(0))
    return _shuffle(builder, single, single, [0] * LANES)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, value, kind) for value, kind in pairs))

    return lower


def _define_operator(operation: Any, result: _Vector, emit: Callable[..., Any]) -> None:
    @type_callable(operation)
    def _type(context: Any) -> Any:
        return lambda left, right: result if isinstance(left, _Vector) or isinstance(right, _Vector) else None

    for pair in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(operation, *pair)(_lowering(emit))


_define_operator(operator.add, ROW, ir.IRBuilder.fadd)
_define_operator(operator.sub, ROW, ir.IRBuilder.fsub)
_define_operator(operator.mul, ROW, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ROW, ir.IRBuilder.fdiv)
_define_operator(operator.and_, MASK, ir.IRBuilder.and_)
_define_operator(operator.or_, MASK, ir.IRBuilder.or_)
# Every comparison with NaN is false, which is how barriers drop out.
_define_operator(operator.lt, MASK, lambda builder, left, right: builder.fcmp_ordered("<", left, right))
_define_operator(operator.le, MASK, lambda builder, left, right: builder.fcmp_ordered("<=", left, right))


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    return ROW(value), _lowering(lambda builder, row: row)


@intrinsic
def lane_numbers(typing: Any) -> Any:
    return ROW(), _lowering(lambda builder: ir.Constant(DOUBLES, [float(lane) for lane in range(LANES)]))


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return ROW(mask, chosen, otherwise), _lowering(ir.IRBuilder.select)


@intrinsic
def lesser(typing: Any, candidate: Any, best: Any) -> Any:
    """The lane-wise minimum. A NaN candidate loses."""

    def emit(builder: Any, candidate: Any, best: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", candidate, best), candidate, best)

    return ROW(candidate, best), _lowering(emit)


@intrinsic
def equal(typing: Any, left: Any, right: Any) -> Any:
    return MASK(left, right), _lowering(lambda builder, left, right: builder.fcmp_ordered("==", left, right))


@intrinsic
def with_changes(typing: Any, changes: Any, new: Any, old: Any) -> Any:
    """A row that is all zero for as long as `new` and `old` have been the same.

    Without AVX-512 a mask has no register, and would be packed anew on every row.
    """

    def emit(builder: Any, *rows: Any) -> Any:
        changes, new, old = (builder.bitcast(row, _WORDS) for row in rows)
        differences = builder.xor(new, old)
        first, second, third, fourth = (
            _shuffle(builder, differences, differences, list(range(at, at + 4))) for at in range(0, LANES, 4)
        )
        folded = builder.or_(builder.or_(first, second), builder.or_(third, fourth))
        folded = builder.or_(folded, _shuffle(builder, changes, changes, list(range(4))))
        return builder.bitcast(
            _shuffle(builder, folded, ir.Constant(folded.type, None), [0, 1, 2, 3, *[4] * (LANES - 4)]), DOUBLES
        )

    return ROW(changes, new, old), _lowering(emit)


@intrinsic
def magnitude(typing: Any, row: Any) -> Any:
    return ROW(row), _lowering(lambda builder, row: call(builder, f"llvm.fabs.v{LANES}f64", DOUBLES, row))


@intrinsic
def exponent_from_low_bits(typing: Any, row: Any) -> Any:
    """The number whose exponent field is the low bits of each lane's representation."""

    def emit(builder: Any, row: Any) -> Any:
        return builder.bitcast(builder.shl(builder.bitcast(row, _WORDS), _WORDS([52] * LANES)), DOUBLES)

    return ROW(row), _lowering(emit)


@intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """A mask as an integer, lane 0 lowest."""

    def emit(builder: Any, mask: Any) -> Any:
        return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), _lowering(emit)


@intrinsic
def least(typing: Any, row: Any) -> Any:
    """The lowest lane of a row that holds no NaN."""

    def emit(builder: Any, row: Any) -> Any:
        while (half := row.type.count // 2) > 0:
            low, high = (_shuffle(builder, row, row, list(range(start, start + half))) for start in (0, half))
            row = builder.select(builder.fcmp_ordered("<", low, high), low, high)
        return builder.extract_element(row, ir.IntType(32)(0))

    return types.float64(row), _lowering(emit)


def _shift(first_lane: int) -> Any:
    infinite = ir.Constant(DOUBLES, [float("inf")] * LANES)
    order = [lane if 0 <= lane < LANES else LANES for lane in range(first_lane, first_lane + LANES)]

    @intrinsic
    def shift(typing: Any, row: Any) -> Any:
        return ROW(row), _lowering(lambda builder, row: _shuffle(builder, row, infinite, order))

    return shift


shift_left, shift_right = _shift(1), _shift(-1)  # by one lane, bringing in inf


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.gep(arguments[0], [arguments[1]])
        return builder.load(builder.bitcast(pointer, DOUBLES.as_pointer()), align=8)

    return ROW(array, types.intp), lower


@intrinsic
def store(typing: Any, array: Any, index: Any, row: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.gep(arguments[0], [arguments[1]])
        builder.store(arguments[2], builder.bitcast(pointer, DOUBLES.as_pointer()), align=8)

    return types.void(array, types.intp, ROW), lower


@intrinsic
def transpose_block(typing: Any, array: Any, source: Any, target: Any) -> Any:
    """Copy the 8x8 block at `source` to `target`, transposed, in three rounds of shuffles."""
    eight = ir.VectorType(ir.DoubleType(), 8)
    # Each order is one instruction with AVX-512, and at most one per half with AVX2.
    rounds = {
        1: ([0, 8, 2, 10, 4, 12, 6, 14], [1, 9, 3, 11, 5, 13, 7, 15]),
        2: ([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
        4: ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
    }

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def row_pointers(index: Any) -> list[Any]:
            start = builder.gep(arguments[0], [index])
            pointers = (builder.gep(start, [index.type(row * LANES)]) for row in range(8))
            return [builder.bitcast(pointer, eight.as_pointer()) for pointer in pointers]

        rows = [builder.load(pointer, align=8) for pointer in row_pointers(arguments[1])]
        for gap, orders in rounds.items():
            for low in (row for row in range(8) if not row & gap):
                pair = rows[low], rows[low + gap]
                rows[low], rows[low + gap] = (_shuffle(builder, *pair, order) for order in orders)
        for row, pointer in zip(rows, row_pointers(arguments[2]), strict=True):
            builder.store(row, pointer, align=8)

    return types.void(array, types.intp, types.intp), lower
