"""The kernels' side of `abi`: a struct is a pointer to words, and its fields are read from there."""

import functools
from typing import Any, get_args

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model
from numba.np.arrayobj import populate_array

from yomp._runtime.abi import kind_of, word_count

_WORD = ir.IntType(64)


class _Struct(types.Type):
    def __init__(self, declared: Any) -> None:
        self.declared = declared
        super().__init__(f"{declared.__module__}.{declared.__name__}")


@register_model(_Struct)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct: _Struct) -> None:
        super().__init__(manager, struct, _WORD.as_pointer())


@functools.cache
def _type_of(annotation: Any) -> Any:
    kind = kind_of(annotation)
    if kind[0] != "array":
        return _Struct(annotation) if kind[0] == "struct" else from_dtype(np.dtype(annotation))
    # A record's fields are not in its kind, so they follow it in the annotation.
    element = from_dtype(np.dtype(get_args(annotation)[-1] if "V" in kind[1] else kind[1]))
    return types.Array(element, kind[2], "C") if kind[2] else types.CPointer(element)


def _read(context: Any, builder: Any, kind: Any, words: Any) -> Any:
    def word(index: int) -> Any:
        loaded = builder.load(builder.gep(words, [_WORD(index)]))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))  # so that it can leave loops
        return loaded

    if isinstance(kind, _Struct):
        return words
    if not isinstance(kind, types.Array):
        return _from_word(context, builder, kind, word(0))
    array, shape = context.make_array(kind)(context, builder), [word(1 + axis) for axis in range(kind.ndim)]
    strides = [size := _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for count in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], count))
    populate_array(array, builder.inttoptr(word(0), array.data.type), shape, strides, size, None)
    return array._getvalue()  # noqa: SLF001


def _from_word(context: Any, builder: Any, kind: Any, word: Any) -> Any:
    if isinstance(kind, types.Array):
        return _read(context, builder, kind, builder.inttoptr(word, _WORD.as_pointer()))
    if isinstance(kind, types.CPointer | _Struct):
        return builder.inttoptr(word, context.get_value_type(kind))
    return (
        cgutils.is_true(builder, word) if kind == types.boolean else builder.bitcast(word, context.get_value_type(kind))
    )


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Struct

    def generic_resolve(self, struct: _Struct, name: str) -> Any:
        return _type_of(struct.declared.__annotations__[name]) if name in struct.declared._fields else None


@lower_getattr_generic(_Struct)
def _field(context: Any, builder: Any, struct: _Struct, words: Any, name: str) -> Any:
    earlier = kind_of(struct.declared)[2][: struct.declared._fields.index(name)]
    start = builder.gep(words, [_WORD(sum(map(word_count, earlier)))])
    return _read(context, builder, _type_of(struct.declared.__annotations__[name]), start)


def word_reader(annotation: Any) -> Any:
    kind = _type_of(annotation)

    @intrinsic
    def read(typing: Any, word: Any) -> Any:
        return kind(types.int64), lambda context, builder, _, words: _from_word(context, builder, kind, words[0])

    return read


@intrinsic
def call_kernel(typing: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel at `address` with a tuple of ints, pointers and structs."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = cgutils.unpack_tuple(builder, values[1])
        words = [builder.ptrtoint(each, _WORD) if isinstance(each.type, ir.PointerType) else each for each in given]
        return builder.call(
            builder.inttoptr(values[0], ir.FunctionType(_WORD, [_WORD] * len(words)).as_pointer()), words
        )

    return types.int64(types.int64, arguments), lower
